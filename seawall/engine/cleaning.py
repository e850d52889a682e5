"""Removing what is Seawall's. A ref goes only once its commits are on the user's branch, or they say so."""

from dataclasses import dataclass, field

from seawall.crew.session import forget
from seawall.engine.branch import current_branch
from seawall.engine.live import sole_run
from seawall.engine.snapshot import find_run
from seawall.engine.state import Run
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.workspace.disk import remove_orphans, remove_tree
from seawall.workspace.git import Git
from seawall.workspace.pool import Pool
from seawall.workspace.project import Project
from seawall.workspace.strays import end_strays

Refs = dict[str, str]  # name -> commit


@dataclass
class Cleaned:
    worktrees: int = 0
    removed: Refs = field(default_factory=dict)
    discarded: Refs = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)


def clean(project: Project, discard: str | None = None) -> Cleaned:
    git, done = project.git, Cleaned()
    if not (project.state.exists() or project.cache.exists() or discard):
        return done
    with sole_run(project, "cleaning"):
        end_strays(str(project.state))
        store = Store(project.state)
        doomed = find_run(store, discard) if discard else None
        if discard and not doomed:
            raise SeawallError(
                f"Seawall has no run of phase {discard} here. `seawall clean` lists what it keeps."
            )
        done.worktrees = Pool(project).empty()
        remove_orphans(project)
        runs = [run for run in store.runs() if not run.goal]
        for run in runs:
            done.removed |= _drop_delivered(git, run.target, *_places(run), f"refs/heads/{run.branch}")
        # This folder is Seawall's whatever the store knows. A branch of an unknown run may be the user's.
        done.removed |= _drop_delivered(git, "", "refs/seawall/")
        if doomed:
            done.discarded = _discard(project, store, doomed)
        done.kept = _undelivered(git, runs)
    return done


def drop_refs(git: Git, run: Run) -> None:
    """Delete the run's hidden refs that the user's branch contains. Its branch stays until `clean`."""
    if not run.goal:
        _drop_delivered(git, run.target, *_places(run))


def _discard(project: Project, store: Store, run: Run) -> Refs:
    refs = {} if run.goal else _delete(project.git, *_places(run), f"refs/heads/{run.branch}")
    for job in store.jobs(run).values():
        for session in filter(None, (job.work.session, job.repair.session)):
            forget(session)
    if not run.goal:
        remove_tree(project.state / "unfinished" / run.name)
    store.drop_run(run)
    return refs


def _undelivered(git: Git, runs: list[Run]) -> list[str]:
    """The branches that are left, and the hidden refs that hold more than those."""
    branches = list(_refs(git, *(f"refs/heads/{run.branch}" for run in runs))) if runs else []
    hidden = _refs(git, *(f"--no-merged={branch}" for branch in branches), "refs/seawall/")
    # One that is delivered is left only because a worktree has it checked out.
    ours = current_branch(git)
    delivered = _refs(git, "--merged=HEAD", *branches) if ours and not ours.startswith("seawall/") else {}
    return [*(branch for branch in branches if branch not in delivered), *hidden]


def _places(run: Run) -> tuple[str, str]:
    return run.ref(""), f"refs/seawall/saved/{run.name}/"


def _drop_delivered(git: Git, target: str, *patterns: str) -> Refs:
    """A detached HEAD does not count, as the next checkout would leave the commits with no name."""
    branches = (f"refs/heads/{name}" for name in (target, current_branch(git)) if name)
    theirs = next(filter(None, map(git.resolve, branches)), "")
    if not theirs or current_branch(git).startswith("seawall/"):
        return {}
    return _delete(git, f"--merged={theirs}", *patterns)


def _delete(git: Git, *conditions: str) -> Refs:
    refs = _refs(git, *conditions, spare_checked_out=True)
    git("update-ref", "--stdin", feed="".join(f"delete {ref} {at}\n" for ref, at in refs.items()).encode())
    return refs


def _refs(git: Git, *conditions: str, spare_checked_out: bool = False) -> Refs:
    listed = git("for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", *conditions)
    rows = (line.split(" ", 2) for line in listed.splitlines())
    return {ref: commit for ref, commit, folder in rows if not (folder and spare_checked_out)}
