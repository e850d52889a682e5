"""Everything that can be found wrong before anything is spent or changed."""

import os
import re
import shutil

from seawall.checks.detect import find_checks
from seawall.crew.credentials import billing_source
from seawall.crew.definitions import ROLES, check_definition
from seawall.crew.extras import check_extras
from seawall.engine.order import Order
from seawall.engine.store import DamagedStore, Store
from seawall.errors import BAD_INPUT, SeawallError
from seawall.plans.paths import ancestors, overlap
from seawall.workspace.checkout import under_way
from seawall.workspace.disk import check_room
from seawall.workspace.git import Git, GitError
from seawall.workspace.history import History
from seawall.workspace.project import Project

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
    # A run in another worktree is not this one's to finish.
    return run is not None and run.state != "done" and run.root in ("", str(order.project.root))


def check_machine(order: Order) -> list[str]:
    """Raises if the run can't work here. Returns what the user should know before it starts."""
    project, settings = order.project, order.settings
    check_repository(project.git)
    _check_lfs(project.git)
    _check_paths(order)
    check_room(project, BAD_INPUT)
    find_checks(project.root, settings)
    for role in ROLES:
        check_definition(role, project.root)
        check_extras(settings, role, project.root)
    notices = (*_hooks_notice(project.git), *_uncommitted_notice(order))
    return [f"Billing: {billing_source()}", *notices]


def git_version(git: Git) -> str:
    """Raises if git is missing or too old."""
    wanted = "Install git {}.{} or later.".format(*_OLDEST_GIT)
    if not shutil.which("git"):
        raise SeawallError(f"git is not installed. {wanted}")
    version = git("version")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        raise SeawallError(f"{version} is too old. {wanted}")
    return version


def check_repository(git: Git) -> None:
    git_version(git)
    if not git.resolve("HEAD"):
        raise SeawallError("This repository has no commit yet. Make one: git commit --allow-empty -m Start")
    if not (git.ok("var", "GIT_COMMITTER_IDENT") and git.ok("var", "GIT_AUTHOR_IDENT")):
        raise SeawallError("Git does not know who you are. Set `git config user.name` and `user.email`.")
    if git.maybe("symbolic-ref", "--quiet", "HEAD").startswith("refs/heads/seawall/"):
        raise SeawallError("You are on one of Seawall's own branches. Switch back to yours, then run again.")
    if git.resolve("refs/heads/seawall"):
        raise SeawallError("A branch named `seawall` leaves no room for `seawall/<phase>`. Rename it.")
    if busy := under_way(git):
        raise SeawallError(busy)
    if (history := History(git)).signs:
        try:
            history.commit("HEAD^{tree}", [], "Can commits be signed unattended?")
        except GitError as error:
            raise SeawallError(
                f"commit.gpgsign is on, but signing does not work unattended. {error}"
            ) from None


def _check_lfs(git: Git) -> None:
    """Without the filter, agents would get pointers for files, and commit large files whole."""
    uses = git.ok("grep", "-qE", "^[^#]*filter=lfs", "HEAD", "--", ":(glob)**/.gitattributes")
    if uses and not (git.ok("config", "filter.lfs.clean") and git.ok("lfs", "version")):
        raise SeawallError("This repository uses Git LFS. Install git-lfs and run `git lfs install`.")


def _submodules(project: Project) -> list[str]:
    listed = project.git.maybe("config", "--file", ".gitmodules", "--get-regexp", r"\.path$")
    return [line.partition(".path ")[2] for line in listed.splitlines()]


def _check_paths(order: Order) -> None:
    """A submodule's files belong to another repository, where no commit of ours could land."""
    project = order.project
    modules = {project.top / path for path in _submodules(project)}
    for plan in (plan for plan in order.phase.plans.values() if not plan.done):
        for path in plan.files:
            for folder in (project.root / above for above in (*ancestors(path), path)):
                if folder != project.top and (folder in modules or os.path.exists(folder / ".git")):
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
