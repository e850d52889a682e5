"""Held work, grouped for review. Pure: `finalising` acts on it."""

from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter

from seawall.engine.state import INCOMING, Job, Run

REJECTIONS = {"redo": "do it again, with your notes", "edit": "you edit the plan", "drop": "leave it out"}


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
    group = {landing["plan"]: _group(jobs[landing["plan"]]) for landing in held}
    reach: dict[str, set[str]] = {name: {name} for name in group.values()}
    touched: dict[str, str] = {}
    for landing in held:
        # A plan that changes a file after another can't be delivered without it, whatever it declares.
        earlier = [
            *jobs[landing["plan"]].needs,
            *(touched[path] for path in landing["files"] if path in touched),
        ]
        reach[group[landing["plan"]]].update(group[id] for id in earlier if id in group)
        touched |= dict.fromkeys(landing["files"], landing["plan"])
    for middle in reach:
        for reached in reach.values():
            if middle in reached:
                reached |= reach[middle]
    name = {one: "+".join(sorted(other for other in reach[one] if one in reach[other])) for one in reach}
    needs = {name[one]: sorted({name[other] for other in reach[one]} - {name[one]}) for one in reach}

    def build(wanted: str) -> Changeset:
        plans = [id for id in group if name[group[id]] == wanted]
        members = (job for job in jobs.values() if name.get(_group(job)) == wanted)
        missing = [job.id for job in members if job.state != "landed"]
        return Changeset(wanted, plans, missing, needs[wanted], not set(plans).intersection(missing))

    return [build(one) for one in TopologicalSorter(needs).static_order()]


def fates(run: Run, sets: list[Changeset]) -> dict[str, str]:
    """What finalising would do with each: approve, skip, a rejection, deferred or orphaned."""
    fate: dict[str, str] = {}
    for one in sets:
        choice = (
            (run.decisions.get(one.name) or run.decisions.get("*") or ["skip"])[0] if one.offered else "skip"
        )
        below = {fate[name] for name in one.needs}
        if choice != "drop" and below & {"drop", "orphaned"}:
            choice = "orphaned"
        fate[one.name] = "deferred" if choice == "approve" and below - {"approve"} else choice
    return fate


def _group(job: Job) -> str:
    return job.group or job.id
