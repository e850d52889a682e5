"""What the planner returned: whether it can be used, and the plans that it comes to."""

import string
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from seawall.plans.entries import is_outside
from seawall.plans.model import Phase
from seawall.plans.write import Draft, TaskDraft

Proposal = list[dict[str, Any]]
MOST_PLANS = 26


def most_parts(phase: Phase, replaced: str) -> int:
    """A plan that others wait for only by its wave can't be split: its last part would join their wave."""
    followed = any(replaced in phase.needs[id] and not plan.depends_on for id, plan in phase.plans.items())
    return 1 if followed else len(_free_ids(phase, replaced)) + 1


def make_relative(plans: Proposal, root: Path) -> None:
    """The planner reads files by their absolute paths, and may list them so."""
    for task in (task for plan in plans for task in plan["tasks"]):
        task["files"] = [path.removeprefix(f"{root}/") for path in task["files"]]


def faults(plans: Proposal, most: int, refusal: Callable[[str], str]) -> list[str]:
    """Code will run the verify commands, so each must be one that gets no `refusal` from the guard."""
    if not 0 < len(plans) <= most:
        return [f"There must be at least one plan and at most {most}, not {len(plans)}."]
    found = []
    for number, plan in enumerate(plans, 1):
        if not plan["tasks"]:
            found.append(f"Plan {number} has no tasks.")
        for other in plan.get("depends_on", ()):
            if not 0 < other <= len(plans):
                found.append(f"Plan {number} depends on {other}, but the plans are 1 to {len(plans)}.")
        for task in plan["tasks"]:
            found += [
                f"Plan {number}: {path} is not in the project." for path in filter(is_outside, task["files"])
            ]
            if task["verify"].strip() and (why := refusal(task["verify"])):
                found.append(f"Plan {number} can't verify with that command. {why}")
    try:
        TopologicalSorter(_needs(plans)).prepare()
    except CycleError as error:
        found.append(f"These plans depend on each other in a circle: {error.args[1]}.")
    return found


def as_phase(plans: Proposal, number: str) -> list[Draft]:
    return _drafts(plans, {n: f"{number}-{n:02}" for n in _needs(plans)}, _needs(plans), 1)


def as_replacement(plans: Proposal, phase: Phase, replaced: str) -> list[Draft]:
    """The last part keeps the old id and waits for the others, so the rest of the phase reads as before."""
    old, needs = phase.plans[replaced], _needs(plans)
    *parts, last = TopologicalSorter(needs).static_order()
    ids = dict(zip(parts, _free_ids(phase, replaced), strict=False)) | {last: replaced}
    drafts = _drafts(plans, ids, needs | {last: parts}, old.wave)
    for draft in drafts:
        draft["depends_on"] = [*old.depends_on, *draft["depends_on"]]
        draft["cohesion_group"] = old.cohesion_group or draft["cohesion_group"]
    return drafts


def _free_ids(phase: Phase, replaced: str) -> list[str]:
    stem = replaced.rstrip(string.ascii_lowercase)
    return [stem + letter for letter in string.ascii_lowercase if stem + letter not in phase.plans]


def _needs(plans: Proposal) -> dict[int, list[int]]:
    return {number: list(dict.fromkeys(plan.get("depends_on", ()))) for number, plan in enumerate(plans, 1)}


def _drafts(
    plans: Proposal, ids: dict[int, str], needs: dict[int, list[int]], first_wave: int
) -> list[Draft]:
    waves: dict[int, int] = {}
    for number in TopologicalSorter(needs).static_order():
        waves[number] = max((waves[other] + 1 for other in needs[number]), default=first_wave)
    return [
        Draft(
            id=ids[number],
            title=plan["title"],
            objective=plan["objective"],
            wave=waves[number],
            depends_on=[ids[other] for other in needs[number]],
            files=list(dict.fromkeys(path for task in plan["tasks"] for path in task["files"])),
            cohesion_group=plan.get("cohesion_group", ""),
            truths=plan.get("truths", []),
            tasks=[_task(task) for task in plan["tasks"]],
        )
        for number, plan in enumerate(plans, 1)
    ]


def _task(task: dict[str, Any]) -> TaskDraft:
    return TaskDraft(
        name=task["name"],
        files=task["files"],
        action=task["action"],
        verify=task["verify"],
        done=task.get("done", ""),
    )
