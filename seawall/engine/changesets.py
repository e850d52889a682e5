"""Held work, grouped for review. Pure: `finalising` acts on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter

from seawall.engine.state import INCOMING, INTEGRATION, Job, Run

REJECTIONS = {
    "redo": "an agent corrects it, with your notes",
    "edit": "you edit the plan, and an agent makes the work match",
    "replan": "the planner splits it differently, and the work is set aside",
    "drop": "leave it out",
}
LEFT_OUT = ("drop", "replan", "orphaned")


@dataclass(frozen=True)
class Changeset:
    name: str
    plans: list[str]  # with work on the branch
    missing: list[str]  # members of its group that have not passed
    needs: list[str]  # other changesets
    offered: bool  # False while one of its plans is only partly done


def changesets(run: Run, jobs: Mapping[str, Job]) -> list[Changeset]:
    """One for each cohesion group, in dependency order. Groups that depend on each other are one."""
    held = [landing for landing in run.undelivered if landing["plan"] != INCOMING and landing["plan"] in jobs]
    group = {id: (_has_passed(jobs[id]) and jobs[id].group) or id for id in (one["plan"] for one in held)}
    reach: dict[str, set[str]] = {name: {name} for name in group.values()}
    touched: dict[str, str] = {}
    for landing in held:
        id = landing["plan"]
        declared = list(group) if id == INTEGRATION else jobs[id].needs
        # A plan that changes a file after another can't be delivered without it, whatever it declares.
        earlier = [*declared, *(touched[path] for path in landing["files"] if path in touched)]
        reach[group[id]].update(group[other] for other in earlier if other in group)
        touched |= dict.fromkeys(landing["files"], id)
    for middle in reach:
        for reached in reach.values():
            if middle in reached:
                reached |= reach[middle]
    name = {one: "+".join(sorted(other for other in reach[one] if one in reach[other])) for one in reach}
    needs = {name[one]: sorted({name[other] for other in reach[one]} - {name[one]}) for one in sorted(reach)}

    def build(wanted: str) -> Changeset:
        plans = sorted(id for id in group if name[group[id]] == wanted)
        members = (job for job in jobs.values() if name.get(job.group) == wanted)
        missing = [job.id for job in members if not _has_passed(job)]
        return Changeset(wanted, plans, missing, needs[wanted], all(_has_passed(jobs[id]) for id in plans))

    return [build(one) for one in TopologicalSorter(needs).static_order()]


def edition(run: Run, plan: str) -> str:
    """Changes when more of the plan's work lands, but not when the branch is built again."""
    return str(len(run.landings_of(plan)))


def decision(run: Run, plan: str) -> str:
    """What the user decided about the plan's work as it now is, if anything."""
    choice, _, seen = run.decisions.get(plan, ("", "", ""))
    return choice if seen == edition(run, plan) else ""


def fates(run: Run, sets: list[Changeset]) -> dict[str, str]:
    """What finalising would do with each: approve, skip, a rejection, deferred or orphaned."""
    fate: dict[str, str] = {}
    for one in sets:
        choices = {decision(run, plan) for plan in one.plans} if one.offered else set()
        rejection = next((word for word in REJECTIONS if word in choices), "skip")
        choice = "approve" if choices == {"approve"} else rejection
        below = {fate[name] for name in one.needs}
        if choice not in LEFT_OUT and below.intersection(LEFT_OUT):
            choice = "orphaned"
        fate[one.name] = "deferred" if choice == "approve" and below - {"approve"} else choice
    return fate


def _has_passed(job: Job) -> bool:
    """The repairs of a review that still finds gaps have each passed the checkpoint."""
    return job.state == "landed" or (job.id == INTEGRATION and job.state == "failed")
