"""`.worktreeinclude`: the ignored files that the user wants in every worktree."""

import functools
import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from seawall.guard.kinds import is_secret_path
from seawall.workspace.install.job import digest, stays_inside
from seawall.workspace.project import Project

LIST = ".worktreeinclude"

# Dependencies have their own way in, and a copied virtual environment would import the user's tree.
_NEVER = [f":(exclude,glob)**/{name}/**" for name in ("node_modules", ".venv", "venv")]


def copy_included(project: Project, root: Path, stamps: dict[str, list[int]]) -> tuple[str, ...]:
    """Copy those that are missing or have changed on either side, and return them all."""
    lists = [folder / LIST for folder in (project.top, project.root) if (folder / LIST).is_file()]
    copied = []
    for name in _listed(project, digest(lists)) if lists else ():
        source, target = project.top / name, root / name
        if not source.is_file() or not stays_inside(root, target):
            continue
        if stamps.get(name) != _stamp(source, target):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy2(source, target)  # a link is followed: it would lead back to the user's file
            stamps[name] = _stamp(source, target)
        copied.append(name)
    return tuple(copied)


def left_behind(project: Project, copied: Collection[str]) -> list[str]:
    files = (*project.top.glob(".env*"), *project.root.glob(".env*"), *project.root.glob("*/.env*"))
    names = {file.relative_to(project.top).as_posix() for file in files if os.path.isfile(file)}
    left = _ignored(project, (name for name in sorted(names) if is_secret_path(name) and name not in copied))
    note = "{} is ignored by git, so agents and checks run without it. If they need it, list it in {}."
    return [note.format(name, LIST) for name in left]


@functools.lru_cache(maxsize=8)
def _listed(project: Project, version: str) -> list[str]:
    """Looked for once for each version of the list, as it walks the whole checkout."""
    options = ("--others", "--ignored", f"--exclude-per-directory={LIST}")
    return _ignored(project, project.git.paths("ls-files", *options, "--", ".", *_NEVER))


def _ignored(project: Project, names: Iterable[str]) -> list[str]:
    if not (feed := b"".join(os.fsencode(f"{name}\0") for name in names)):
        return []
    return os.fsdecode(project.git.run("check-ignore", "-z", "--stdin", feed=feed).stdout).split("\0")[:-1]


def _stamp(*files: Path) -> list[int]:
    stats = (file.stat() for file in files if file.exists())
    return [number for stat in stats for number in (stat.st_size, stat.st_mtime_ns)]
