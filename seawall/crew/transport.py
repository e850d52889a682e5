"""The CLI as a child process, behind the SDK's transport seam.

The SDK's own transport passes on our whole environment, leaves the CLI in the terminal's process group, takes
up to 10 s to stop it, and lets it live on, spending, if we are killed.
"""

import asyncio
import contextlib
import json
import signal
import subprocess
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import psutil
from claude_agent_sdk import Transport

from seawall.workspace import process

_LONGEST_MESSAGE = 256_000_000
_EXIT_SECONDS = 0.25
# `read` returns when our end of its pipe closes, which the kernel does however we die. Unlike a parent-death
# signal this works on macOS, and the TERM lets the CLI end its own commands.
_LIFELINE = 'read _; kill -s TERM -- "-$0"; sleep 0.7; kill -s KILL -- "-$0"'


class CliProcess(Transport):
    """`observe` sees each message in the order of writing, before the SDK runs any hook that follows it."""

    def __init__(
        self, argv: list[str], cwd: Path, env: dict[str, str], observe: Callable[[dict[str, Any]], None]
    ) -> None:
        self._observe = observe
        self._reader = asyncio.StreamReader(_LONGEST_MESSAGE)
        self._pipes: list[asyncio.BaseTransport] = []
        self._input: asyncio.WriteTransport | None = None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._cli = process.start(argv, cwd, env, stdin=subprocess.PIPE, stderr=self._errors)
        self._lifeline = process.start(
            ["/bin/sh", "-c", _LIFELINE, str(self._cli.pid)],
            Path("/"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
        )

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, self._cli.stdin)
        output, _ = await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(self._reader), self._cli.stdout
        )
        self._pipes = [self._input, output]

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
        for pipe in self._pipes:
            pipe.close()

    async def leave(self) -> None:
        """Let an idle CLI tidy up its temporary files, if it is quick about it."""
        await self.end_input()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_EXIT_SECONDS):
                while not self._reader.at_eof():
                    await asyncio.sleep(0.002)

    def kill(self) -> None:
        """End the CLI at once, and all that it started. It is reaped last, so that its id can't be reused."""
        process.kill_group(self._cli.pid, signal.SIGSTOP)
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self._cli.pid).children(recursive=True):
                process.kill_group(child.pid)  # each of its commands leads a group of its own
        process.kill_group(self._cli.pid)
        process.kill_group(self._lifeline.pid)
        self._lifeline.communicate()
        self._cli.wait()

    def _last_words(self) -> str:
        self._errors.seek(max(0, self._errors.seek(0, 2) - 1000))
        return self._errors.read().decode(errors="replace").strip()
