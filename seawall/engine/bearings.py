"""Following what the user has done in git since the run last looked."""

import re

from seawall.engine.branch import (
    WHOLE,
    Landing,
    adopt,
    bring_in,
    current_branch,
    new_landing,
    replay,
    set_work_aside,
)
from seawall.engine.delivery import is_under_review, left_branch, note_delivered
from seawall.engine.separating import separate
from seawall.engine.site import Site
from seawall.engine.state import INCOMING, INTEGRATION, Job, Work
from seawall.errors import UNFINISHED, SeawallError
from seawall.workspace.checkout import checked_out_at


def follow_user(site: Site) -> None:
    """Leave the run built on the user's HEAD, or with their new commits in its queue."""
    run, git = site.run, site.project.git
    _follow_branch_setting(site)
    head, branch, ours = git.resolve("HEAD"), current_branch(git), git.resolve(f"refs/heads/{run.branch}")
    if run.tip and not git.resolve(run.tip):
        _forget_commits(site)
    if not run.tip:
        _begin(site, head, branch, ours)
    elif ours and git.contains(run.tip, ours):
        run.published = ours  # a kill may have come between moving the branch and storing that
    note_delivered(site)
    if branch != run.target:
        _change_target(site, head, branch)
    if not run.undelivered:
        _start_from(site, head)
    elif not git.contains(head, run.start):
        _follow_rewrite(site, head)
    elif not git.contains(run.tip, head):
        bring_in(site, head)
    if is_under_review(site):
        _leave_out_deleted(site, head)
    if not git.contains(run.tip, run.origin):
        run.origin = git.maybe("merge-base", run.tip, run.origin) or head
    if ours not in ("", run.published) and not git.contains(run.tip, ours):
        bring_in(site, ours, from_user=False)


def _begin(site: Site, head: str, branch: str, ours: str) -> None:
    run, git = site.run, site.project.git
    run.target, run.origin = branch, head
    # Refs that the store does not know hold an earlier run's commits, and are about to be overwritten.
    listed = git("for-each-ref", "--format=%(objectname) %(refname:lstrip=3)", run.ref(""))
    for commit, name in (line.split() for line in listed.splitlines()):
        if not git.contains(ours or head, commit):
            git("update-ref", f"refs/seawall/saved/{name}/{commit[:8]}", commit)
    if ours and not git.contains(head, ours):
        _resume_from_branch(site, head, ours)


def _forget_commits(site: Site) -> None:
    """The user has rewritten delivered work, and git has since thrown the old commits away."""
    site.run.tip, site.run.landings = "", []
    for job in site.ledger.jobs.values():
        if job.work.head != job.work.base and site.project.git.resolve(job.work.head):
            set_work_aside(site, job)
            job.state = job.state if job.state in ("failed", "waiting") else "pending"
        job.work.base = job.work.head = ""


def _change_target(site: Site, head: str, branch: str) -> None:
    """Work begun for one branch goes to another only if the first is gone, or the user has taken it along."""
    run, git = site.run, site.project.git
    begun = run.landings or any(job.work.head != job.work.base for job in site.ledger.jobs.values())
    if begun and run.state != "done":
        gone = run.target and not git.resolve(f"refs/heads/{run.target}")
        taken_along = git.contains(head, run.start) and not checked_out_at(git, run.target)
        if not gone and (run.undelivered or not taken_along):
            afresh = f"To start the phase afresh here: `seawall clean --discard {run.number}`."
            raise SeawallError(f"{left_branch(site)} {afresh}", UNFINISHED)
        site.ledger.log("", f"The phase began on {run.target or 'a detached HEAD'}, and goes on from here.")
    run.target = branch


def _start_from(site: Site, head: str) -> None:
    run = site.run
    _drop_incoming(site)
    if head != run.tip:
        run.checks, run.worked, run.expected = [], [], {}
    run.tip = run.tip or head
    adopt(site, head, [], head)


