"""Which conversations follow the run, and what each has been told. One small file per conversation."""

import contextlib
import json
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from seawall.files import write_text
from seawall.workspace.project import Project


@dataclass
class Follower:
    path: Path
    told: list[str] = field(default_factory=list)  # questions
    owed_end: bool = True  # it has yet to hear that the run has stopped
    start: int = 0  # the latest start that it knows of
    claude: str = field(default_factory=lambda: os.environ.get("CLAUDE_PID", ""))

    def save(self) -> None:
        write_text(self.path, json.dumps({key: value for key, value in vars(self).items() if key != "path"}))


def latest_start(project: Project) -> int:
    """Differs after each run in the background, also one too short to be seen live."""
    log = project.state / "run.log"
    return log.stat().st_mtime_ns if log.exists() else 0


def is_attended() -> bool:
    """False under `claude -p`, where nothing can be woken and background hooks run in the foreground."""
    headless = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")
    return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", "0" if headless else "1") != "0"


def record_path(project: Project, session: str) -> Path:
    return project.state / "conversations" / (re.sub(r"[^\w-]", "", session) + ".json")


def read_follower(path: Path) -> Follower | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return Follower(path, **json.loads(path.read_bytes()))
    return None


def dismiss_all(project: Project) -> None:
    """A new run is no business of those who followed the last one."""
    for path in project.state.glob("conversations/*"):
        path.unlink(missing_ok=True)


def inherit(path: Path) -> None:
    """/clear gives the conversation in this window a new id."""
    claude = os.environ.get("CLAUDE_PID")
    for follower in filter(None, map(read_follower, path.parent.glob("*.json"))):
        if follower.claude == claude:
            follower.path.unlink(missing_ok=True)
            replace(follower, path=path, told=[]).save()  # it has forgotten the open questions
            return
