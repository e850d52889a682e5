"""What can be seen of the user's checkout before it is touched."""

import time
from pathlib import Path

from seawall.workspace.git import LOCK_SECONDS, Git

_UNDER_WAY = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


def under_way(git: Git) -> str:
    """A sentence on the git operation that the user is in the middle of, or nothing."""
    what = next((_UNDER_WAY[file.name] for file in _existing(git, *_UNDER_WAY)), "")
    return what and f"A {what} is under way in your checkout. Finish or abort it, then run again."


def locked(git: Git) -> str:
    """A sentence on a lock that stays, or nothing. Git finds some only after it has changed the index."""
    branch, deadline = git.maybe("symbolic-ref", "--quiet", "HEAD"), time.monotonic() + LOCK_SECONDS
    names = [f"{name}.lock" for name in ("index", "HEAD", "ORIG_HEAD", branch) if name]
    while locks := _existing(git, *names):
        if time.monotonic() > deadline:
            return f"Git is locked by {locks[0]}. If no git command is running, delete it. Then run again."
        time.sleep(0.1)
    return ""


def checked_out_at(git: Git, branch: str) -> str:
    """The worktree that is on the branch, or nothing."""
    return branch and git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")


def _existing(git: Git, *names: str) -> list[Path]:
    options = (word for name in names for word in ("--git-path", name))
    files = (git.folder / line for line in git("rev-parse", *options).splitlines())
    return [file for file in files if file.exists()]
