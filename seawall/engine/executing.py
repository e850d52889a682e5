"""An executor at work, on a plan or on a debug plan."""

import asyncio
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from seawall.crew.assignment import Tool
from seawall.crew.results import CLAIM_FILES, FINISH_TASK
from seawall.crew.session import forget
from seawall.engine import briefs, memory, questions
from seawall.engine.agents import Agent, why_no_result
from seawall.engine.finishing import Finisher
from seawall.engine.questions import Pause
from seawall.engine.screening import Screen
from seawall.engine.site import Site
from seawall.engine.state import STEPS, Job, Work
from seawall.guard.decide import claim
from seawall.plans.model import Plan
from seawall.plans.paths import scope_regex

_NOTHING = re.compile(r"\W*(none|n/a|no deviations)?\W*", re.IGNORECASE)  # what models put in an empty list
_GO_ON = (
    "You were interrupted, and can now go on. Your files are as you left them, and a tool call with no "
    "result may not have run. Tasks finished so far: {}."
)


@dataclass
class Attempt:
    failure: str = ""  # why it is not done; nothing if it is
    blocked: bool = False  # by its own account, or for want of another plan's file
    resumed: bool = False
    owners: list[str] = field(default_factory=list)  # of files that it was refused


async def attempt(site: Site, job: Job, plan: Plan, work: Work, model: str = "") -> Attempt:
    resumed = bool(work.session)
    if not resumed:
        work.session, work.tries = str(uuid.uuid4()), {}
        job.attempts += work is job.work
    site.ledger.save(job)  # the claim is stored before any agent exists

    holder = site.holder(job) + ("" if work is job.work else f"-repair-{len(job.repairs)}")
    async with site.desk(work.head, holder) as desk:
        if desk.problem and work.head == work.base and not site.pool.unfinished(holder):
            raise Pause(questions.cannot_run("The set-up command", desk.problem))
        agent = Agent(site, job, "executor", desk.shell, plan.files, plan.deletes, model, work.session)
        policy = agent.policy
        policy.owners = lambda: _owners(site, job)
        policy.can_wait_for = lambda owner: site.scheduler.can_wait_for(job, owner, site.ledger.jobs)
        finisher = Finisher(job, Screen(site, desk, policy, plan, work, holder, work is not job.work))

        async def claim_files(call: dict[str, Any]) -> tuple[bool, str]:
            reply = claim(policy, call["paths"], call["reason"])
            job.grants |= policy.grants
            site.ledger.save(job)
            return True, reply

        remembered = memory.recall(site.ledger.store, plan.files, but=job.feedback)
        ending = await agent.call(
            await asyncio.to_thread(briefs.for_executor, site, desk, job, plan, work, remembered),
            tools=[
                Tool("finish_task", "Check a task's work and commit it.", FINISH_TASK, finisher.finish_task),
                Tool("claim_files", "Ask to write files outside the plan.", CLAIM_FILES, claim_files),
            ],
            gate=finisher.gate,
            halt=finisher.given_up,
            resume=_GO_ON.format(", ".join(work.finished) or "none") if resumed else "",
        )

    forget(work.session)
    work.session = ""
    job.grants |= policy.grants
    done = ending.result is not None and ending.result["status"] == "done"
    if ending.result and done:
        work.report = _merged(work.report, ending.result)
    if asks := {path: why for path, why in policy.asks.items() if path not in job.refused}:
        raise Pause(questions.grant(asks))
    if done:
        return Attempt()
    owners = sorted(filter(policy.can_wait_for, set(policy.wanted.values())))
    if policy.wanted and not owners and work is job.work:
        # Since it was refused, the owner has come to wait for this plan, so from now on the file is granted.
        job.feedback = f"You may now write {', '.join(map(policy.shown, policy.wanted))}. Finish the plan."
        return await attempt(site, job, plan, work, model)
    if ending.result is None:
        failure = f"{why_no_result('executor', ending)}\n{finisher.last_refusal}".strip()
        return Attempt(failure, bool(owners), resumed, owners)
    why = ending.result.get("reason") or ending.result.get("summary") or "It gave no reason."
    return Attempt(f"The executor can't go on: {why}", True, owners=owners)


def _owners(site: Site, job: Job) -> Mapping[str, str]:
    return {
        other.id: scope_regex(site.project.prefix + file for file in site.plan(other).files)
        for other in site.ledger.plans
        if other is not job and other.id not in job.stacked_on
        if other.state in STEPS or (other.state == "pending" and other.after)
    }


def _merged(earlier: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    """A later attempt adds to the account, since it saw only part of the work."""
    lists = ("decisions", "deviations")
    said = {key: [one for one in result.get(key, ()) if not _NOTHING.fullmatch(one)] for key in lists}
    both = {key: list(dict.fromkeys([*earlier.get(key, ()), *said[key]])) for key in lists}
    return {"summary": earlier.get("summary") or result.get("summary", ""), **both}
