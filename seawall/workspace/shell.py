"""The one wrapper for every command that runs agent-written code."""

import asyncio
import collections
import contextlib
import os
import re
import resource
import shlex
import shutil
import socket
import sys
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from seawall.settings import Settings
from seawall.workspace import knock, process
from seawall.workspace.bubblewrap import SHORT_TMP
from seawall.workspace.environment import UNATTENDED, for_worktree, installation
from seawall.workspace.running import Running
from seawall.workspace.sandbox import Sandbox

# The setting, its resource, ulimit's flag, and the size of the setting's unit and of ulimit's. Memory is
# limited as data, not address space: Node, Go and the JVM reserve far more than they ever use.
_LIMITS = (
    ("limits.cpu_seconds", resource.RLIMIT_CPU, "-t", 1, 1),
    ("limits.memory_mb", resource.RLIMIT_DATA, "-d", 2**20, 1024),
    ("limits.file_mb", resource.RLIMIT_FSIZE, "-f", 2**20, 1024),
    ("limits.open_files", resource.RLIMIT_NOFILE, "-n", 1, 1),
)
_PROGRAM_IN_TMP = re.compile(r"(?<![\w./])/tmp/[^\s'\";|&]{1,300}/bin/[\w.+-]+")
_recent_ports: collections.deque[int] = collections.deque(maxlen=256)


@dataclass(frozen=True)
class Result:
    code: int
    output: str
    seconds: float
    timed_out: bool


@dataclass(frozen=True)
class Shell:
    sandbox: Sandbox
    root: Path  # the top of the worktree
    cwd: Path  # the project's folder in it
    scratch: Path
    writable: bool = True

    async def run(self, command: str, timeout: float, env: Mapping[str, str] | None = None) -> Result:
        began = time.monotonic()
        try:
            running = self._start(command, env, porter=False)
        except (OSError, ValueError) as error:  # its folder is gone, it is too long, or it holds a NUL
            return Result(126, f"The command could not be started: {error}", 0, False)
        timed_out = False
        try:
            await asyncio.wait_for(running.wait(), timeout)
        except TimeoutError:
            timed_out = True
        finally:
            running.stop()
        code = 124 if timed_out or running.code is None else running.code
        return Result(code, running.output(), time.monotonic() - began, timed_out)

    @contextlib.asynccontextmanager
    async def started(self, command: str, env: Mapping[str, str] | None = None) -> AsyncIterator[Running]:
        own_network = self.sandbox.kind == "bubblewrap" and not self.sandbox.walls.network
        running = self._start(command, env, porter=own_network)
        try:
            yield running
        finally:
            running.stop()

    def wrap(self, command: str) -> str:
        """A command for another shell to run, in whichever folder it is in. A `cd` does not outlast it."""
        allowed = self.sandbox.settings["sandbox.variables"]
        variables = self._variables()
        # The values of allowed credentials stay out of the text, which may be logged.
        words = [
            f'{name}="${name}"' if name in allowed else shlex.quote(f"{name}={value}")
            for name, value in variables.items()
        ]
        # With `exec`, the caller is the sandbox's parent, so its death ends the command.
        return f"exec /usr/bin/env -i {' '.join(words)} {shlex.join(self._argv(command, porter=False))}"

    def _start(self, command: str, env: Mapping[str, str] | None, porter: bool) -> Running:
        variables = self._variables() | dict(env or {})
        namespace = self.sandbox.kind == "bubblewrap"
        return Running(self._argv(command, porter), self.cwd, variables, namespace, porter)

    def _variables(self) -> dict[str, str]:
        variables = for_worktree(self.sandbox.variables, self.sandbox.project.top, self.root, self.cwd)
        too_long = self.sandbox.kind == "bubblewrap" and len(bytes(self.scratch)) > 64
        variables |= UNATTENDED | {
            "TMPDIR": SHORT_TMP if too_long else str(self.scratch),
            "PORT": str(_free_port()),
        }
        if tag := os.environ.get(process.RUN_TAG):
            variables[process.RUN_TAG] = tag
        return variables

    def _argv(self, command: str, porter: bool) -> list[str]:
        root, scratch, walls = self.root.resolve(), self.scratch.resolve(), self.sandbox.walls
        programs = (Path(name) for name in _PROGRAM_IN_TMP.findall(command) if os.path.isfile(name))
        walls = replace(
            walls,
            writable=(*walls.writable, scratch, *([root] if self.writable else [])),
            read_only=(*walls.read_only, root / ".git" if self.writable else root),
            needed=(*walls.needed, *(folder for program in programs for folder in installation(program))),
        )
        bash = shutil.which("bash") or "/bin/bash"
        steps = [
            *_limits(self.sandbox.settings),
            *([_porter()] if porter else []),
            '"$0" -c "$1" bash </dev/null',
            "exit",
        ]
        return [*self.sandbox.confine(walls, scratch), bash, "--norc", "-c", "\n".join(steps), bash, command]


def _limits(settings: Settings) -> list[str]:
    steps = ["ulimit -c 0"]
    for key, kind, flag, unit, ulimit_unit in _LIMITS:
        wanted, ceiling = settings[key] * unit, resource.getrlimit(kind)[1]
        if ceiling == resource.RLIM_INFINITY or wanted < ceiling:
            steps.append(f"ulimit {flag} {wanted // ulimit_unit} 2>/dev/null")
    return steps


def _porter() -> str:
    """Starts knock.py beside the command, on the socket that is the sandbox's stdin."""
    source = Path(knock.__file__).read_text(encoding="utf-8")
    return shlex.join([os.path.realpath(sys.executable), "-I", "-S", "-c", source]) + " <&0 >&0 2>/dev/null &"


def _free_port() -> int:
    """A port that nothing holds, and that no other command was just given."""
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port: int = probe.getsockname()[1]
        if port not in _recent_ports:
            _recent_ports.append(port)
            return port
