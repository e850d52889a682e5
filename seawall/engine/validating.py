"""The validator's verdict on a plan."""

import asyncio
from collections.abc import Callable
from typing import Any

from seawall.engine import briefs, memory, questions
from seawall.engine.agents import Agent, why_no_result
from seawall.engine.questions import Pause
from seawall.engine.site import Desk, Site
from seawall.engine.state import Job

_TRIES = 3


async def validate(site: Site, job: Job) -> str:
    """The validator's objections, or nothing if the work passes."""
    spans = site.ledger.spans
    executors = [span.name for span in spans if span.plan == job.id and span.role == "executor"]
    verdict = await verdict_on(site, job, lambda desk: briefs.for_validator(site, desk, job, executors))
    if verdict["verdict"] == "pass":
        if job.history and job.work.commits:
            memory.remember(site.ledger, "fixed", site.plan(job), job.work.commits[-1]["subject"])
        return ""
    # A disputed command stands unless the validator passes the work.
    for task in job.work.disputes:
        job.work.finished.pop(task, None)
    job.work.disputes.clear()
    job.work.remarks.clear()
    return f"The validator failed the work: {' '.join(reasons(verdict))}"


async def verdict_on(site: Site, job: Job, brief: Callable[[Desk], str], model: str = "") -> dict[str, Any]:
    async with site.desk(job.work.head, install=False) as desk:
        text = await asyncio.to_thread(brief, desk)
        while True:
            agent = Agent(site, job, "validator", desk.shell, site.plan(job).files, model=model)
            ending = await agent.call(text)
            if ending.result:
                job.verdict = ending.result
                job.spent.pop("validators", None)
                return ending.result
            why = why_no_result("validator", ending)
            if job.spend("validators") >= _TRIES:
                raise Pause(questions.no_verdict(job, why))
            site.ledger.log(job.id, why)
            if job is site.ledger.jobs.get(job.id):  # an early review is no job yet
                site.ledger.save(job)


def reasons(verdict: dict[str, Any]) -> list[str]:
    return list(verdict.get("reasons") or ["It gave no reason."])
