"""The branch `seawall/<phase>`: publishing the tip, taking in the user's commits, and building it anew."""

from collections.abc import Sequence
from typing import Any

from seawall.engine.site import Site
from seawall.engine.state import INCOMING, Job, Work
from seawall.workspace.git import Git

Landing = dict[str, Any]
WHOLE = "Seawall-Plan"  # the trailer of a merge that completes a plan


def current_branch(git: Git) -> str:
    """Nothing for a detached HEAD."""
    return git.maybe("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")


def new_landing(site: Site, job: str, before: str, after: str, work: Work) -> Landing:
    where = {"plan": job, "before": before, "after": after, "head": work.head}
    return where | {"commits": work.commits, "files": site.history.changed(before, after), "delivered": False}


def publish(site: Site) -> None:
    """Move the branch to the tip, unless someone has committed to it or has it checked out."""
    git, run = site.project.git, site.run
    where = git("for-each-ref", "--format=%(objectname) %(worktreepath)", f"refs/heads/{run.branch}")
    found, _, checked_out = where.partition(" ")
    if found != run.tip:
        if checked_out or (found not in ("", run.published) and not git.contains(run.tip, found)):
            return
        git("update-ref", f"refs/heads/{run.branch}", run.tip, found)
    run.published = run.tip
    site.ledger.store.save_run(run)


def bring_in(site: Site, commit: str, from_user: bool = True) -> bool:
    """Queue commits that were made outside the run. False if the same ones have already been tried."""
    ledger, run = site.ledger, site.run
    earlier = ledger.jobs.get(INCOMING)
    if earlier and earlier.state not in ("landed", "failed", "waiting"):
        return True
    if earlier and earlier.fingerprint == commit and earlier.state != "landed":
        return False
    if earlier:
        ledger.withdraw(earlier)
    if from_user:
        run.start = commit
        run.baselines.append(commit)
    work = Work(site.project.git("merge-base", run.tip, commit), commit)
    ledger.send(
        Job(INCOMING, "Take in commits made during the run", fingerprint=commit, work=work), "landing"
    )
    return True


def replay(site: Site, onto: str, landings: Sequence[Landing]) -> list[Landing] | None:
    """The landings made again on another commit, or None if one conflicts. Nothing is moved."""
    history, made = site.history, []
    for landing in landings:
        if landing["before"] != onto:
            if landing["plan"] == INCOMING and site.project.git.contains(onto, landing["head"]):
                continue
            copy = _copy(site, onto, Work(landing["before"], landing["after"], commits=landing["commits"]))
            if copy is None:
                return None
            after = history.join(onto, copy.head, history.message(landing["after"]), True)
            landing = landing | {"before": onto, "after": after, "head": copy.head, "commits": copy.commits}
        made.append(landing)
        onto = landing["after"]
    return made


def adopt(site: Site, onto: str, landings: Sequence[Landing], green: str) -> None:
    """Make replayed landings the branch, and move unlanded work off the commits that they replace."""
    run, git = site.run, site.project.git
    tip = landings[-1]["after"] if landings else onto
    if not git.contains(tip, run.tip):
        if run.undelivered:
            git("update-ref", f"refs/seawall/saved/{run.name}/branch/{run.tip[:8]}", run.tip)
        for job in site.ledger.jobs.values():
            _move_work(site, job, tip)
    git("update-ref", run.ref("tip"), tip)
    run.landings = [*(landing for landing in run.landings if landing["delivered"]), *landings]
    run.start, run.tip, run.green, run.baselines = onto, tip, green, [onto]
    run.released = ""  # what was approved may be just what the user has since thrown away


def save_commits(site: Site, job: Job, work: Work) -> None:
    """Give a ref of their own to commits that the job is about to leave behind."""
    if work.head != work.base:
        site.project.git("update-ref", f"refs/seawall/saved/{site.holder(job)}/{work.head[:8]}", work.head)


def set_work_aside(site: Site, job: Job) -> None:
    """Start the plan from nothing. Its commits stay under a ref."""
    save_commits(site, job, job.work)
    site.pool.note_unfinished(site.holder(job), "")
    job.work, job.repair, job.diagnosis = Work(), Work(), {}
    job.stacked_on, job.failure, job.whole, job.resume = [], "", False, "running"


def _move_work(site: Site, job: Job, tip: str) -> None:
    work = job.work
    job.diagnosis, job.repair = {}, Work()
    # The final review's work is the whole phase, and none of it is its own to take along.
    if job.state == "landed" or work.head == work.base or site.project.git.contains(site.run.tip, work.head):
        work.base = work.head = tip
    elif not job.stacked_on and (copy := _copy(site, tip, work)):
        work.base, work.head, work.commits = tip, copy.head, copy.commits
        site.keep(job, copy.head)
    else:
        set_work_aside(site, job)
        if job.state not in ("failed", "waiting"):
            job.state = "pending"


def _copy(site: Site, onto: str, work: Work) -> Work | None:
    """The work's commits on another base: one by one where that gives the same tree, else as one."""
    history = site.history
    if not (wanted := history.apply(onto, work.base, work.head)):
        return None
    copy, tree = Work(onto, onto), history.tree(onto)
    for commit in work.commits:
        if not (tree := history.apply(copy.head, f"{commit['sha']}^", commit["sha"])):
            break
        copy.head = history.commit(tree, [copy.head], history.message(commit["sha"]))
        copy.commits.append(commit | {"sha": copy.head})
    if tree == wanted:
        return copy
    subject = work.commits[0]["subject"] if work.commits else history.message(work.head).partition("\n")[0]
    sha = history.commit(wanted, [onto], subject)
    return Work(onto, sha, commits=[{"sha": sha, "subject": subject, "task": None}])
