"""What the landing queue does to git and to the ledger."""

import asyncio
import time
from collections.abc import Sequence

from seawall.engine import memory
from seawall.engine.branch import WHOLE, new_landing, publish
from seawall.engine.checkpoint import Checkpoint
from seawall.engine.queue import Verdict
from seawall.engine.site import Site
from seawall.engine.state import INCOMING, Job


class Landing:
    def __init__(self, site: Site, checkpoint: Checkpoint) -> None:
        self._site = site
        self._checkpoint = checkpoint
        self._merges: dict[tuple[str, str], str] = {}

    async def merge(self, onto: str, job: Job) -> str:
        pair = (onto, job.work.head)
        if pair not in self._merges:
            label = job.id if job.is_plan else self._site.run.number
            trailer = f"\n\n{WHOLE}: {job.id}" if job.is_plan and job.whole else ""
            message = f"merge({label}): {job.title[:100]}{trailer}"
            self._merges[pair] = await asyncio.to_thread(self._site.history.join, *pair, message, True)
        return self._merges[pair]

    async def check(self, candidate: str, batch: Sequence[Job]) -> Verdict:
        return await self._checkpoint.verdict(candidate, [job.id for job in batch])

    def advance(self, merges: Sequence[tuple[Job, str]], verdict: Verdict) -> None:
        site, run = self._site, self._site.run
        site.project.git("update-ref", run.ref("tip"), merges[-1][1])
        with site.ledger.store.transaction():
            for job, merged in merges:
                work = job.work
                run.landings.append(new_landing(site, job.id, run.tip, merged, work))
                if job.id == INCOMING and run.released == run.tip and not verdict.held:
                    run.released = merged
                run.tip = work.base = work.head = merged
                work.commits = []
                self._arrive(job)
            if not verdict.held:
                # The plan whose failures were ruled expected may still be on its way.
                to_come = {name for job in site.ledger.jobs.values() if job.failure for name in job.failing}
                run.expected = {name: fixer for name, fixer in run.expected.items() if name in to_come}
                run.green = run.tip
            run.standings, run.checks = verdict.standings, verdict.checks
            run.worked = sorted({*run.worked, *verdict.worked})
            site.ledger.save()
        publish(site)

    def turn_back(self, job: Job, verdict: Verdict | None) -> None:
        ledger = self._site.ledger
        if verdict and verdict.question:
            return ledger.ask(job, verdict.question)
        job.failure, job.failing = (verdict.failure, list(verdict.failing)) if verdict else ("", [])
        if verdict and job.repairs and not job.repairs[-1]["result"]:
            job.repairs[-1]["result"] = verdict.failure
        with ledger.store.transaction():
            if verdict and not job.repairs:
                memory.remember(ledger, "failed", self._site.plan(job), verdict.failure)
            ledger.move(job, "recovering", job.failure or "it conflicts with work that has landed")

    def _arrive(self, job: Job) -> None:
        ledger, run = self._site.ledger, self._site.run
        if not self._site.has_more_to_write(job):
            run.expected = {name: fixer for name, fixer in run.expected.items() if fixer != job.id}
        job.stacked_on, job.failure, job.delivered, job.ended = [], "", False, time.time()
        job.rejected = False
        if job.id != INCOMING:
            run.reviewed = run.verified = False
        if job.repairs and not job.repairs[-1]["result"]:
            job.repairs[-1]["result"] = "The checkpoint passed."
            memory.remember(ledger, "fixed", self._site.plan(job), job.repairs[-1]["diagnosis"])
        if job.is_plan and not job.whole:
            return ledger.send(job, "running", "its tasks so far have landed")
        if job.is_plan:
            memory.remember_cost(ledger, self._site.plan(job))
        ledger.move(job, "landed")
