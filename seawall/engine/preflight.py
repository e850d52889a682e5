"""Everything that can be found wrong before anything is spent or changed."""

import re
from pathlib import Path

from seawall.checks.detect import find_checks
from seawall.crew.credentials import billing_source
from seawall.crew.definitions import ROLES
from seawall.crew.extras import extra_folders
from seawall.engine.order import Order
from seawall.engine.store import DamagedStore, Store
from seawall.errors import SeawallError
from seawall.plans.paths import ancestors, overlap
from seawall.workspace.git import Git, GitError
from seawall.workspace.history import History

_OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-merge-commit")


def has_work(order: Order) -> bool:
    """False if the plans are done and no earlier run has anything left to finish."""
    if any(not plan.done and plan.id not in order.left_out for plan in order.phase.plans.values()):
        return True
    try:
        run = Store(order.project.state).run(order.key) if Store.exists(order.project.state) else None
    except DamagedStore:
        return True
    return run is not None and run.state != "done"


def check_machine(order: Order) -> list[str]:
    """Raises if the run can't work here. Returns what the user should know before it starts."""
    project, settings = order.project, order.settings
    check_repository(project.git)
    _check_paths(order)
    find_checks(project.root, settings)
    for role in ROLES:
        extra_folders(settings, role, project.root)
    return [f"Billing: {billing_source()}", *_hooks_notice(project.git), *_uncommitted_notice(order)]


def check_repository(git: Git) -> None:
    version = tuple(map(int, re.findall(r"\d+", git("version"))[:2]))
    if version < _OLDEST_GIT:
        raise SeawallError(f"This is git {version[0]}.{version[1]}. Install git 2.38 or later.")
    if not git.resolve("HEAD"):
        raise SeawallError("This repository has no commit yet. Make one: git commit --allow-empty -m Start")
    if not (git.ok("var", "GIT_COMMITTER_IDENT") and git.ok("var", "GIT_AUTHOR_IDENT")):
        raise SeawallError("Git does not know who you are. Set `git config user.name` and `user.email`.")
    if git.maybe("symbolic-ref", "--quiet", "HEAD").startswith("refs/heads/seawall/"):
        raise SeawallError("You are on one of Seawall's own branches. Switch back to yours, then run again.")
    if git.resolve("refs/heads/seawall"):
        raise SeawallError("A branch named `seawall` leaves no room for `seawall/<phase>`. Rename it.")
    git_dir = Path(git("rev-parse", "--absolute-git-dir"))
    for marker, what in (("MERGE_HEAD", "merge"), ("rebase-merge", "rebase"), ("rebase-apply", "rebase")):
        if (git_dir / marker).exists():
            raise SeawallError(f"A {what} is under way in your checkout. Finish or abort it, then run again.")
    if (history := History(git)).signs:
        try:
            history.commit("HEAD^{tree}", [], "Can commits be signed unattended?")
        except GitError as error:
            raise SeawallError(
                f"commit.gpgsign is on, but signing does not work unattended. {error}"
            ) from None


def _check_paths(order: Order) -> None:
    """A submodule's files belong to another repository, where no commit of ours could land."""
    project = order.project
    listed = project.git.maybe("config", "--file", ".gitmodules", "--get-regexp", r"\.path$")
    modules = {project.top / line.partition(".path ")[2] for line in listed.splitlines()}
    for plan in (plan for plan in order.phase.plans.values() if not plan.done):
        for path in plan.files:
            for folder in (project.root / above for above in ancestors(path)):
                if folder != project.top and (folder in modules or (folder / ".git").exists()):
                    raise SeawallError(
                        f"{plan.path.name} declares {path}, which is in another repository ({folder}). "
                        "Move that work to a phase of that repository."
                    )


def _hooks_notice(git: Git) -> list[str]:
    # Every other call turns hooks off, so ask for the setting below that override.
    chosen = git.maybe("config", "--get-all", "--type=path", "core.hooksPath").splitlines()[:-1]
    folder = git.folder / (chosen[-1] if chosen else f"{git('rev-parse', '--git-common-dir')}/hooks")
    if hooks := [name for name in _COMMIT_HOOKS if (folder / name).is_file()]:
        return [f"Git hooks do not run on Seawall's commits: {', '.join(hooks)}."]
    return []


def _uncommitted_notice(order: Order) -> list[str]:
    lines = Git(order.project.root).paths(
        "status", "--porcelain", "--no-renames", "--untracked-files=all", "."
    )
    dirty = [line[3:].removeprefix(order.project.prefix) for line in lines]
    declared = [file for plan in order.phase.plans.values() if not plan.done for file in plan.files]
    if both := overlap(dirty[:2000], declared):
        listed = ", ".join(both[:5])
        return [f"Agents start from your last commit. Delivery waits while you have changes in: {listed}."]
    return []