def _follow_rewrite(site: Site, head: str) -> None:
    """The user has amended, rebased or reset. Merging would bring back the commits that they removed."""
    run, git = site.run, site.project.git

    def is_theirs(landing: Landing) -> bool:
        return landing["plan"] == INCOMING and any(
            git.contains(landing["after"], commit) and not git.contains(landing["before"], commit)
            for commit in run.baselines
        )

    if (landings := replay(site, head, [one for one in run.undelivered if not is_theirs(one)])) is None:
        raise SeawallError(
            f"The work on {run.branch} is built on {run.start[:10]}, which your branch no longer has, and it "
            f"conflicts with what is there now. Merge {run.branch} by hand and run again, or start afresh "
            f"with `seawall clean --discard {run.number}`.",
            UNFINISHED,
        )
    _drop_incoming(site)
    adopt(site, head, landings, head)
    run.checks, run.worked = [], []


def _leave_out_deleted(site: Site, head: str) -> None:
    """Held work whose plan is gone can never be approved, and may have been rejected."""
    run, known = site.run, {*site.phase.plans, INCOMING, INTEGRATION}
    if not (gone := ", ".join(sorted({one["plan"] for one in run.undelivered} - known))):
        return
    if not (parts := separate(site, head, [], [one for one in run.undelivered if one["plan"] in known])):
        raise SeawallError(
            f"The plan file of {gone} is gone, but the other work on {run.branch} conflicts without its "
            "work. Put the file back, run again, and decide in `seawall review`.",
            UNFINISHED,
        )
    _drop_incoming(site)
    adopt(site, head, parts[1], head)
    site.ledger.log("", f"The held work of {gone} is set aside, as its plan file is gone.")


def _drop_incoming(site: Site) -> None:
    if incoming := site.ledger.jobs.pop(INCOMING, None):
        site.ledger.withdraw(incoming)
        site.ledger.store.drop_job(site.run, incoming)
        site.pool.note_unfinished(site.holder(incoming), "")


def _follow_branch_setting(site: Site) -> None:
    git, phase = site.project.git, site.phase
    if not (template := site.settings["branch"]) or (site.run.tip and site.run.state != "done"):
        return
    state = phase.planning / "STATE.md"
    text = f"{phase.folder.parent.name} {state.read_text(errors='replace') if state.is_file() else ''}"
    milestone = next(iter(re.findall(r"\bv\d+(?:\.\d+)*", text)), "v1.0")
    slug = phase.slug if "{phase}" in template else "milestone"
    name = template.replace("{phase}", phase.number).replace("{slug}", slug).replace("{milestone}", milestone)
    if name != current_branch(git):
        how = ("--no-overwrite-ignore",) if git.resolve(f"refs/heads/{name}") else ("--create",)
        done = git.run("switch", "--quiet", *how, name)
        if done.returncode:
            raise SeawallError(
                f"The settings ask for the branch {name}: {done.stderr.decode(errors='replace')}"
            )
        site.ledger.log("", f"Switched to {name}, as the settings ask.")


def _resume_from_branch(site: Site, head: str, ours: str) -> None:
    """The store knows nothing of this branch, so read what has landed from its merges."""
    run, git = site.run, site.project.git
    form = f"--format=%H %P|%(trailers:key={WHOLE},valueonly,separator=%x20)"
    lines = git("log", "--first-parent", "--reverse", form, ours, f"^{head}").splitlines()
    merges = [(line.partition("|")[0].split(), line.partition("|")[2]) for line in lines]
    if not any(plan for _, plan in merges):
        raise SeawallError(
            f"The branch {run.branch} exists, but holds no plan that Seawall landed. Rename it."
        )
    for (after, before, *side), plan in merges:
        own = git("log", "--no-merges", "--reverse", "--format=%H %s", f"{before}..{after}").splitlines()
        commits = [{"sha": line.split()[0], "subject": line.partition(" ")[2], "task": None} for line in own]
        work = Work(before, side[0] if side else after, commits=commits)
        run.landings.append(new_landing(site, plan or INCOMING, before, after, work))
        if plan:
            when = float(git("log", "-1", "--format=%ct", after))
            site.ledger.jobs[plan] = Job(
                plan, state="landed", whole=True, work=Work(after, after), ended=when
            )
    run.origin = run.start = run.green = git("merge-base", head, ours)
    run.tip, run.published, run.baselines = ours, ours, [run.start]
