"""Answering the slash commands. Each becomes a verb of the command line; most need no model call."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seawall.cli.claude import notes, verbs
from seawall.cli.claude.commands import PREFIX, is_ours
from seawall.cli.claude.following import Follower, dismiss_all, is_attended, latest_start, record_path
from seawall.cli.driving import IN_BACKGROUND
from seawall.engine.live import live_run
from seawall.engine.snapshot import Snapshot, take_snapshot
from seawall.errors import DONE, WAITING, SeawallError
from seawall.workspace.project import Project, find_project

Answer = dict[str, Any]

_ONLY_LOOKS = {"--dry-run", "--help", "-h"}
_QUOTES = ('""', "''", "“”", "‘’")  # noqa: RUF001


@dataclass(frozen=True)
class Typed:
    name: str
    text: str  # the arguments, as typed
    session: str
    folder: Path

    @property
    def words(self) -> list[str]:
        return verbs.split_arguments(self.text)


def main() -> None:
    event = json.load(sys.stdin.buffer)
    name, folder = event["command_name"], Path.cwd()
    if not is_ours(name, event.get("command_source", ""), folder):
        return
    typed = Typed(
        name.removeprefix(PREFIX), event.get("command_args", "").strip(), event["session_id"], folder
    )
    try:
        answer = _HANDLERS[typed.name](typed)
    except (SeawallError, OSError) as error:
        answer = _show(typed, str(error))
    print(json.dumps(answer))


def _execute_phase(typed: Typed) -> Answer:
    if _ONLY_LOOKS.intersection(typed.words):
        return _plain("run")(typed)
    if (live := live_run(project := find_project(typed.folder))) is not None:
        active = f"Nothing new was started, as a run is active: {live.get('line', 'starting')}"
        return _follow(typed, project, active)
    return _start(typed, "run", "--detach", *typed.words)


def _plan_phase(typed: Typed) -> Answer:
    return _start(typed, "plan", "--detach", *goal_arguments(typed.text))


def goal_arguments(text: str) -> list[str]:
    """A goal is a sentence, with quotes around it or without. Options go before it, or after its quotes."""
    if len(text) > 1 and text[0] + text[-1] in _QUOTES and text[0] not in text[1:-1]:
        return ["--", text[1:-1]]
    words = verbs.split_arguments(text)
    has_options = text.startswith("-") or (text[:1] in "\"'“" and words[1:] and words[1].startswith("--"))
    return words if has_options or not text else ["--", text]


def _phase_status(typed: Typed) -> Answer:
    """The model sees this text on its next turn, so the user can answer a question in their own words."""
    shown = verbs.call(typed.folder, "status", *typed.words)[1]
    seen = take_snapshot(project := find_project(typed.folder))
    if is_attended() and seen and seen.questions and not typed.words:
        _follow_questions(typed, project, seen)
        command = f"{verbs.spelling()} answer ID OPTION --resume"
        shown += f"\n\nOr tell Claude your choice. It passes that on with `{command}`."
    return _show(typed, shown)


def _phase_review(typed: Typed) -> Answer:
    seen = take_snapshot(project := find_project(typed.folder))
    held = [one.name for one in seen.questions if one.kind == "review"] if seen and not seen.live else []
    if held and typed.words in (["finalise"], ["finalize"]):
        # Work that was sent back may take an hour, so it runs in the background.
        return _start(typed, "answer", held[0], "finalise", "--resume")
    shown = verbs.call(typed.folder, "review", *typed.words)[1]
    if typed.words or not (seen and held and is_attended()):
        return _show(typed, shown)
    _follow_questions(typed, project, seen)
    return _hand_on(shown, notes.holding(project.root, shown, held[0]))


def _follow_questions(typed: Typed, project: Project, seen: Snapshot) -> None:
    told = [question.name for question in seen.questions]
    Follower(record_path(project, typed.session), told, seen.live, latest_start(project)).save()


def _start(typed: Typed, *args: str) -> Answer:
    """Run a verb that may start work in the background, and follow that work if it does."""
    project = find_project(typed.folder)
    before = latest_start(project)
    code, shown = verbs.call(typed.folder, *args)
    if code not in (DONE, WAITING) or latest_start(project) == before:
        return _show(typed, shown)
    dismiss_all(project)
    return _follow(typed, project, shown)


def _follow(typed: Typed, project: Project, shown: str) -> Answer:
    if not is_attended():
        report = verbs.call(typed.folder, "wait", "--end")[1]
        return _show(typed, f"{shown.removesuffix(IN_BACKGROUND).rstrip()}\n\n{report}")
    Follower(record_path(project, typed.session)).save()
    return _hand_on(shown, notes.working(shown))


def _plain(verb: str) -> Callable[[Typed], Answer]:
    return lambda typed: _show(typed, verbs.call(typed.folder, verb, *typed.words)[1])


def _show(typed: Typed, text: str) -> Answer:
    """Ends the command here. Claude Code puts "Operation stopped by hook:" in front, and drops the prompt."""
    return {"continue": False, "stopReason": f"Seawall answered /{typed.name} with no model call.\n\n{text}"}


def _hand_on(shown: str, note: str) -> Answer:
    """Shows the user the text at once, and gives the model the command's own text with the note."""
    specific = {"hookEventName": "UserPromptExpansion", "additionalContext": note}
    return {"systemMessage": f"Seawall\n{shown}", "hookSpecificOutput": specific}


_HANDLERS: dict[str, Callable[[Typed], Answer]] = {
    "execute-phase": _execute_phase,
    "plan-phase": _plan_phase,
    "phase-status": _phase_status,
    "phase-review": _phase_review,
    "approach": _plain("approach"),
    "scope": _plain("scope"),
}
