"""A command that has been started: its output, its ports and its end."""

import asyncio
import contextlib
import os
import re
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path

import psutil

from seawall.guard.secrets import redact
from seawall.workspace import process
from seawall.workspace.knock import knock

HEAD_BYTES = 250_000
TAIL_BYTES = 750_000

_ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])|[\x00-\x08\x0b-\x1f\x7f]"
)


class Running:
    def __init__(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str], namespace: bool, porter: bool
    ) -> None:
        """With `namespace`, the command is bubblewrap. With `porter`, its stdin leads to knock.py."""
        self.port = int(env["PORT"]) if env["PORT"].isdecimal() else 0
        self._namespace = namespace
        self._head, self._tail, self._left_out = bytearray(), bytearray(), 0
        self._lock, self._turn = threading.Lock(), threading.Lock()
        self._porter: socket.socket | None
        self._porter, far_end = socket.socketpair() if porter else (None, None)
        self._ended: Future[int] = Future()
        self._ended.set_running_or_notify_cancel()
        begun: Future[subprocess.Popen[bytes]] = Future()
        stdin = far_end.fileno() if far_end else subprocess.DEVNULL
        # The parent-death signal comes when the spawning *thread* ends, so that thread stays to the end.
        threading.Thread(target=self._attend, args=(argv, cwd, env, stdin, begun), daemon=True).start()
        with far_end or contextlib.nullcontext():
            self._process = begun.result()

    @property
    def code(self) -> int | None:
        return self._ended.result() if self._ended.done() else None

    async def wait(self) -> int:
        return await asyncio.wrap_future(self._ended)

    def output(self) -> str:
        with self._lock:
            head, tail, left_out = bytes(self._head), bytes(self._tail), self._left_out
        if left_out:  # cut at white space, as half of a key would not be recognised
            head, tail = b"".join(head.rsplit(None, 1)[:-1]), b"".join(tail.split(None, 1)[1:]) or tail[-200:]
            head += f"\n[{left_out:,} bytes left out]\n".encode()
        text = (head + tail).decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
        return redact(_ESCAPES.sub("", text))

    def listening(self) -> set[int]:
        """The TCP ports that its own processes listen on."""
        ports: set[int] = set()
        for child in self._children(recursive=True):
            with contextlib.suppress(OSError, psutil.Error):
                ports |= _ports_of(child)
        return ports

    async def answers(self, url: str) -> bool:
        return await asyncio.to_thread(self._ask, url)

    def stop(self) -> None:
        """End the whole tree. This blocks for a moment, so that cancelling can't cut it short."""
        if self.code is None:
            if not self._namespace:
                self._process.terminate()
            elif first := self._children(recursive=False):
                # Bubblewrap outlives process 1 of the namespace, which outlives all the others.
                with contextlib.suppress(psutil.Error):
                    first[0].kill()
            else:
                process.kill_group(self._process.pid)
            try:
                self._ended.result(5)
            except TimeoutError:
                process.kill_group(self._process.pid)
        if self._porter:
            self._porter.close()

    def _ask(self, url: str) -> bool:
        if not self._porter:
            return knock(url)
        with self._turn, contextlib.suppress(OSError):
            self._porter.sendall(url.replace("\n", "").encode() + b"\n")
            return self._porter.recv(1) == b"1"
        return False

    def _children(self, recursive: bool) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return psutil.Process(self._process.pid).children(recursive) if self.code is None else []
        return []

    def _attend(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        stdin: int,
        begun: "Future[subprocess.Popen[bytes]]",
    ) -> None:
        try:
            child = process.start(argv, cwd, env, stdin=stdin)
        except Exception as error:
            begun.set_exception(error)
            return
        begun.set_result(child)
        assert child.stdout
        with child:
            pipe = select.poll()
            pipe.register(child.stdout, select.POLLIN)
            # A process that got away may hold the pipe open, so its end alone is not enough to wait for.
            while (ready := pipe.poll(200)) or child.poll() is None:
                if ready and not self._keep(os.read(child.stdout.fileno(), 65536)):
                    break
        self._ended.set_result(child.returncode if child.returncode >= 0 else 128 - child.returncode)

    def _keep(self, data: bytes) -> bool:
        with self._lock:
            room = HEAD_BYTES - len(self._head)
            self._head += data[:room]
            self._tail += data[room:]
            extra = max(0, len(self._tail) - TAIL_BYTES)
            self._left_out += extra
            del self._tail[:extra]
        return bool(data)


def _ports_of(child: psutil.Process) -> set[int]:
    if sys.platform != "linux":
        return {one.laddr.port for one in child.net_connections("tcp") if one.status == psutil.CONN_LISTEN}
    # psutil reads the tables of our own network, which is not the command's under "network": false.
    folder = Path(f"/proc/{child.pid}")
    held = {os.path.basename(os.path.realpath(link)) for link in (folder / "fd").iterdir()}
    if not any(name.startswith("socket:") for name in held):
        return set()
    tables = (table for table in (folder / "net/tcp", folder / "net/tcp6") if table.exists())
    rows = (line.split() for table in tables for line in table.read_text().splitlines()[1:])
    return {int(row[1][-4:], 16) for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in held}
