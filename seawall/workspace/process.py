"""The one place where subprocesses start."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

# Every descendant of a run inherits this, with the state folder as its value, so strays can be found.
RUN_TAG = "SEAWALL_RUN"

# These would point a child at the caller's repository or Python, instead of the folder that it runs in.
_MISLEADING = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
_GIT_KEPT = (
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_LFS_",
    "GIT_SSL_",
    "GIT_SSH",
)


def clean_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _MISLEADING and (not name.startswith("GIT_") or name.startswith(_GIT_KEPT))
    }


def start(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str] | None = None,
    *,
    stdin: int = subprocess.DEVNULL,
    stdout: int | IO[bytes] = subprocess.PIPE,
    stderr: int | IO[bytes] = subprocess.STDOUT,
) -> subprocess.Popen[bytes]:
    """Start a process in its own session: it has no terminal to prompt on, and Ctrl-C does not reach it."""
    return subprocess.Popen(
        argv,
        cwd=cwd,
        env=clean_environment() if env is None else env,
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    )


def run(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str] | None = None,
    *,
    feed: bytes = b"",
    timeout: float = 600,
) -> subprocess.CompletedProcess[bytes]:
    """Run a trusted program to its end. Raises `subprocess.TimeoutExpired`."""
    with start(argv, cwd, env, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            out, err = process.communicate(feed, timeout)
        except subprocess.TimeoutExpired:
            kill_group(process.pid, signal.SIGTERM)  # git removes its lock files on this
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)
            kill_group(process.pid)
            raise
    return subprocess.CompletedProcess(argv, process.returncode, out, err)


def kill_group(pid: int, how: int = signal.SIGKILL) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, how)
