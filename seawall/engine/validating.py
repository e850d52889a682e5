"""The validator's verdict on a plan, and on the phase as a whole."""

import asyncio
from collections.abc import Callable
from typing import Any

from seawall.engine import briefs, memory, questions
from seawall.engine.agents import Agent, why_no_result
from seawall.engine.questions import Pause
from seawall.engine.site import Desk, Site
from seawall.engine.state import INTEGRATION, Job, Work

_TRIES = 3


async def validate(site: Site, job: Job) -> str:
    """The validator's objections, or nothing if the work passes."""
    spans = site.ledger.spans
    executors = [span.name for span in spans if span.plan == job.id and span.role == "executor"]
    verdict = await _verdict(site, job, lambda desk: briefs.for_validator(site, desk, job, executors))
    if verdict["verdict"] == "pass":
        if job.history and job.work.commits:
            memory.remember(site.ledger, "fixed", site.plan(job), job.work.commits[-1]["subject"])
        return ""
    # A disputed command stands unless the validator passes the work.
    for task in job.work.disputes:
        job.work.finished.pop(task, None)
    job.work.disputes.clear()
    job.work.remarks.clear()
    return f"The validator failed the work: {' '.join(_reasons(verdict))}"


def begin_review(site: Site) -> bool:
    """Put the integration review in line, if the phase has come to need one."""
    ledger, run = site.ledger, site.run
    job = ledger.jobs.get(INTEGRATION) or Job(INTEGRATION, "Make the phase's plans work together")
    wanted = site.settings["integration_review"] and site.phase.complexity != "simple"
    complete = all(plan.state == "landed" for plan in ledger.plans)
    if not (wanted and complete and run.landings) or run.reviewed or job.state == "waiting":
        return False
    if job.state == "failed" and job.resume == "validating":
        return False  # the user chose to do without it
    ledger.withdraw(job)
    job.work = Work(run.origin, run.tip)
    ledger.send(job, "validating")
    return True


async def review_phase(site: Site, job: Job) -> None:
    model = site.settings["models.complex_review"] if site.phase.complexity == "complex" else ""
    verdict = await _verdict(site, job, lambda _: briefs.for_integration(site, job), model)
    site.run.reviewed = True
    site.run.gaps = [] if verdict["verdict"] == "pass" else _reasons(verdict)
    if not site.run.gaps:
        return site.ledger.move(job, "landed", "the plans work together")
    listed = "\n".join(f"- {gap}" for gap in site.run.gaps)
    job.failure = f"The review of the whole phase found gaps:\n{listed}"
    if job.repairs:
        job.repairs[-1]["result"] = job.failure
    memory.remember(site.ledger, "failed", site.plan(job), job.failure)
    site.ledger.move(job, "recovering", job.failure)


async def _verdict(site: Site, job: Job, brief: Callable[[Desk], str], model: str = "") -> dict[str, Any]:
    async with site.desk(job.work.head, install=False) as desk:
        text = await asyncio.to_thread(brief, desk)
        while True:
            ending = await Agent(site, job, "validator", desk.shell, site.plan(job).files, model=model).call(
                text
            )
            if ending.result:
                job.verdict = ending.result
                job.spent.pop("validators", None)
                return ending.result
            why = why_no_result("validator", ending)
            if job.spend("validators") >= _TRIES:
                raise Pause(questions.no_verdict(job, why))
            site.ledger.log(job.id, why)
            site.ledger.save(job)


def _reasons(verdict: dict[str, Any]) -> list[str]:
    return list(verdict.get("reasons") or ["It gave no reason."])
