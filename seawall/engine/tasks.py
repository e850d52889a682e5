"""Where a plan stands among its tasks. Human checkpoints cut them into stretches, which land one by one."""

import hashlib
import re
from itertools import takewhile

from seawall.engine.state import Work
from seawall.plans.model import Plan, Task

_TYPES = "feat|fix|test|refactor|perf|docs|style|chore|build|ci"
_SUBJECT = re.compile(rf"(?:({_TYPES})(?:\([^)]*\))?!?:)?\s*(.*)", re.IGNORECASE)


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:12]


def is_finished(work: Work, task: Task) -> bool:
    """A task that has been edited since it was finished is not."""
    return work.finished.get(str(task.number)) == fingerprint(task.text)


def mark_finished(work: Work, task: Task) -> None:
    work.finished[str(task.number)] = fingerprint(task.text)


def unfinished(plan: Plan, work: Work) -> list[Task]:
    return [task for task in plan.tasks if not is_finished(work, task)]


def stretch(plan: Plan, work: Work) -> list[Task]:
    """The agent's tasks, finished or not, up to the first checkpoint that has no answer."""
    reached = takewhile(lambda task: not task.is_checkpoint or is_finished(work, task), plan.tasks)
    return [task for task in reached if not task.is_checkpoint]


def is_last_stretch(plan: Plan, work: Work) -> bool:
    return len(stretch(plan, work)) == sum(not task.is_checkpoint for task in plan.tasks)


def commit_message(plan_id: str, message: str, usual: str, forced: str = "") -> str:
    """`type(NN-MM): subject`, however much of that the agent wrote itself."""
    first, _, body = message.strip().partition("\n")
    found = _SUBJECT.match(first)
    assert found
    subject = re.sub(r"^Task \d+:\s*", "", found[2])[:120].strip() or "finish the task"
    return f"{forced or (found[1] or usual).lower()}({plan_id}): {subject}\n\n{body.strip()}".strip()
