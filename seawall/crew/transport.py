"""The CLI as a child process, behind the SDK's transport seam.

The SDK's own transport passes on our whole environment, leaves the CLI in the terminal's process group, takes
up to 10 s to stop it, and lets it live on, spending, if we are killed. This one does not import the SDK,
so the CLI can start up while that loads.
"""

import asyncio
import contextlib
import functools
import json
import shutil
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import psutil

from seawall.workspace import process

_LONGEST_MESSAGE = 256_000_000
_EXIT_SECONDS = 0.25
# `read` returns when our end of its pipe closes, which happens however we die. This covers macOS, and
# the MCP servers in the CLI's group. Not TERM: the CLI would find time for one more request.
_LIFELINE = 'read _; kill -s KILL -- "-$0"'


class CliProcess:
    """`observe` sees each message in the order of writing, before the SDK runs any hook that follows it."""

    def __init__(
        self, argv: list[str], cwd: Path, env: dict[str, str], observe: Callable[[dict[str, Any]], None]
    ) -> None:
        self._observe = observe
        self._reader = asyncio.StreamReader(_LONGEST_MESSAGE)
        self._input: asyncio.WriteTransport | None = None
        with contextlib.ExitStack() as held:
            self._errors = held.enter_context(tempfile.TemporaryFile())
            self._cli = held.enter_context(
                process.start(
                    [*_dying_with_us(), *argv], cwd, env, stdin=subprocess.PIPE, stderr=self._errors
                )
            )
            held.callback(_kill_tree, self._cli.pid)  # before it is reaped, so that the id is still its own
            lifeline = ["/bin/sh", "-c", _LIFELINE, str(self._cli.pid)]
            watcher = held.enter_context(process.start(lifeline, Path("/"), stdin=subprocess.PIPE))
            held.callback(watcher.kill)
            self._held = held.pop_all()

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, self._cli.stdin)
        self._held.callback(self._drop_input)
        reading = asyncio.StreamReaderProtocol(self._reader)
        output, _ = await loop.connect_read_pipe(lambda: reading, self._cli.stdout)
        self._held.callback(output.close)

    def is_ready(self) -> bool:
        return self._input is not None and not self._input.is_closing()

    async def write(self, data: str) -> None:
        if self._input and self.is_ready():
            self._input.write(data.encode())

    async def read_messages(self) -> AsyncIterator[dict[str, Any]]:
        while (line := await self._reader.readline()).endswith(b"\n"):
            if line.startswith(b"{"):
                message = json.loads(line)
                self._observe(message)
                if message["type"].startswith("control_"):
                    yield message
        self._observe({"type": "exit", "stderr": self._last_words()})

    async def end_input(self) -> None:
        if self._input:
            self._input.close()

    async def close(self) -> None:
        self.kill()

    async def leave(self, idle: bool) -> None:
        """Give the CLI a moment to go by itself: a kill can leave the user's configuration locked."""
        if idle:
            await self.end_input()
        elif self._cli.returncode is None:
            process.kill_group(self._cli.pid, signal.SIGTERM)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_EXIT_SECONDS):
                while not self._reader.at_eof():
                    await asyncio.sleep(0.002)

    def kill(self) -> None:
        """End the CLI at once, and all that it started."""
        self._held.close()

    def _drop_input(self) -> None:
        """The loop must let go of the pipe before it is closed, even if something is still unsent."""
        if self._input and self._input.get_write_buffer_size():
            self._input.abort()
        elif self._input:
            self._input.close()

    def _last_words(self) -> str:
        if self._errors.closed:
            return ""
        self._errors.seek(max(0, self._errors.seek(0, 2) - 1000))
        return self._errors.read().decode(errors="replace").strip()


@functools.cache
def _dying_with_us() -> list[str]:
    """Linux's parent-death signal, which unlike the lifeline can't lose a race on a busy machine."""
    if not (setpriv := shutil.which("setpriv")):
        return []
    prefix = [setpriv, "--pdeathsig", "KILL", "--"]
    return [] if process.run([*prefix, "true"], Path("/")).returncode else prefix


def _kill_tree(pid: int) -> None:
    process.kill_group(pid, signal.SIGSTOP)
    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            process.kill_group(child.pid)  # each of its commands leads a group of its own
    process.kill_group(pid)
