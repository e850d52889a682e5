"""The review of the phase as a whole: do its plans work together?"""

import asyncio
from contextlib import suppress
from typing import Any

from seawall.engine import briefs, memory
from seawall.engine.agents import Rest
from seawall.engine.questions import Pause
from seawall.engine.site import Site
from seawall.engine.state import INCOMING, INTEGRATION, Job, Work
from seawall.engine.validating import reasons, verdict_on

_TITLE = "Make the phase's plans work together"


def begin_review(site: Site) -> bool:
    """Put the review in line, if the phase has come to need one."""
    ledger, run = site.ledger, site.run
    job = ledger.jobs.get(INTEGRATION) or Job(INTEGRATION, _TITLE)
    complete = all(plan.state == "landed" for plan in ledger.plans)
    if not (_is_wanted(site) and complete and run.landings) or run.reviewed or job.state == "waiting":
        return False
    if job.state == "failed" and job.resume == "validating":
        return False  # the user chose to do without it
    ledger.withdraw(job)
    ledger.send(job, "validating")
    return True


async def review_phase(site: Site, job: Job) -> None:
    run, seen = site.run, len(site.run.landings)
    job.work = Work(run.origin, run.tip)  # only now, since a restart may have built the branch anew
    early = site.early_reviews.pop(await asyncio.to_thread(site.history.tree, job.work.head), None)
    job.verdict = (early and await early) or await _review(site, job)
    # A plan that was edited before a restart may have landed meanwhile.
    run.reviewed = all(landing["plan"] == INCOMING for landing in run.landings[seen:])
    run.gaps = [] if job.verdict["verdict"] == "pass" else reasons(job.verdict)
    if not run.gaps:
        return site.ledger.move(job, "landed", "the plans work together")
    listed = "\n".join(f"- {gap}" for gap in run.gaps)
    job.failure = f"The review of the whole phase found gaps:\n{listed}"
    if job.repairs:
        job.repairs[-1]["result"] = job.failure
    memory.remember(site.ledger, "failed", site.plan(job), job.failure)
    site.ledger.move(job, "recovering", job.failure)


async def review_early(site: Site) -> None:
    """An eager run starts the review once all is written. It counts only if that very tree then lands."""
    ledger = site.ledger

    def is_written() -> bool:
        return all(job.state == "landed" or site.scheduler.is_written(job) for job in ledger.plans)

    def has_room() -> bool:
        validating = sum(job.state == "validating" for job in ledger.plans)
        return bool(validating < site.settings["validator_concurrency"])

    if not (site.scheduler.eager and _is_wanted(site)) or INTEGRATION in ledger.jobs:
        return
    await ledger.until(lambda: is_written() and has_room())
    head = tip = site.run.tip
    for job in [job for job in ledger.plans if job.state != "landed"]:
        head = head and await asyncio.to_thread(site.history.join, head, job.work.head, _TITLE)
    if head in ("", tip):
        return

    async def review() -> dict[str, Any]:
        with suppress(Pause, Rest):  # the review proper will meet the same, and can wait for it
            return await _review(site, Job(INTEGRATION, _TITLE, work=Work(site.run.origin, head)))
        return {}

    tree = await asyncio.to_thread(site.history.tree, head)
    if INTEGRATION in ledger.jobs:
        return
    task = site.early_reviews[tree] = asyncio.create_task(review())
    try:
        await ledger.until(lambda: not is_written())
    finally:
        site.early_reviews.pop(tree, None)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


def _is_wanted(site: Site) -> bool:
    return bool(site.settings["integration_review"]) and site.phase.complexity != "simple"


async def _review(site: Site, job: Job) -> dict[str, Any]:
    model = site.settings["models.complex_review"] if site.phase.complexity == "complex" else ""
    return await verdict_on(site, job, lambda _: briefs.for_integration(site, job), model)
