"""Where a phase stands once the records being made are on disk."""

import re
from dataclasses import dataclass

from seawall.plans import names
from seawall.plans.model import Phase

# 5, 05, 02.1, 03A, CK-04 or 05-01, and never the start of a longer one
NUMBER = r"(?>(?:[A-Z][A-Z0-9]*-)?\d+[A-Za-z]?(?:[.-]\d+[A-Za-z]?(?![A-Za-z0-9]))*)(?![A-Za-z0-9])"


def short(number: str) -> str:
    """`05` as a roadmap writes it: `5`."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", number)


def key(number: str) -> str:
    """Equal for every spelling of one phase or plan number."""
    return "-".join(names.key(number)) or number.lower()


def plan_number(phase: Phase, plan_id: str) -> str:
    """`04` of `05-04`. A phase's only plan may have no number of its own."""
    return plan_id.rpartition("-")[2] if key(plan_id) != key(phase.number) else "01"


def title(phase: Phase) -> str:
    return phase.slug.replace("-", " ").capitalize()


@dataclass(frozen=True)
class Standing:
    phase: Phase
    done: frozenset[str]
    when: float
    activity: str  # what has just happened, as one line
    verdict: str = ""  # the VERIFICATION's status

    @property
    def total(self) -> int:
        return len(self.phase.plans)

    @property
    def executed(self) -> bool:
        return len(self.done) == self.total

    @property
    def complete(self) -> bool:
        return self.verdict == "passed"
