"""A run as others see it: what every view shows. Cheap to import, and it changes nothing."""

from dataclasses import dataclass

from seawall import errors
from seawall.engine.live import live_run
from seawall.engine.state import Job, Question, Run, RunState, Span
from seawall.engine.store import Store
from seawall.workspace.project import Project

_EXIT_CODES = {"done": errors.DONE, "waiting": errors.WAITING, "interrupted": errors.INTERRUPTED}
_WORDS = {
    "running": "is running",
    "done": "is done",
    "unfinished": "is unfinished",
    "gaps_found": "has gaps (gaps_found)",
    "waiting": "is waiting for you",
    "interrupted": "was interrupted",
}


@dataclass(frozen=True)
class Snapshot:
    run: Run
    jobs: dict[str, Job]  # the plans, and any job for the whole phase
    questions: list[Question]  # the open ones
    spans: list[Span]
    live: bool

    @property
    def state(self) -> RunState:
        if self.live:
            return "running"
        return "interrupted" if self.run.state == "running" else self.run.state

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES.get(self.state, errors.UNFINISHED)

    @property
    def plans(self) -> list[Job]:
        return [job for job in self.jobs.values() if job.is_plan]

    @property
    def cost_usd(self) -> float:
        return sum(span.usd for span in self.spans)

    @property
    def budget_usd(self) -> float:
        return self.run.budget_usd * self.run.allowance

    @property
    def headline(self) -> str:
        asked = f", {len(self.questions)} to answer" if self.questions else ""
        if self.run.goal:
            return f"Planning phase {self.run.number} {_WORDS[self.state]}: ${self.cost_usd:.2f}{asked}"
        landed = sum(job.state == "landed" for job in self.plans)
        counts = f"{landed} of {len(self.plans)} plans landed, ${self.cost_usd:.2f}{asked}"
        return f"Phase {self.run.number} {_WORDS[self.state]}: {counts}"


def snapshot_of(store: Store, run: Run, live: bool) -> Snapshot:
    questions = [question for question in store.questions(run) if not question.choice]
    return Snapshot(run, store.jobs(run), questions, store.spans(run), live)


def find_run(store: Store, phase: str | None = None) -> Run | None:
    """The most recent run; of that phase, if one is named."""
    if phase is None:
        return next(iter(store.runs()), None)
    wanted = phase.rstrip("/").rpartition("/")[2].lower().lstrip("0")
    named = (
        run
        for run in store.runs()
        if wanted in (run.number.lower().lstrip("0"), run.name.lower().lstrip("0"))
    )
    return next(named, None)


def take_snapshot(project: Project, phase: str | None = None) -> Snapshot | None:
    if not Store.exists(project.state):
        return None
    live = (
        live_run(project) is not None
    )  # asked first, so that a run that ends meanwhile is not "interrupted"
    store = Store(project.state)
    run = find_run(store, phase)
    return (
        snapshot_of(store, run, live and run == find_run(store) and run.state == "running") if run else None
    )
