"""What a run knows about finished work. Paths are relative to the project's root; times are epoch seconds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from seawall.plans.model import Plan


@dataclass(frozen=True)
class Commit:
    sha: str
    subject: str
    task: int | None = None  # None for a repair, or anything else outside the plan's tasks


@dataclass(frozen=True)
class PlanFacts:
    plan: Plan
    commits: Sequence[Commit] = ()
    created: Sequence[str] = ()
    modified: Sequence[str] = ()
    deleted: Sequence[str] = ()
    started: float = 0
    finished: float = 0
    summary: str = ""
    decisions: Sequence[str] = ()
    deviations: Sequence[str] = ()
    grants: Mapping[str, str] = field(default_factory=dict)  # path -> reason
    disputes: Sequence[str] = ()
    recoveries: Sequence[str] = ()
    answers: Sequence[str] = ()
    proven: Sequence[str] = ()
    unproven: Sequence[str] = ()
    cost_usd: float = 0

    @property
    def minutes(self) -> int:
        return max(1, round((self.finished - self.started) / 60))

    @property
    def file_count(self) -> int:
        return len({*self.created, *self.modified, *self.deleted})


@dataclass(frozen=True)
class PhaseFacts:
    verified: float
    truths: Sequence[str] = ()
    gaps: Sequence[str] = ()
    human: Sequence[str] = ()  # what only a person can confirm
    checks: Sequence[str] = ()
    reviewed: bool = False  # an integration review read the whole diff
    files: Sequence[str] = ()
