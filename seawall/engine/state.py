"""What a run remembers. Each of these is stored as JSON, so a new field needs only a default."""

from dataclasses import dataclass, field
from typing import Any, Literal

State = Literal[
    "pending", "running", "validating", "landing", "recovering", "landed", "blocked", "waiting", "failed"
]
STEPS: tuple[State, ...] = ("running", "validating", "landing", "recovering")
RunState = Literal["running", "done", "unfinished", "gaps_found", "waiting", "interrupted"]

# Jobs that are not plans. The first two pass through the same queue and the same recovery.
INTEGRATION = "integration"  # the review of the whole phase
INCOMING = "your-commits"  # commits that the user made during the run
PLANNER = "planner"


@dataclass
class Work:
    """A line of commits that an executor is making, for a plan or for a debug plan."""

    base: str = ""  # everybody else's work, as last merged in
    head: str = ""
    finished: dict[str, str] = field(default_factory=dict)  # task number -> fingerprint of its text
    red: list[int] = field(default_factory=list)  # tasks whose failing test is committed
    tries: dict[str, int] = field(default_factory=dict)  # failed finishes in this attempt, by task
    commits: list[dict[str, Any]] = field(default_factory=list)  # sha, subject, task
    session: str = ""  # the conversation of an attempt that has not ended
    report: dict[str, Any] = field(default_factory=dict)  # the executor's own account
    proofs: dict[str, bool] = field(default_factory=dict)  # command that passed -> could it have failed?
    proven_at: str = ""  # the head when the last of them passed
    disputes: dict[str, str] = field(default_factory=dict)  # task number, or "0" for the plan -> why
    remarks: list[str] = field(default_factory=list)  # what code noticed, for the validator and the SUMMARY


@dataclass(eq=False)
class Job:
    id: str
    title: str = ""
    wave: int = 0
    needs: list[str] = field(default_factory=list)
    tasks: int = 0
    task_names: list[str] = field(default_factory=list)  # for the live view
    group: str = ""
    fingerprint: str = ""

    state: State = "pending"
    resume: State = "running"  # where it goes on from, after pending, blocked, waiting or failed
    reason: str = ""
    question: int = 0
    until: float = 0  # when a wait for the API ends
    started: float = 0
    ended: float = 0

    work: Work = field(default_factory=Work)
    whole: bool = False  # no task comes after what has been written
    stacked_on: list[str] = field(default_factory=list)  # unlanded plans that its work contains
    after: list[str] = field(default_factory=list)  # plans that own a file that it turned out to need
    feedback: str = ""  # what the next executor must put right
    answers: list[str] = field(default_factory=list)  # what the user said
    grants: dict[str, str] = field(default_factory=dict)
    approved: list[str] = field(default_factory=list)  # protected paths that the user allowed
    refused: list[str] = field(default_factory=list)  # paths that the user denied
    verdict: dict[str, Any] = field(default_factory=dict)

    failure: str = ""  # why the candidate was red
    failing: list[str] = field(default_factory=list)
    diagnosis: dict[str, Any] = field(default_factory=dict)  # the recovery attempt under way
    repair: Work = field(default_factory=Work)
    repairs: list[dict[str, Any]] = field(default_factory=list)  # diagnosis, action, file, result

    attempts: int = 0
    history: list[str] = field(default_factory=list)  # why each failed attempt failed
    spent: dict[str, int] = field(default_factory=dict)  # bounded counters, which only the user resets
    requeues: int = 0
    allowance: int = 1  # times the budget for one agent

    rejected: bool = False  # by the user, in review: its landed work must wait for the correction
    delivered: bool = False
    recorded: bool = False

    @property
    def is_plan(self) -> bool:
        return self.id not in (INTEGRATION, INCOMING, PLANNER)

    def spend(self, counter: str) -> int:
        self.spent[counter] = self.spent.get(counter, 0) + 1
        return self.spent[counter]


@dataclass
class Run:
    """One phase, across every restart. A phase that is still being planned has a `goal`."""

    key: str
    id: int = 0
    root: str = ""
    folder: str = ""
    number: str = ""
    name: str = ""  # as in the branch `seawall/<name>`
    flags: dict[str, Any] = field(default_factory=dict)
    state: RunState = "running"
    message: str = ""  # why work was not delivered, or the run stopped
    left_out: list[str] = field(default_factory=list)  # plans that the flags excluded
    budget_usd: float = 0
    allowance: int = 1  # times the budget for the phase

    target: str = ""  # the user's branch; empty for a detached HEAD
    origin: str = ""  # where the phase began
    start: str = ""  # the latest commit of the user's branch that the tip contains
    baselines: list[str] = field(default_factory=list)  # the user's branch over time, oldest first
    tip: str = ""
    green: str = ""  # the last tip with no failure at all
    published: str = ""  # what `seawall/<name>` was last set to
    # Each has: plan, before, after, head, commits, files, delivered.
    landings: list[dict[str, Any]] = field(default_factory=list)

    checks: list[dict[str, Any]] = field(default_factory=list)
    worked: list[str] = field(default_factory=list)  # checks that have passed, and so may not go missing
    rulings: dict[str, str] = field(default_factory=dict)  # the user's word on checks that were red before
    expected: dict[str, str] = field(default_factory=dict)  # failing test -> the plan that will fix it
    standings: dict[str, str] = field(default_factory=dict)  # each check on the tip, in words
    flaky: list[str] = field(default_factory=list)
    surveying: int = 0  # runs of the checks on the user's own commits that are under way

    gaps: list[str] = field(default_factory=list)
    reviewed: bool = False  # the integration review has seen the tip
    decisions: dict[str, list[str]] = field(default_factory=dict)  # plan -> choice, note, edition
    finalising: bool = False
    stop_after_review: bool = False  # rejected plans wait for the user's word
    released: str = ""  # under review, the commit that the user has approved
    to_commit: dict[str, list[str]] = field(default_factory=dict)  # message -> records that were clean
    written: dict[str, str] = field(default_factory=dict)  # each of those -> a digest of its new text
    verified: bool = False

    goal: str = ""
    replaces: str = ""  # the plan that is being planned again
    feedback: str = ""  # the plans that the user last rejected
    rejections: int = 0

    @property
    def branch(self) -> str:
        return f"seawall/{self.name}"

    @property
    def undelivered(self) -> list[dict[str, Any]]:
        return [landing for landing in self.landings if not landing["delivered"]]

    def landings_of(self, job: str) -> list[dict[str, Any]]:
        return [landing for landing in self.landings if landing["plan"] == job]

    def ref(self, job: str) -> str:
        return f"refs/seawall/plans/{self.name}/{job}"


@dataclass
class Question:
    kind: str
    text: str
    options: dict[str, str]  # word -> what it does; the one that goes ahead is first
    data: dict[str, Any] = field(default_factory=dict)
    shared: bool = False  # every plan that meets the same thing waits on this one question
    plan: str = ""
    run: int = 0
    id: int = 0
    choice: str = ""
    note: str = ""

    @property
    def name(self) -> str:
        return f"q{self.id}"


@dataclass
class Span:
    """One agent or one check, in time and money."""

    plan: str
    role: str  # an agent's role, or "check"
    name: str  # an agent's id, or the check's name
    started: float
    ended: float = 0
    usd: float = 0
    tokens: int = 0
    action: str = ""  # the latest, while it runs
    outcome: str = ""
    id: int = 0


def load_job(data: dict[str, Any]) -> Job:
    return Job(work=Work(**data.pop("work")), repair=Work(**data.pop("repair")), **data)
