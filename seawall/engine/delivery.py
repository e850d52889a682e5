"""Delivery: the user's branch is fast-forwarded to a green commit, or nothing of theirs is touched."""

import asyncio

from seawall.engine.branch import bring_in, current_branch
from seawall.engine.changesets import REJECTIONS, decision
from seawall.engine.site import Site
from seawall.engine.state import INCOMING
from seawall.workspace.checkout import checked_out_at, locked, under_way

MOST_MERGES = 5  # of a branch that keeps moving
_ONLY_FORWARD = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures")


class Moved(Exception):
    """The user's branch has new commits. They are in the queue, and delivery must wait for them."""


def is_under_review(site: Site) -> bool:
    """Also with review turned off, while the branch holds work that the user has rejected."""
    rejected = any(decision(site.run, plan) in REJECTIONS for plan in site.run.decisions)
    rejected = rejected or any(job.rejected for job in site.ledger.jobs.values())
    return rejected or bool(site.run.flags.get("review", site.settings["review"]))


async def deliver_now(site: Site) -> str:
    """Deliver from inside a step, while the queue is running."""
    if is_under_review(site):
        return "It is held for your review." if site.run.undelivered else ""
    for _ in range(MOST_MERGES):
        try:
            return await deliver(site)
        except Moved:
            await site.ledger.until(
                lambda: site.ledger.jobs[INCOMING].state in ("landed", "failed", "waiting")
            )
    return "Your branch kept moving."


async def deliver(site: Site) -> str:
    """Why some landed work is not on the user's branch, or nothing."""
    async with site.delivering:
        run = site.run
        if not run.undelivered:
            return ""
        held = obstacle(site) or await _hand_over(site, run.released if is_under_review(site) else run.green)
        note_delivered(site)
        if run.undelivered and not held and run.expected:
            held = _awaited(site)
        return held


def _awaited(site: Site) -> str:
    fixers = sorted(set(site.run.expected.values()))
    gone = ", ".join(id for id in fixers if id not in site.phase.plans)
    advice = f" The plan file of {gone} is gone: put it back, or commit a fix on your branch." if gone else ""
    return f"It has tests that fail until {', '.join(fixers)} lands.{advice}"


def obstacle(site: Site) -> str:
    """Why the user's checkout is not the place that the run started from, if it is not."""
    git, run = site.project.git, site.run
    if busy := under_way(git):
        return busy
    if current_branch(git) != run.target:
        return left_branch(site)
    if not git.contains(git.resolve("HEAD"), run.start):
        return (
            f"Your branch no longer has {run.start[:10]}, which this work is built on. Run again to move it."
        )
    return ""


def left_branch(site: Site) -> str:
    git, run = site.project.git, site.run
    if run.target and not git.resolve(f"refs/heads/{run.target}"):
        return f"The run started from {run.target}, which is gone. Run again on the branch to deliver to."
    if folder := checked_out_at(git, run.target):
        return f"The run started from {run.target}, which is checked out in {folder}. Run it again there."
    back = f"git switch {run.target}" if run.target else f"git switch --detach {run.start[:10]}"
    return f"You have left the branch that the run started from. `{back}`, then run again."


def note_delivered(site: Site) -> None:
    run, git = site.run, site.project.git
    theirs = (run.target and git.resolve(f"refs/heads/{run.target}")) or git.resolve("HEAD")
    if not theirs or not run.undelivered:
        return
    missing = set(git("rev-list", run.tip, f"^{theirs}").split())
    if missing and _was_squashed(site, theirs):
        missing = set()
    arrived = [landing for landing in run.undelivered if landing["after"] not in missing]
    for landing in arrived:
        landing["delivered"] = True
    if arrived:
        run.start = git("merge-base", run.tip, theirs)
        run.baselines += [] if run.start in run.baselines else [run.start]
    waiting = {landing["plan"] for landing in run.undelivered}
    jobs = [job for job in site.ledger.jobs.values() if run.landings_of(job.id)]
    for job in jobs:
        job.delivered = job.id not in waiting
    site.ledger.save(*jobs)


def _was_squashed(site: Site, theirs: str) -> bool:
    """Whether one of the user's own commits holds all the waiting work, though not its history."""
    run, history = site.run, site.history
    before = run.undelivered[0]["before"]
    if theirs == run.start or not (work := history.changed(before, run.tip)):
        return False
    paths = (f":(literal){path}" for path in list(work)[:200])
    commits = site.project.git("rev-list", "--max-count=20", theirs, f"^{run.tip}", "--", *paths).split()
    return any(history.apply(commit, before, run.tip) == history.tree(commit) for commit in commits)


def fast_forward(site: Site, commit: str) -> str:
    """Why git would not do it, or nothing."""
    git = site.project.git
    if refusal := locked(git) or _brings_back(site, commit):
        return refusal
    # The user's own options for merging could turn this into something else. `-c` can't name every branch.
    plain = f"--config-env=branch.{current_branch(git) or 'HEAD'}.mergeOptions=NOTHING"
    done = git.run(plain, "merge", *_ONLY_FORWARD, "--strategy=ort", "--quiet", commit, env={"NOTHING": ""})
    if not done.returncode:
        return ""
    said = done.stderr.decode(errors="replace").partition("\nPlease ")[0].removeprefix("error: ").strip()
    return f"Git would not update your checkout:\n{said}\nClear that, then run again."


def _brings_back(site: Site, commit: str) -> str:
    """Git does not count a deleted file as a change to protect."""
    deleted = set(site.project.git.paths("ls-files", "--deleted"))
    changed = site.history.changed("HEAD", commit) if deleted else {}
    if back := [path for path, status in changed.items() if status != "D" and path in deleted]:
        return f"You have deleted {', '.join(back[:5])}, which this work changes. Restore it, then run again."
    return ""


async def _hand_over(site: Site, commit: str) -> str:
    git, run = site.project.git, site.run
    head = git.resolve("HEAD")
    if not commit or git.contains(head, commit):
        return ""
    if not git.contains(commit, head):
        if git.contains(run.tip, head):
            return ""  # already merged, but beyond what may be delivered
        if bring_in(site, head):
            raise Moved
        return "Your new commits and this work do not pass together."
    if not (refusal := await asyncio.to_thread(fast_forward, site, commit)):
        site.ledger.log("", f"Delivered to {run.target or 'your detached HEAD'}.")
    return refusal
