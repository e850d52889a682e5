"""Putting a stopped run's questions to the person at the terminal."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from seawall.cli.output import complain, printable, say
from seawall.engine import approving, drafts
from seawall.engine.answering import give_answer, unsettled
from seawall.engine.snapshot import Snapshot
from seawall.engine.state import Question, Run
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.workspace.project import Project

_NOTES = {
    "reject": "What is wrong",
    "decided": "Your decision",
}


def put_questions(project: Project, seen: Snapshot) -> bool:
    """True if there is now more to do."""
    answered = [_put(project, seen.run, one) for one in seen.questions if one.kind != "review"]
    # Another answer may change what there is to review, so that is acted on first.
    if not any(answered) and any(one.kind == "review" for one in seen.questions):
        from seawall.cli.review import chain

        answered.append(chain(project, seen.run))
    draft = drafts.open_draft(project, store := Store(project.state))
    just_sent_back = draft and draft in store.runs()[:2] and draft.folder == seen.run.folder
    return any(answered) or bool(draft and just_sent_back and not store.questions(draft))


def choose(label: str, *words: str, default: str | None = None) -> str:
    """Any beginning that fits only one word will do."""

    def complete(typed: str) -> str:
        typed = typed.strip().lower()
        fits = [word for word in words if word.lower() == typed] or [
            word for word in words if word.lower().startswith(typed)
        ]
        if len(fits) != 1:
            raise click.BadParameter(printable(f"Choose one of: {', '.join(words)}."))
        return fits[0]

    with _may_be_left():
        return str(click.prompt(printable(f"{label} ({', '.join(words)})"), default, value_proc=complete))


def ask_note(label: str) -> str:
    with _may_be_left():
        return str(click.prompt(label, default="", show_default=False))


def edit(files: Sequence[Path], check: Callable[[], object]) -> None:
    """Open the user's editor until `check` passes or they leave it. What they saved stays either way."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    while True:
        # The one child that needs the terminal, so it does not go through `process`.
        if subprocess.run(["sh", "-c", f'{editor} "$@"', "sh", *files], check=False).returncode:
            complain(f"`{editor}` failed. Set EDITOR, or edit {', '.join(map(str, files))} another way.")
        try:
            check()
            return
        except SeawallError as error:
            complain(str(error))
        if choose("Your edit is saved. Open it again?", "yes", "no", default="yes") == "no":
            return


@contextmanager
def _may_be_left() -> Iterator[None]:
    try:
        yield
    except click.Abort:
        complain(
            "\nThis stays open, and your earlier answers are kept. `seawall status` gives the next step."
        )
        raise


def _put(project: Project, run: Run, question: Question) -> bool:
    about = f" about {question.plan}" if question.plan and not run.goal else ""
    later = "not now" if "later" in map(str.lower, question.options) else "later"
    while (stored := unsettled(project).get(question.name)) and not stored.choice:
        choice = choose(f"\n{question.name}{about}", *question.options, later, default=later)
        if choice == later:
            return False
        if (question.kind, choice) == ("approval", "edit"):
            _edit_draft(project, run)
            continue
        takes_note = "note" in question.options[choice]
        note = ask_note(_NOTES.get(choice, "Advice for the next agent, if any")) if takes_note else ""
        try:
            run, said = give_answer(project, question.name, choice, note)
        except SeawallError as error:
            complain(str(error))
            continue
        if (question.kind, choice) == ("no_plan", "template"):
            _edit_draft(project, run)
            return _put(project, run, Store(project.state).questions(run)[0])
        if said:
            say(said)
    return True


def _edit_draft(project: Project, run: Run) -> None:
    files = list(drafts.draft_files(run).values())
    edit(files, lambda: say(approving.outline(Store(project.state), run)))
