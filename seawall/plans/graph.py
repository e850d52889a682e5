"""The order of a phase: waves, what each plan needs, which plans take turns, and how complex it all is."""

import heapq
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import groupby

from seawall.errors import SeawallError
from seawall.plans.model import Complexity, Plan
from seawall.plans.names import order
from seawall.plans.paths import meetings

Edges = dict[str, frozenset[str]]


def in_waves(plans: dict[str, Plan]) -> dict[str, Plan]:
    """The plans by wave, then id. Each keeps its declared wave unless a dependency pushes it later."""
    waves: dict[str, int] = {}
    last = floor = 0
    for plan in _dependencies_first(plans):
        after = [waves[one] + 1 for one in plan.depends_on]
        wave = last + 1 if plan.alone else max(plan.wave, floor, *after)
        waves[plan.id], last = wave, max(last, wave)
        floor = wave + 1 if plan.alone else floor
    ids = sorted(plans, key=lambda one: (waves[one], order(one)))
    return {one: replace(plans[one], wave=waves[one]) for one in ids}


def _dependencies_first(plans: dict[str, Plan]) -> list[Plan]:
    sorter = TopologicalSorter({plan.id: plan.depends_on for plan in plans.values()})
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = f"depends_on makes a cycle: {' -> '.join(cycle)}. Remove one of these dependencies."
        raise SeawallError(plans[cycle[0]].at("depends_on", message)) from None
    found: list[Plan] = []
    ready: list[tuple[object, str]] = []
    while sorter.is_active():
        for one in sorter.get_ready():
            heapq.heappush(ready, order(one))
        found.append(plans[heapq.heappop(ready)[1]])
        sorter.done(found[-1].id)
    return found


def sharing(plans: dict[str, Plan]) -> Edges:
    """For each plan, those that may not run beside it."""
    owners: dict[str, set[str]] = {}
    for plan in plans.values():
        for entry in plan.files:
            owners.setdefault(entry, set()).add(plan.id)
    touching = {entry: set(ids) for entry, ids in owners.items()}
    for wider, narrower in meetings(owners):
        touching[wider] |= owners[narrower]
        touching[narrower] |= owners[wider]
    alone = frozenset(plan.id for plan in plans.values() if plan.alone)
    return {
        plan.id: (frozenset(plans) if plan.alone else alone.union(*map(touching.__getitem__, plan.files)))
        - {plan.id}
        for plan in plans.values()
    }


def waiting(plans: dict[str, Plan], shares: Edges) -> tuple[Edges, Edges]:
    """What each plan needs, and all that it goes after. `plans` is by wave."""
    needs, waits_for = {}, {}
    earlier: frozenset[str] = frozenset()  # one set serves a whole wave
    for _, wave in groupby(plans.values(), key=lambda plan: plan.wave):
        before: set[str] = set()
        for plan in sorted(wave, key=lambda plan: plan.priority):
            turns = before & shares[plan.id]
            needs[plan.id] = frozenset(plan.depends_on) or earlier
            waits_for[plan.id] = earlier | turns if turns else earlier
            before.add(plan.id)
        earlier |= before
    return needs, waits_for


def complexity(plans: dict[str, Plan]) -> Complexity:
    count = len(plans)
    waves = len({plan.wave for plan in plans.values()})
    tasks = sum(len(plan.tasks) for plan in plans.values())
    if waves <= 1 and (count <= 2 or (count <= 5 and tasks <= 6)):
        return "simple"
    dependencies = sum(len(plan.depends_on) for plan in plans.values())
    return "complex" if count >= 6 or waves >= 3 or dependencies >= 2 * count else "moderate"
