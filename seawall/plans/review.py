"""A free review of the plans: whatever looks likely to waste a run, by file and line."""

import re
from collections.abc import Iterator
from pathlib import Path

from seawall.plans.model import Plan, Verify
from seawall.plans.names import documents
from seawall.plans.paths import relocate
from seawall.plans.verify import prepare
from seawall.text import one_line

_ELSEWHERE = re.compile(
    r"(?:\bcd [\"']?(?:~|/(?!tmp\b))|(?<![\w/.])(?:/Users/|/home/|[A-Z]:\\))[^\s\"';&|)]*"
)


def review(plan: Plan, roots: tuple[str, ...]) -> Iterator[str]:
    if plan.alone:
        yield plan.at(1, "there is no frontmatter, so the plan runs alone, in the order of its name.")
    elif not plan.files and not all(task.is_checkpoint for task in plan.tasks):
        yield plan.at("files_modified", "the plan declares no files, so its agent must claim each one.")
    if plan.declared_wave not in (None, plan.wave):
        moved = f"it says wave {plan.declared_wave}, but must follow other plans: it is in wave {plan.wave}."
        yield plan.at("wave", moved)
    for setup in plan.user_setup:
        yield plan.at("user_setup", f"you have to set this up yourself: {one_line(setup, 200)}")
    for task in plan.tasks:
        if task.is_checkpoint:
            continue
        if not task.verify.commands and not plan.verification.commands:
            what = (
                "is checked only in words"
                if task.verify.prose or plan.verification.prose
                else "has no verify"
            )
            yield plan.at(task.line, f"task {task.number} {what}. Put a command in <automated> to prove it.")
        for fault in _faults(task.verify, roots):
            yield plan.at(task.line, f"the verify command of task {task.number} {fault}")
    for fault in _faults(plan.verification, roots):
        yield plan.at("verification", f"a command of <verification> {fault}")


def _faults(verify: Verify, roots: tuple[str, ...]) -> Iterator[str]:
    for command in verify.commands:
        if not prepare(command, (), Path("/project")).proves:
            yield f"always exits 0, so it is evidence and not proof: {one_line(command, 80)}"
        if elsewhere := _ELSEWHERE.search(relocate(command, roots, ".")):
            yield f"uses a path outside the project, which is left as it is: {one_line(elsewhere[0], 80)}"


def passed_over(folder: Path, plans: dict[str, Path]) -> Iterator[str]:
    """Files that their author may take for plans."""
    taken = set(plans.values())
    for path in documents(folder):
        name = path.name.upper()
        if path not in taken and "PLAN" in name and not re.search("SUMMARY|CHECK|OUTLINE|REVIEW|PLANN", name):
            yield f"{path.name}, line 1: this is not run, as it is not named like a plan (NN-MM-PLAN.md)."
