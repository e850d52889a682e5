"""Taking a person's answer: check it, and store it for the run."""

from pathlib import Path

from seawall.engine import drafts
from seawall.engine.ledger import Ledger
from seawall.engine.live import refuse_agents
from seawall.engine.state import Question, Run
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.guard.secrets import redact
from seawall.plans.names import plan_files
from seawall.workspace.project import Project

_LONGEST_NOTE = 20_000


def give_answer(project: Project, name: str, choice: str, note: str = "") -> tuple[Run, str]:
    """The run that asked and, if the answer has already been carried out, what to tell the user."""
    refuse_agents()
    store, question = _open_question(project, name)
    run = next(run for run in store.runs() if run.id == question.run)
    chosen = next((word for word in question.options if word.lower() == choice.strip().lower()), None)
    if chosen is None:
        raise SeawallError(
            f"{choice!r} is no answer to {question.name}. Choose one of: {', '.join(question.options)}."
        )
    if len(note) > _LONGEST_NOTE:
        raise SeawallError(
            f"The note is longer than {_LONGEST_NOTE:,} characters. Put it in the plan instead."
        )
    if not (note := redact(note.encode(errors="replace").decode().strip())) and chosen == "decided":
        raise SeawallError(f"Say what you decided: seawall answer {question.name} decided --note '...'")
    if question.kind in drafts.KINDS:
        ledger = Ledger(store, run)
        return run, drafts.decide(project, ledger, question, chosen, note)
    with store.transaction():
        if not store.answer(question, chosen, note):
            raise SeawallError(f"{question.name} has just been answered by someone else.")
        if (question.kind, chosen) == ("failed", "replan"):
            _send_to_planner(project, store, run, question, note)
    return run, ""


def _open_question(project: Project, name: str) -> tuple[Store, Question]:
    if not Store.exists(project.state):
        raise SeawallError(f"There is no question {name}: nothing has run in this repository yet.")
    store, number = Store(project.state), name.strip().lower().removeprefix("q")
    question = store.question(int(number)) if number.isdecimal() and len(number) < 12 else None
    if question and not question.choice:
        return store, question
    waiting = [one.name for run in store.runs() for one in store.questions(run) if not one.choice]
    what = f"{question.name} is settled ({question.choice})." if question else f"There is no question {name}."
    raise SeawallError(f"{what} " + (f"Open: {', '.join(waiting)}." if waiting else "None is open."))


def _send_to_planner(project: Project, store: Store, run: Run, question: Question, note: str) -> None:
    job, folder = store.jobs(run)[question.plan], Path(run.folder)
    path = plan_files(folder).get(job.id)
    if path is None:
        raise SeawallError(f"The file of plan {job.id} is gone from {folder}. Put it back, or answer skip.")
    history = "\n".join(
        f"- {why[:1500]}" for why in [*job.history, *(one["diagnosis"] for one in job.repairs)]
    )
    goal = (
        f"Replace plan {job.id}, which failed, with plans that reach its objective another way.\n{note}\n\n"
        f"What went wrong:\n{history}\n\nThe plan:\n{read_text(path)}"
    )
    drafts.begin_draft(project, store, goal, folder, run.number, job.id)
