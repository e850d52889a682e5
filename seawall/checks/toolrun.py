"""Running a formatter or linter, in the sandbox: its configuration is code that an agent may write."""

import os
import shlex
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seawall.patterns.tools import Tool
from seawall.workspace.shell import Shell

_LARGEST = 20_000_000


@dataclass(frozen=True)
class Runner:
    shell: Shell
    deadline: float

    async def run(self, tool: Tool, command: str, feed: bytes = b"") -> tuple[int, bytes]:
        """The exit code and stdout. Both streams go by file, as the shell's output is cut and redacted."""
        left = self.deadline - time.monotonic()
        if left <= 0:
            return 124, b""
        # A package of a monorepo may have its own copy of the tool, or use one installed above it.
        folders = [one for one in (tool.folder, *tool.folder.parents) if one.is_relative_to(self.shell.root)]
        bins = [str(one / name) for one in folders for name in ("node_modules/.bin", ".venv/bin")]
        with tempfile.TemporaryDirectory(dir=self.shell.scratch, ignore_cleanup_errors=True) as private:
            given, taken = Path(private, "in"), Path(private, "out")
            given.write_bytes(feed)
            script = (
                f'PATH={shlex.quote(":".join(bins))}:"$PATH"; cd {shlex.quote(str(tool.folder))} && '
                f"{{ {command}; }} <{shlex.quote(str(given))} >{shlex.quote(str(taken))}"
            )
            result = await self.shell.run(script, left, {"RUFF_NO_CACHE": "true"})
            return result.code, read_bytes(taken)

    async def write(self, tool: Tool, file: Path, text: bytes) -> None:
        """Inside the sandbox, and even past the deadline, as this may be putting an agent's text back."""
        await Runner(self.shell, time.monotonic() + 30).run(tool, f"cat >{arguments(tool, [file])}", text)


def arguments(tool: Tool, files: Sequence[Path]) -> str:
    """Quoted, and starting with ./ so that no name is taken for an option."""
    return shlex.join(f"./{file.relative_to(tool.folder)}" for file in files)


def read_bytes(file: Path) -> bytes:
    """Nothing unless it is a plain file: a link left by sandboxed code must not be followed out here."""
    try:
        with open(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
            return opened.read(_LARGEST) or b""
    except OSError:
        return b""
