"""Removing what is Seawall's. A ref goes only once its commits are on the user's branch, or they say so."""

import shutil
from dataclasses import dataclass, field

from seawall.crew.session import forget
from seawall.engine.live import sole_run
from seawall.engine.snapshot import find_run
from seawall.engine.state import Run
from seawall.engine.store import Store
from seawall.errors import SeawallError
from seawall.workspace.git import Git
from seawall.workspace.pool import Pool
from seawall.workspace.project import Project
from seawall.workspace.strays import end_strays


@dataclass
class Cleaned:
    worktrees: int = 0
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)


def clean(project: Project, discard: str | None = None) -> Cleaned:
    if not Store.exists(project.state) and not discard:
        return Cleaned()
    with sole_run(project, "cleaning"):
        end_strays(str(project.state))
        store, pool, done = Store(project.state), Pool(project), Cleaned()
        doomed = find_run(store, discard) if discard else None
        if discard and not doomed:
            raise SeawallError(
                f"Seawall has no run of phase {discard} here. `seawall clean` lists what it keeps."
            )
        for slot in list(pool.slots):
            pool.remove(slot)
            done.worktrees += 1
        shutil.rmtree(project.cache, ignore_errors=True)
        for run in store.runs():
            removed, kept = drop_refs(project.git, run, run == doomed, with_branch=True)
            done.removed += removed
            done.kept += kept
        if doomed:
            for job in store.jobs(doomed).values():
                for session in filter(None, (job.work.session, job.repair.session)):
                    forget(session)
            store.drop_run(doomed)
    return done


def drop_refs(
    git: Git, run: Run, whatever: bool = False, with_branch: bool = False
) -> tuple[list[str], list[str]]:
    """Delete the run's refs that the user's branch contains. Returns those deleted and those kept."""
    patterns = [run.ref(""), f"refs/seawall/saved/{run.name}/", *([f"refs/heads/{run.branch}"] * with_branch)]
    if run.goal:
        return [], []

    def refs(*conditions: str) -> list[str]:
        lines = git(
            "for-each-ref", "--format=%(refname) %(worktreepath)", *conditions, *patterns
        ).splitlines()
        return [line.strip() for line in lines if line.endswith(" ")]  # not checked out anywhere

    theirs = git.resolve(f"refs/heads/{run.target}" if run.target else "HEAD") or git.resolve("HEAD")
    every = refs()
    gone = every if whatever else refs(f"--merged={theirs}")
    git("update-ref", "--stdin", feed="".join(f"delete {ref}\n" for ref in gone).encode())
    return gone, [ref for ref in every if ref not in gone and ref != run.ref("tip")]
