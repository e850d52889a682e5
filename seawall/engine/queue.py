"""The landing queue.

Every plan that is written joins the next batch, even while its validator is still reading, so that the two
kinds of check overlap. The batch is merged onto the tip and the checkpoint runs once, on that candidate. The
tip advances only to a candidate that was tested, and only when all its plans have passed validation. A red
batch is halved until one plan is to blame; that plan leaves the queue, and the others go on.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from seawall.engine.ledger import Ledger
from seawall.engine.state import Job, Question


@dataclass(frozen=True)
class Verdict:
    failure: str = ""  # the real output, if the candidate is red
    failing: Sequence[str] = ()
    question: Question | None = None  # the checks could not tell
    held: bool = False  # it has failures that a later plan is to fix: it may land, but not be delivered
    standings: dict[str, str] = field(default_factory=dict)  # each check, in words
    checks: list[dict[str, Any]] = field(default_factory=list)  # as detected, for the run to keep
    worked: Sequence[str] = ()

    @property
    def why(self) -> str:
        return self.question.text if self.question else self.failure

    @property
    def may_land(self) -> bool:
        return not self.failure and self.question is None


class Track(Protocol):
    """The queue's effects."""

    async def merge(self, onto: str, job: Job) -> str:
        """The merge commit, or nothing if there is a conflict."""

    async def check(self, candidate: str, batch: Sequence[Job]) -> Verdict: ...

    def advance(self, merges: Sequence[tuple[Job, str]], verdict: Verdict) -> None: ...

    def turn_back(self, job: Job, verdict: Verdict | None) -> None:
        """Take the job out of the queue. No verdict means a conflict."""


class Queue:
    def __init__(self, ledger: Ledger, track: Track) -> None:
        self._ledger = ledger
        self._track = track
        self._last_idle: object = None

    def next_batch(self, jobs: Sequence[Job]) -> list[Job]:
        """The plans to try, or none if nothing has changed since a round that could decide nothing."""
        written = [
            job for job in jobs if job.state == "landing" or (job.state == "validating" and job.is_plan)
        ]
        batch = self._standing(sorted(written, key=lambda job: job.state != "landing"))
        return [] if self._situation(batch) == self._last_idle else batch

    async def land(self, batch: Sequence[Job]) -> None:
        situation = self._situation(batch)
        if not await self._try(batch):
            self._last_idle = situation

    async def _try(self, batch: Sequence[Job]) -> bool:
        """Whether any plan left the queue."""
        tip, heads = self._ledger.run.tip, {job.id: job.work.head for job in batch}

        def is_approved(job: Job) -> bool:
            return job.state == "landing" and job.work.head == heads[job.id]

        merges: list[tuple[Job, str]] = []
        for job in batch:
            if not self._stands(job, [one for one, _ in merges]):
                continue
            if merged := await self._track.merge(merges[-1][1] if merges else tip, job):
                merges.append((job, merged))
            elif not merges and is_approved(job):
                self._track.turn_back(job, None)
                return True
        if not merges:
            return False

        members, clock = [job for job, _ in merges], asyncio.get_running_loop().time
        began = clock()
        verdict = await self._track.check(merges[-1][1], members)
        if not verdict.may_land and len(members) > 1:
            return await self._try(members[: len(members) // 2]) or await self._try_approved(batch)
        if any(map(is_approved, members)):
            # Waiting for a validator is worth as long as testing again without its plan would take.
            await self._ledger.until(
                lambda: all(job.state != "validating" for job in members), clock() - began
            )
        if not all(map(is_approved, members)):
            return await self._try_approved(batch)
        if verdict.may_land:
            self._track.advance(merges, verdict)
        else:
            self._track.turn_back(members[0], verdict)
        return True

    async def _try_approved(self, batch: Sequence[Job]) -> bool:
        approved = self._standing([job for job in batch if job.state == "landing"])
        return 0 < len(approved) < len(batch) and await self._try(approved)

    def _standing(self, jobs: Sequence[Job]) -> list[Job]:
        """The jobs, each after the plans that its work contains, and none whose foundations are missing."""
        batch: list[Job] = []
        rest = list(jobs)
        while job := next((job for job in rest if self._stands(job, batch)), None):
            batch.append(job)
            rest.remove(job)
        return batch

    def _stands(self, job: Job, ahead: Sequence[Job]) -> bool:
        jobs, ids = self._ledger.jobs, {one.id for one in ahead}
        return all(id in ids or id not in jobs or jobs[id].state == "landed" for id in job.stacked_on)

    def _situation(self, batch: Sequence[Job]) -> object:
        return self._ledger.run.tip, [(job.id, job.state, job.work.head, job.requeues) for job in batch]
