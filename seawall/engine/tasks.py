"""Where a plan stands among its tasks. Human checkpoints cut them into stretches, which land one by one."""

import hashlib
from itertools import takewhile

from seawall.engine.state import Work
from seawall.plans.model import Plan, Task


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:12]


def plan_fingerprint(plan: Plan) -> str:
    """Changes when the user edits what an executor is asked for."""
    return fingerprint(plan.body, plan.files, plan.must_haves)


def is_finished(work: Work, task: Task) -> bool:
    """A task that has been edited since it was finished is not."""
    return work.finished.get(str(task.number)) == fingerprint(task.text)


def mark_finished(work: Work, task: Task) -> None:
    work.finished[str(task.number)] = fingerprint(task.text)


def mark_red(work: Work, task: Task) -> None:
    """A task with a failing test has to be finished, even if it was before."""
    work.red = sorted({*work.red, task.number})
    work.finished.pop(str(task.number), None)


def unfinished(plan: Plan, work: Work) -> list[Task]:
    return [task for task in plan.tasks if not is_finished(work, task)]


def stretch(plan: Plan, work: Work) -> list[Task]:
    """The agent's tasks, finished or not, up to the first checkpoint that has no answer."""
    reached = takewhile(lambda task: not task.is_checkpoint or is_finished(work, task), plan.tasks)
    return [task for task in reached if not task.is_checkpoint]


def is_last_stretch(plan: Plan, work: Work) -> bool:
    return len(stretch(plan, work)) == sum(not task.is_checkpoint for task in plan.tasks)
