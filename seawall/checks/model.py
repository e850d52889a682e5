"""A check, and what came of running it. Both survive a trip through JSON."""

from dataclasses import dataclass, field
from typing import Literal

# In the order that they run: the cheap and the basic first.
NAMES = ("build", "lint", "types", "pre-commit", "start", "test")

# `no_tests` is any check that found nothing to do: no test, no server, or a guessed tool that is not there.
Status = Literal["passed", "failed", "no_tests", "cannot_run"]


@dataclass(frozen=True)
class Check:
    name: str
    command: str
    steps: tuple[str, ...] = ()  # a detected check's commands; all of them run, even after one fails
    guessed: tuple[str, ...] = ()  # the steps that may turn out not to apply to this project

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", tuple(self.steps))
        object.__setattr__(self, "guessed", tuple(self.guessed))


@dataclass(frozen=True)
class Outcome:
    name: str
    command: str
    status: Status
    output: str = ""  # trimmed to what helps
    seconds: float = 0.0
    tests: int | None = None  # that ran, so not the skipped ones
    failing: list[str] | None = None  # tests or findings, by names that are the same in any worktree
    flaky: bool = False
    partial: bool = False  # it stopped early, so `failing` may not be all
    idle: list[str] = field(default_factory=list)  # the steps that found nothing to do
    cause: str = ""  # one line for a person, where the output does not speak for itself
    silent: bool = False  # a test check that passed, with no sign that it did anything
