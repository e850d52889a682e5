"""Acting on a review: the branch is built again from the approved plans alone, checked, and delivered."""

from contextlib import suppress

from seawall.engine import drafts, memory, questions
from seawall.engine.answers import back_to_planner, reject, requeue
from seawall.engine.branch import adopt, bring_in, publish, set_work_aside
from seawall.engine.changesets import LEFT_OUT, REJECTIONS, changesets, decision, edition, fates
from seawall.engine.checkpoint import Checkpoint
from seawall.engine.delivery import Moved, deliver, is_under_review
from seawall.engine.separating import separate
from seawall.engine.site import Site
from seawall.engine.state import INCOMING, Job, Run

_INSEPARABLE = (
    "The changesets can't be taken apart like that: they conflict with each other or with your new commits. "
    "Decide the same for those that change the same files."
)


def offer(site: Site) -> None:
    """Ask for a review if work is held for one, and take the question back if none is."""
    ledger, run = site.ledger, site.run
    held = is_under_review(site) and run.released != run.tip
    sets = [one for one in changesets(run, ledger.jobs) if one.offered] if held else []
    editions = {plan: edition(run, plan) for one in sets for plan in one.plans}
    question = questions.review((one.name for one in sets), editions)
    waiting = {landing["plan"] for landing in run.undelivered}
    run.decisions = {plan: said for plan, said in run.decisions.items() if plan in waiting}
    for asked in ledger.open_questions():
        if asked.kind == "review" and (asked.text, asked.data) != (question.text, question.data):
            ledger.store.settle(asked)
    if sets:
        ledger.ask(None, question)


async def finalise(site: Site, checkpoint: Checkpoint) -> str:
    """Why it could not be done, or nothing. If it could not, the decisions stand and can be revised."""
    run, ledger = site.run, site.ledger
    sets = changesets(run, ledger.jobs)
    by_name = fates(run, sets)
    fate = {id: by_name[one.name] for one in sets for id in one.plans} | {INCOMING: "approve"}
    # Work with no fate is that of a plan which the user has deleted.
    staying = [one for one in run.undelivered if fate.get(one["plan"], "drop") not in LEFT_OUT]
    approved = [one for one in staying if fate[one["plan"]] == "approve"]
    whole = len(approved) == len(run.undelivered)
    onto = run.start if whole else site.project.git.resolve("HEAD")
    kept = [one for one in staying if one not in approved]
    parts = (approved, kept) if whole else separate(site, onto, approved, kept)
    if not parts and not site.project.git.contains(run.tip, onto) and bring_in(site, onto):
        return ""  # the queue settles the conflict with the user's commits, and then this is tried again
    first, rest = parts or ([], [])
    candidate = first[-1]["after"] if first else onto

    refusal = "" if parts else _INSEPARABLE
    if first:
        run.baselines += [] if onto in run.baselines else [onto]
        verdict = await checkpoint.verdict(candidate)
        if verdict.held or not verdict.may_land:
            why = verdict.why or "A test waits for a later plan."
            refusal = f"The approved changesets do not pass on their own, so none was delivered. {why}"
    with ledger.store.transaction():
        run.finalising = False
        if not refusal:
            said = {id: _said(run, id) for id in fate if id != INCOMING}
            if not whole:
                adopt(site, onto, [*first, *rest], candidate)
            run.green = run.released = candidate
            for id, (choice, note) in said.items():
                _carry_out(site, ledger.jobs[id], fate[id], choice, note)
        ledger.save(*ledger.jobs.values())
    publish(site)
    if not refusal:
        with suppress(Moved):  # the queue takes in the user's commits, and the run's end delivers
            await deliver(site)
    return refusal


def _said(run: Run, plan: str) -> tuple[str, str]:
    choice = decision(run, plan)
    return choice, run.decisions[plan][1] if choice else ""


def _carry_out(site: Site, job: Job, fate: str, choice: str, note: str) -> None:
    ledger, run = site.ledger, site.run
    if fate not in ("approve", "deferred"):
        run.decisions.pop(job.id, None)
    # The note counts even if the plan has since been edited, or goes with another.
    if choice in REJECTIONS:
        reject(site, job, "reviewed", note or ("see the edited plan." if choice == "edit" else ""))
    elif note and fate == "approve":
        memory.remember(ledger, "reviewed", site.plan(job), note)

    if fate in LEFT_OUT:
        _leave_out(site, job, fate)
    elif fate in REJECTIONS and choice in REJECTIONS:  # the rest of its changeset stays as it is
        _send_back(site, job, choice)


def _send_back(site: Site, job: Job, choice: str) -> None:
    ledger, job.rejected = site.ledger, True
    if not job.is_plan:
        job.failure, job.spent = job.feedback, {}
        ledger.send(job, "recovering", job.feedback)
    else:
        job.whole, job.resume = False, "running"
        if choice == "edit":
            ledger.ask(job, questions.rejected(f"Edit {site.plan(job).path}, then run again."))
        elif site.run.stop_after_review:
            ledger.ask(job, questions.rejected(job.feedback))
        else:
            requeue(site, job, job.feedback)


def _leave_out(site: Site, job: Job, fate: str) -> None:
    ledger, job.rejected = site.ledger, False
    if fate == "replan" and job.is_plan:
        drafts.begin_replacement(site.project, ledger.store, site.run, job, "")
        return back_to_planner(site, job)
    set_work_aside(site, job)
    ledger.withdraw(job)
    if not job.is_plan:
        site.run.reviewed = True
        ledger.move(job, "failed", "its repair was left out")
    elif fate == "drop":
        ledger.move(job, "failed", "you dropped it; delete its PLAN file, or --retry does it again")
    else:
        ledger.send(job, "running", "it was built on work that you left out")
