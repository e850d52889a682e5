"""The life of a plan.

    pending -> running -> validating -> landing -> landed -> (delivered)
                 ^  |         |           |  ^
                 +--+-retry---+           v  |
                                        recovering

The scheduler says when each step may start, and the queue does the landing. A step ends in one stored
transition, so after a crash it simply starts again, and finds its finished tasks waiting.
"""

import asyncio
import time

from seawall.engine import memory, questions, tasks
from seawall.engine.agents import Rest
from seawall.engine.answers import pass_checkpoint
from seawall.engine.delivery import deliver_now
from seawall.engine.executing import attempt
from seawall.engine.integrating import review_phase
from seawall.engine.merging import resolve_conflict
from seawall.engine.questions import Pause
from seawall.engine.recovery import recover
from seawall.engine.site import Site
from seawall.engine.state import Job
from seawall.engine.validating import validate
from seawall.plans.model import Task
from seawall.text import count

_MOST_TURNS = 5  # times that a plan may give way to the owner of a file


async def step(site: Site, job: Job) -> None:
    try:
        if job.state == "running":
            await _run(site, job)
        elif job.state == "validating" and not job.is_plan:
            await review_phase(site, job)
        elif job.state == "validating":
            if objections := await validate(site, job):
                _retry(site, job, objections)
            else:
                site.ledger.move(job, "landing")
        elif job.failure:
            await recover(site, job)
        else:
            await resolve_conflict(site, job)
    except Pause as pause:
        site.ledger.ask(job, pause.question)
    except Rest as rest:
        job.until = rest.until
        site.ledger.move(job, "waiting", str(rest))


async def _run(site: Site, job: Job) -> None:
    plan, work, ledger = site.plan(job), job.work, site.ledger
    job.started = job.started or time.time()
    ahead = tasks.unfinished(plan, work)
    if not (job.feedback or work.session or work.head != work.base):
        if not ahead:
            job.whole, job.ended = True, time.time()
            return ledger.move(job, "landed")
        if ahead[0].is_checkpoint:
            return await _meet_person(site, job, ahead[0])
    if not work.session and not await _take_footing(site, job):
        return ledger.send(job, "running", f"it goes after {', '.join(job.after)}")

    result = await attempt(site, job, plan, work)
    if not result.failure:
        job.feedback, job.whole = "", not tasks.unfinished(plan, work)
        ledger.move(job, "validating")
    elif result.blocked and result.owners and job.spend("turns") <= _MOST_TURNS:
        job.after = result.owners
        job.feedback = (
            f"You had to wait for {', '.join(job.after)}. Its files are free now: claim what you need."
        )
        ledger.send(job, "running", f"it goes after {', '.join(job.after)}, which owns a file that it needs")
    elif result.blocked:
        job.feedback = result.failure
        raise Pause(questions.stuck(result.failure))
    elif result.resumed:
        job.feedback = result.failure
        ledger.send(job, "running", "the interrupted conversation led nowhere, so a new one starts")
    else:
        _retry(site, job, result.failure)


def _retry(site: Site, job: Job, why: str) -> None:
    job.feedback = why
    job.history.append(why)
    with site.ledger.store.transaction():
        memory.remember(site.ledger, "failed", site.plan(job), why)
        if job.spend("retries") <= site.settings["retries"]:
            site.ledger.send(job, "running", f"another attempt. {why}")
        else:
            job.state = "running"  # which is where a retry by the user goes on from
            account = f"Not done after {count(job.attempts, 'attempt')}. {why}"
            site.ledger.ask(job, questions.failed(site.run, job, account), "failed")


async def _take_footing(site: Site, job: Job) -> bool:
    """Put the plan on the tip, and on the unlanded work that an eager start needs. False if that clashes."""
    work, history = job.work, site.history
    if work.head != work.base and not job.after:
        return True
    base, foundations = site.run.tip, site.scheduler.foundations(job, site.ledger.jobs)
    for id, head in [(one.id, one.work.head) for one in foundations]:
        base = await asyncio.to_thread(history.join, base, head, f"merge({job.id}): start from {id}")
        if not base:
            job.after = [one.id for one in foundations]
            return False
    message = f"merge({job.id}): catch up with {site.run.branch}"
    head = base if work.head == work.base else await asyncio.to_thread(history.join, work.head, base, message)
    if head:
        work.base, work.head = base, head
        job.stacked_on = sorted({*job.stacked_on, *(one.id for one in foundations)})
    job.after = []
    return True


async def _meet_person(site: Site, job: Job, task: Task) -> None:
    if unlanded := site.scheduler.foundations(job, site.ledger.jobs):
        job.after = [one.id for one in unlanded]  # a person can try only what has been delivered
        return site.ledger.send(job, "running", f"it goes after {', '.join(job.after)}")
    question = questions.checkpoint(task, "")
    automatic = site.run.flags.get("auto") or site.settings["auto"]
    if automatic and task.has_automatic_answer:
        pass_checkpoint(job, task, next(iter(question.options)), "taken automatically, with no person")
        return site.ledger.send(job, "running", f"task {task.number} was passed by --auto")
    if held := await deliver_now(site):
        where = f"The work so far is on {site.run.branch}. {held}"
    else:
        where = "The work so far is in your checkout." if site.run.landings else ""
    raise Pause(questions.checkpoint(task, where))
