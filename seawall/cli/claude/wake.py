"""Waking the conversation that follows a run.

Claude Code starts this in the background after each turn. Exit code 2 wakes the model with what is on
stderr, and the end of that turn starts it again. So every question is told once, and so is the end.
"""

import json
import os
import sys
import time
from pathlib import Path

from filelock import FileLock, Timeout

from seawall.cli.claude import notes
from seawall.cli.claude.following import (
    Follower,
    inherit,
    is_attended,
    latest_start,
    read_follower,
    record_path,
)
from seawall.cli.views.closing import closing_report, question_text
from seawall.engine.live import live_run
from seawall.engine.snapshot import Snapshot, take_snapshot
from seawall.errors import SeawallError
from seawall.workspace.project import Project, find_project

_WAKE = 2
_POLL_SECONDS = 0.5
# A run often ends just after it asks. Waiting this long makes one model call of the two.
_SETTLE_SECONDS = 3


def main() -> None:
    event = json.load(sys.stdin.buffer)
    if not is_attended():
        return
    project = find_project(Path.cwd())
    path = record_path(project, event["session_id"])
    if event.get("source") == "clear":
        inherit(path)
    if not path.exists():
        return
    try:
        with FileLock(path.with_suffix(".lock"), timeout=0):
            news = _wait_for_news(project, path)
    except Timeout:
        return  # the hook of an earlier turn is still waiting
    except SeawallError as error:
        path.unlink(missing_ok=True)
        news = notes.ended(str(error))
    if not path.exists():
        path.with_suffix(".lock").unlink(missing_ok=True)
    if news:
        sys.stderr.buffer.write(news.encode())
        sys.exit(_WAKE)


def _wait_for_news(project: Project, path: Path) -> str:
    claude = os.getppid()
    due = None
    # If Claude Code has gone, the news keeps for when the conversation is resumed.
    while os.getppid() == claude and (follower := read_follower(path)):
        # In this order, so that the snapshot of a run that has ended holds all that it did.
        live, seen = live_run(project) is not None, take_snapshot(project)
        questions = seen.questions if seen else []
        new = [question for question in questions if question.name not in follower.told]
        if not live:
            return _after_end(project, follower, seen, bool(new))
        if not follower.owed_end:  # an answer has set the run going again
            follower.owed_end = True
            follower.save()
        due = (due or time.monotonic() + _SETTLE_SECONDS) if new else None
        if due and time.monotonic() >= due:
            follower.told += [question.name for question in new]
            follower.save()
            return notes.asking(project.root, "\n\n".join(map(question_text, new)), live=True)
        time.sleep(_POLL_SECONDS)
    return ""


def _after_end(project: Project, follower: Follower, seen: Snapshot | None, has_new: bool) -> str:
    """The conversation goes on following for as long as the run waits for an answer."""
    has_news = has_new or follower.owed_end or follower.start != latest_start(project)
    if seen and seen.questions:
        Follower(follower.path, [one.name for one in seen.questions], False, latest_start(project)).save()
        return notes.asking(project.root, closing_report(seen), live=False) if has_news else ""
    follower.path.unlink(missing_ok=True)
    return notes.ended(closing_report(seen) if seen else "It left no record.") if has_news else ""
