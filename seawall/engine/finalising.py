"""Acting on a review: the branch is built again from the approved plans alone, checked, and released."""

from seawall.engine import memory, questions
from seawall.engine.answers import requeue
from seawall.engine.branch import adopt, publish, replay, set_work_aside
from seawall.engine.changesets import changesets, fates
from seawall.engine.checkpoint import Checkpoint
from seawall.engine.delivery import is_under_review
from seawall.engine.site import Site
from seawall.engine.state import INCOMING, Job


def offer(site: Site) -> None:
    """Ask for a review if work is held for one, and take the question back if none is."""
    ledger, run = site.ledger, site.run
    held = is_under_review(site) and run.released != run.tip
    names = [one.name for one in changesets(run, ledger.jobs) if one.offered] if held else []
    question = questions.review(names)
    for asked in ledger.open_questions():
        if asked.kind == "review" and asked.text != question.text:
            ledger.store.settle(asked)
    if names:
        ledger.ask(None, question)


async def finalise(site: Site, checkpoint: Checkpoint) -> str:
    """Why it could not be done, or nothing. If it could not, the decisions stand and can be revised."""
    run, ledger = site.run, site.ledger
    sets = changesets(run, ledger.jobs)
    by_name = fates(run, sets)
    fate = {id: by_name[one.name] for one in sets for id in one.plans} | {INCOMING: "approve"}
    notes = {id: run.decisions.get(one.name, ["", ""])[1] for one in sets for id in one.plans}
    approved = [one for one in run.undelivered if fate.get(one["plan"]) == "approve"]
    kept = [one for one in run.undelivered if fate.get(one["plan"]) not in ("approve", "drop", "orphaned")]
    whole = len(approved) == len(run.undelivered)
    onto = run.start if whole else site.project.git.resolve("HEAD")
    first = approved if whole else replay(site, onto, approved)
    candidate = first[-1]["after"] if first else onto
    rest = replay(site, candidate, kept)

    refusal = ""
    if first is None or rest is None:
        refusal = "The changesets can't be taken apart like that, as their changes conflict."
    elif first:
        run.baselines += [] if onto in run.baselines else [onto]
        verdict = await checkpoint.verdict(candidate)
        if verdict.held or not verdict.may_land:
            why = verdict.why or "A test waits for a later plan."
            refusal = f"The approved changesets do not pass on their own, so none was delivered. {why}"
    with ledger.store.transaction():
        run.finalising = False
        run.decisions.pop("*", None)
        if not refusal:
            if not whole:
                adopt(site, onto, [*(first or ()), *(rest or ())], candidate)
            run.green = run.released = candidate
            run.decisions = {
                name: run.decisions.get(name, ["approve", ""])
                for name in by_name
                if by_name[name] == "deferred"
            }
            for id, note in notes.items():
                _carry_out(site, ledger.jobs[id], fate[id], note)
        ledger.save(*ledger.jobs.values())
    publish(site)
    return refusal


def _carry_out(site: Site, job: Job, fate: str, note: str) -> None:
    ledger = site.ledger
    if note:
        memory.remember(ledger, "reviewed", site.plan(job), note)
    if fate in ("drop", "orphaned"):
        set_work_aside(site, job)
        if not job.is_plan:
            site.run.reviewed = True
            return ledger.move(job, "failed", "you dropped its repair")
        if fate == "drop":
            return ledger.move(job, "failed", "you dropped it; `seawall run --retry` does it again")
        ledger.send(job, "running", "it was built on work that you dropped")
    elif fate in ("redo", "edit"):
        job.feedback = f"The user reviewed this work and rejected it: {note or 'they gave no reason.'}"
        job.answers.append(job.feedback)
        job.history.append(job.feedback)
        job.whole, job.resume = False, "running"
        if not job.is_plan:
            job.failure, job.spent = job.feedback, {}
            ledger.send(job, "recovering", job.feedback)
        elif fate == "redo":
            requeue(site, job, job.feedback)
        else:
            ledger.ask(job, questions.stuck(f"Edit {site.plan(job).path}, then run again."))
