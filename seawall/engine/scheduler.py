"""What may start now. Pure: state goes in, ids come out.

A plan *needs* some plans, and is blocked if one of them fails. It *goes after* others, and stops waiting for
those once they have landed, failed or come to need a person. Two plans that share a file never hold a slot
together. An eager run has no wave barrier, and starts a plan on work that is written but still being checked.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from seawall.engine.state import Job, State
from seawall.plans.model import Phase, Plan

Jobs = Mapping[str, Job]
_NONE: frozenset[str] = frozenset()
_IN_SLOT = ("running", "recovering")
_BEING_CHECKED = ("validating", "landing")


@dataclass
class Scheduler:
    phase: Phase
    eager: bool = False
    tie_break: Callable[[Plan], int] = lambda plan: 0
    left_out: Collection[str] = ()  # plans that this run was told not to do
    _order: list[str] = field(init=False)
    _rank: dict[str, tuple[int, int, int, str]] = field(init=False)

    def __post_init__(self) -> None:
        plans = self.phase.plans
        self._order = list(TopologicalSorter({id: self._earlier(id) for id in plans}).static_order())
        chain = dict.fromkeys(plans, 1)
        for id in reversed(self._order):
            for need in self.phase.needs.get(id, _NONE):
                chain[need] = max(chain[need], chain[id] + 1)
        self._rank = {id: (plan.priority, -chain[id], self.tie_break(plan), id) for id, plan in plans.items()}

    def in_order(self, jobs: Jobs) -> list[Job]:
        chosen = (job for job in jobs.values() if job.id not in self.left_out)
        return sorted(chosen, key=lambda job: (job.is_plan, self._rank.get(job.id, (0, 0, 0, job.id))))

    def blocks(self, jobs: Jobs, active: Collection[str]) -> dict[str, str]:
        """For each plan that must become blocked, the failed plan to blame; nothing, to unblock it."""
        causes = {job.id: job.id for job in jobs.values() if job.state == "failed"}
        changes = {}
        for job in (jobs[id] for id in self._order if id in jobs):
            if job.state in ("landed", "failed"):
                continue
            if cause := next((causes[id] for id in sorted(self._needs(job)) if id in causes), ""):
                causes[job.id] = cause
            if job.id not in active and job.state != "waiting" and bool(cause) != (job.state == "blocked"):
                changes[job.id] = cause
        return changes

    def starts(self, jobs: Jobs, active: Collection[str], executors: int, validators: int) -> list[Job]:
        """The jobs to take into their next step, most urgent first."""
        parked = self._parked(jobs)
        busy = [jobs[id] for id in active if jobs[id].is_plan]
        in_slot = {job.id for job in busy if job.state in _IN_SLOT}
        validators -= sum(job.state == "validating" for job in busy)
        chosen = []
        for job in self.in_order(jobs):
            step: State = job.resume if job.state == "pending" else job.state
            if job.id in active or job.state not in ("pending", "validating", *_IN_SLOT):
                continue
            if job.is_plan:
                if job.state == "pending" and not self._is_ready(job, jobs, parked):
                    continue
                if step == "validating" and (validators := validators - 1) < 0:
                    continue
                if step in _IN_SLOT:
                    if len(in_slot) >= executors or in_slot & self.phase.shares.get(job.id, _NONE):
                        continue
                    in_slot.add(job.id)
            chosen.append(job)
        return chosen

    def foundations(self, job: Job, jobs: Jobs) -> list[Job]:
        """The written, unlanded plans that an eager start builds on, earliest first."""
        wanted = self._needs(job) | self._goes_after(job) if self.eager else _NONE
        return [jobs[id] for id in self._order if id in wanted and id in jobs and self.is_written(jobs[id])]

    def is_written(self, job: Job) -> bool:
        return self.eager and job.state in _BEING_CHECKED and job.whole

    def can_wait_for(self, job: Job, owner: str, jobs: Jobs) -> bool:
        """False if the owner is itself waiting, however indirectly, for this plan."""
        seen, queue = {owner}, [owner]
        for id in queue:
            fresh = (self._earlier(id) | set(jobs[id].after if id in jobs else ())) - seen
            seen |= fresh
            queue.extend(fresh)
        return job.id not in seen

    def _earlier(self, id: str) -> frozenset[str]:
        return self.phase.waits_for.get(id, _NONE) | self.phase.needs.get(id, _NONE)

    def _needs(self, job: Job) -> frozenset[str]:
        return self.phase.needs.get(job.id, _NONE).union(job.stacked_on)

    def _goes_after(self, job: Job) -> frozenset[str]:
        earlier = self.phase.waits_for.get(job.id, _NONE)
        return (earlier & self.phase.shares.get(job.id, _NONE) if self.eager else earlier).union(job.after)

    def _is_ready(self, job: Job, jobs: Jobs, parked: Collection[str]) -> bool:
        def is_past(id: str) -> bool:
            return id not in jobs or jobs[id].state == "landed" or self.is_written(jobs[id])

        # A sharer that was passed over while it waited may be back, and ahead of this plan.
        sharers = (jobs[id] for id in self.phase.shares.get(job.id, _NONE) if id in jobs)
        held = not self.eager and any(other.state in _BEING_CHECKED for other in sharers)
        in_turn = all(is_past(id) or id in parked for id in self._goes_after(job))
        after_owners = all(id not in jobs or not self.is_written(jobs[id]) for id in job.after)
        return not held and in_turn and after_owners and all(map(is_past, self._needs(job)))

    def _parked(self, jobs: Jobs) -> set[str]:
        """Plans that can't go on in this run unless a person acts."""
        parked = set(self.left_out)
        for job in (jobs[id] for id in self._order if id in jobs):
            stopped = job.state in ("failed", "blocked") or (job.state == "waiting" and not job.until)
            if stopped or (job.state != "landed" and not parked.isdisjoint(self._needs(job))):
                parked.add(job.id)
        return parked
