"""What can be seen of the user's checkout before it is touched."""

from pathlib import Path

from seawall.workspace.git import Git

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


def lock_files(git: Git) -> list[Path]:
    """Git finds some of these only after it has changed the files and the index."""
    branch = git.maybe("symbolic-ref", "--quiet", "HEAD")
    return _existing(git, *(f"{name}.lock" for name in ("index", "HEAD", "ORIG_HEAD", branch) if name))


def checked_out_at(git: Git, branch: str) -> str:
    """The worktree that is on the branch, or nothing."""
    return branch and git("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")


def _existing(git: Git, *names: str) -> list[Path]:
    options = (word for name in names for word in ("--git-path", name))
    files = (git.folder / line for line in git("rev-parse", *options).splitlines())
    return [file for file in files if file.exists()]
