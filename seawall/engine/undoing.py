"""Reverting a delivered plan, with its records. The branch stays green, or nothing happens."""

import asyncio
from collections.abc import Callable

from seawall.engine import memory
from seawall.engine.checkpoint import Checkpoint
from seawall.engine.delivery import fast_forward
from seawall.engine.live import sole_run
from seawall.engine.opening import open_site
from seawall.engine.order import Order
from seawall.engine.preflight import check_repository
from seawall.engine.questions import next_command
from seawall.engine.recording import commit_records, write_records
from seawall.engine.site import Site
from seawall.engine.state import Job
from seawall.engine.store import Store
from seawall.errors import UNFINISHED, SeawallError
from seawall.plans.model import Plan
from seawall.records.update import undo_records


def undo(order: Order, plan: Plan, say: Callable[[str], None]) -> None:
    check_repository(order.project.git)
    with sole_run(order.project, f"undoing {plan.id}"):
        Store(order.project.state, check=True)  # a damaged one is for `run` to set aside, as it can ask
        site = open_site(order)
        run, job = site.run, site.ledger.jobs.get(plan.id)
        job = _undoable(site, job, plan)
        head = site.project.git.resolve("HEAD")
        reverted = _revert(site, plan, head)
        if reverted == head and not site.project.git.contains(head, run.landings_of(plan.id)[0]["after"]):
            there = run.target or "a commit that has it"
            raise SeawallError(f"This branch does not have {plan.id}. Switch to {there} first.")
        say(f"Checking the project without {plan.id}.")
        failure = asyncio.run(_failure(site, plan, head, reverted)) if reverted != head else ""
        if failure := failure or fast_forward(site, reverted):
            raise SeawallError(f"{plan.id} was not undone. {failure}", UNFINISHED)
        records = undo_records(order.phase, plan)
        write_records(site, records, f"docs({plan.id}): undo the plan")
        commit_records(site)
        run.landings = [landing for landing in run.landings if landing["plan"] != plan.id]
        run.state, run.message, run.gaps = "unfinished", "", []
        site.pool.note_unfinished(f"{run.name}/{plan.id}", "")
        with site.ledger.store.transaction():
            site.ledger.withdraw(job)
            memory.remember(site.ledger, "reviewed", plan, "The user undid this plan after it was delivered.")
            fresh = Job(plan.id, plan.title, plan.wave, job.needs, len(plan.tasks))
            site.ledger.send(fresh, "running", "it was undone")


def _undoable(site: Site, job: Job | None, plan: Plan) -> Job:
    run = site.run
    if not run.tip:
        site.ledger.store.drop_run(run)
    if job is None or not any(landing["delivered"] for landing in run.landings_of(plan.id)):
        raise SeawallError(f"Seawall has delivered nothing of {plan.id} here, so there is nothing to undo.")
    if run.undelivered:
        raise SeawallError(
            f"Work of this phase waits on {run.branch}. First go on with `{next_command(run)}`."
        )
    begun = (one for one in site.phase.plans.values() if one.done or run.landings_of(one.id))
    if users := [one.id for one in begun if plan.id in one.depends_on]:
        raise SeawallError(f"{users[-1]} is built on {plan.id}. Undo that first.")
    return job


def _revert(site: Site, plan: Plan, head: str) -> str:
    history, undone = site.history, head
    for landing in reversed(site.run.landings_of(plan.id)):
        said = f"--grep=This reverts commit {landing['after']}"
        if site.project.git("log", "-1", "--format=%H", said, f"{landing['after']}..{head}"):
            continue  # the user has done it by hand
        if not (tree := history.apply(undone, landing["after"], landing["before"])):
            by_hand = f"git revert -m 1 {landing['after'][:10]}"
            raise SeawallError(
                f"Later commits changed the same lines as {plan.id}. Revert it by hand ({by_hand}), then "
                "run this again for its records.",
                UNFINISHED,
            )
        undone = history.scratch(tree, [head])
    if (tree := history.tree(undone)) == history.tree(head):
        return head
    return history.commit(tree, [head], f"revert({plan.id}): {plan.title[:100]}")


async def _failure(site: Site, plan: Plan, head: str, reverted: str) -> str:
    """The result must be no worse than the code before the plan, or else no worse than the code now."""
    run, failure = site.run, ""
    for baseline in (run.landings_of(plan.id)[0]["before"], head):
        run.baselines, run.checks, run.worked, run.expected = [baseline], [], [], {}
        checkpoint = Checkpoint(site)
        try:
            verdict = await checkpoint.verdict(reverted)
        finally:
            await checkpoint.close()
        if verdict.may_land:
            return ""
        failure = f"Without it: {verdict.why}"
    return failure
