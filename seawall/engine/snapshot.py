"""A run as others see it: what every view shows. Cheap to import, and it changes nothing."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from seawall import errors
from seawall.engine.live import live_run
from seawall.engine.state import Job, Question, Run, RunState, Span
from seawall.engine.store import Store
from seawall.workspace.project import Project

IDLE_SECONDS = 60  # a longer time with no agent and no check is a pause, and is not counted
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
    now: float = field(default_factory=time.time)
    phase: "Snapshot | None" = None  # while one of a phase's plans is being planned again, that phase's run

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
            words = "has ended" if self.state == "done" else _WORDS[self.state]  # it may have been given up
            return f"Planning phase {self.run.number} {words}: ${self.cost_usd:.2f}{asked}"
        if self.live and not self.jobs:
            return f"Phase {self.run.number} is starting"
        landed = sum(job.state == "landed" for job in self.plans)
        counts = f"{landed} of {len(self.plans)} plans landed, ${self.cost_usd:.2f}{asked}"
        return f"Phase {self.run.number} {_WORDS[self.state]}: {counts}"

    @cached_property
    def spans_of(self) -> defaultdict[str, list[Span]]:
        """By job. Those under "" are checks of the branch as a whole."""
        found = defaultdict(list)
        for span in self.spans:
            for id in jobs_of(span):
                found[id].append(span)
        return found

    def cost_of(self, job: Job) -> float:
        return sum(span.usd for span in self.spans_of[job.id])

    def end_of(self, span: Span) -> float:
        """A span that a crash left open has no known length."""
        return max(span.ended or (self.now if self.live else 0), span.started)

    def stretches(self, spans: Iterable[Span]) -> list[tuple[float, float]]:
        """When work was going on, less the waits for a person, the API or a restart."""
        found: list[tuple[float, float]] = []
        for start, end in sorted((span.started, self.end_of(span)) for span in spans):
            if found and start - found[-1][1] <= IDLE_SECONDS:
                found[-1] = (found[-1][0], max(found[-1][1], end))
            else:
                found.append((start, end))
        return found

    def seconds(self, spans: Iterable[Span]) -> float:
        return sum(end - start for start, end in self.stretches(spans))


def jobs_of(span: Span) -> list[str]:
    """A check of a batch belongs to every plan in it."""
    return span.plan.split(", ")


def cost_by_role(spans: Iterable[Span]) -> dict[str, float]:
    """The dearest first."""
    costs: defaultdict[str, float] = defaultdict(float)
    for span in spans:
        costs[span.role] += span.usd
    return {role: usd for role, usd in Counter(costs).most_common() if usd}


def snapshot_of(store: Store, run: Run, live: bool) -> Snapshot:
    questions = [question for question in store.questions(run) if not question.choice]
    whole = (one for one in store.runs() if one.folder == run.folder and not one.goal) if run.replaces else ()
    phase = next((snapshot_of(store, one, False) for one in whole), None)
    return Snapshot(run, store.jobs(run), questions, store.spans(run), live, phase=phase)


def find_run(store: Store, phase: str | None = None) -> Run | None:
    """The most recent run; of that phase, if one is named."""
    return next((run for run in store.runs() if phase is None or _is_named(run, phase)), None)


def take_snapshot(project: Project, phase: str | None = None) -> Snapshot | None:
    # Asked first, so that a run that ends meanwhile is not "interrupted".
    announced = live_run(project)
    doing, _, active = (announced or {}).get("doing", "").partition("phase ")
    store = Store(project.state) if Store.exists(project.state) else None
    run = find_run(store, phase or active or None) if store else None
    # A run is live from the moment that it takes the lock, which is before it has stored anything.
    if active and not phase and (not run or (run.goal and not doing)):
        return Snapshot(Run("", number=active.partition("-")[0]), {}, [], [], live=True)
    if not (store and run):
        return None
    live = _is_named(run, active) if active else announced == {} and run.state == "running"
    return snapshot_of(store, run, live)


def _is_named(run: Run, phase: str) -> bool:
    def plain(name: str) -> str:
        return name.rstrip("/").rpartition("/")[2].strip().lower().lstrip("0")

    return plain(phase) in (plain(name) for name in (run.number, run.name, run.folder) if name)
