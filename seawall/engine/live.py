"""One run at a time in a repository, and what other processes may know of it."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from seawall.errors import SeawallError
from seawall.files import write_text
from seawall.workspace.process import RUN_TAG
from seawall.workspace.project import Project

_PATIENCE = 20  # tries of 10 ms: `live_run` holds the lock for an instant


def refuse_agents() -> None:
    if RUN_TAG in os.environ:
        raise SeawallError("Seawall can't be started or steered from inside one of its own runs.")


def lock_path(project: Project) -> Path:
    return project.state / "run.lock"


def live_run(project: Project) -> dict[str, Any] | None:
    """What the live run says of itself, if there is one. The system frees the lock however a run ends."""
    try:
        with lock_path(project).open("rb") as lock:
            if _take(lock, fcntl.LOCK_SH):
                return None
    except FileNotFoundError:
        return None
    try:
        return dict(json.loads((project.state / "live.json").read_bytes()))
    except FileNotFoundError:
        return {}  # it is just starting, or just ending


def refuse_second_run(project: Project) -> None:
    if (first := live_run(project)) is not None:
        raise SeawallError(
            f"Another run is active in this repository: {first.get('doing', 'starting')}, process "
            f"{first.get('pid', '?')}. `seawall status --watch` follows it, and `seawall stop` ends it."
        )


@contextmanager
def sole_run(project: Project, doing: str) -> Iterator[None]:
    refuse_agents()
    project.state.mkdir(parents=True, exist_ok=True)
    with lock_path(project).open("ab") as lock:
        tries = 0
        while not _take(lock, fcntl.LOCK_EX):
            if (tries := tries + 1) > _PATIENCE:
                refuse_second_run(project)
            time.sleep(0.01)
        os.environ[RUN_TAG] = str(project.state)
        try:
            announce(project, doing, doing, {})
            yield
        finally:
            del os.environ[RUN_TAG]
            (project.state / "live.json").unlink(missing_ok=True)


def announce(project: Project, doing: str, line: str, running: dict[str, str]) -> None:
    """For the status line and the hooks, which must not pay for opening the database."""
    where = {"pid": os.getpid(), "root": str(project.root), "top": str(project.top)}
    write_text(
        project.state / "live.json", json.dumps(where | {"doing": doing, "line": line, "running": running})
    )


def _take(lock: IO[bytes], how: int) -> bool:
    try:
        fcntl.flock(lock, how | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
