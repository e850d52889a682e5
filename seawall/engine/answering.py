"""Taking a person's answer: check it, and store it for the run."""

from pathlib import Path

from seawall.engine import approving, drafts
from seawall.engine.ledger import Ledger
from seawall.engine.live import refuse_agents
from seawall.engine.state import Question, Run
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.guard.secrets import redact
from seawall.workspace.project import Project, find_project

_LONGEST_NOTE = 20_000


def give_answer(project: Project, name: str, choice: str, note: str = "") -> tuple[Run, str]:
    """The run that asked and, if nothing is left for it to do, what to tell the user."""
    refuse_agents()
    store, question = _open_question(project, name)
    run = next(run for run in store.runs() if run.id == question.run)
    chosen = next((word for word in question.options if word.lower() == choice.strip().lower()), None)
    if chosen is None:
        raise SeawallError(
            f"{choice!r} is no answer to {question.name}. Choose one of: {', '.join(question.options)}."
        )
    if not (note := clean_note(note)) and chosen == "decided":
        raise SeawallError(f"Say what you decided: seawall answer {question.name} decided --note '...'")
    if (question.kind, chosen) == ("approval", "edit"):
        return run, approving.how_to_edit(run, question)
    with store.transaction():
        if not store.answer(question, chosen, note):
            raise SeawallError(f"{question.name} has just been answered by someone else.")
        if question.kind in approving.KINDS:
            store.settle(question)
            return run, approving.decide(project, Ledger(store, run), chosen, note)
        if (question.kind, chosen) == ("failed", "replan"):
            job = store.jobs(run)[question.plan]
            drafts.begin_replacement(project_of(run), store, run, job, note)
    return run, ""


def project_of(run: Run) -> Project:
    """One repository may hold several projects, and the user may answer from any of them."""
    return find_project(Path(run.root))


def clean_note(note: str) -> str:
    if len(note) > _LONGEST_NOTE:
        raise SeawallError(
            f"The note is longer than {_LONGEST_NOTE:,} characters. Put it in the plan instead."
        )
    return redact(note.encode(errors="replace").decode().strip())


def unsettled(project: Project) -> dict[str, Question]:
    """Every run's questions that are open, or answered and not yet acted on, by name."""
    if not Store.exists(project.state):
        return {}
    store = Store(project.state)
    return {one.name: one for run in store.runs() for one in store.questions(run)}


def _open_question(project: Project, name: str) -> tuple[Store, Question]:
    if not Store.exists(project.state):
        raise SeawallError(f"There is no question {name}: nothing has run in this repository yet.")
    store, number = Store(project.state), name.strip().lower().removeprefix("q")
    question = store.question(int(number)) if number.isdecimal() and len(number) < 12 else None
    if question and not question.choice:
        return store, question
    waiting = ", ".join(name for name, one in unsettled(project).items() if not one.choice)
    what = f"{question.name} is settled ({question.choice})." if question else f"There is no question {name}."
    rest = f"Open: {waiting}." if waiting else "None is open. `seawall status` gives the next step."
    raise SeawallError(f"{what} {rest}")
