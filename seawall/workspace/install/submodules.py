"""Submodules, from the user's own copies. They arrive as plain files, with no `.git` for an agent to edit."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from seawall.workspace.git import Git
from seawall.workspace.install.job import stays_inside
from seawall.workspace.project import Project


def check_out(project: Project, root: Path, done: dict[str, str]) -> list[str]:
    """Returns a note for each that the user does not have."""
    notes = []
    for name, commit in _links(Git(root), "HEAD") if (root / ".gitmodules").exists() else ():
        target = root / name
        whole = done.get(name) == commit and target.is_dir() and any(target.iterdir())
        if whole or target.is_symlink() or not stays_inside(root, target):
            continue
        done.pop(name, None)
        shutil.rmtree(target, ignore_errors=True)
        if not (missing := list(_export(project.top, root, name, commit))):
            done[name] = commit
        notes += [
            f"The submodule {one} is empty in worktrees, as your checkout lacks its commit. "
            "Run `git submodule update --init --recursive`."
            for one in missing
        ]
    return notes


def _export(top: Path, root: Path, name: str, commit: str) -> Iterator[str]:
    """Yields the submodules, this or nested ones, that could not be had."""
    (root / name).mkdir(parents=True, exist_ok=True)
    theirs = Git(top / name)
    if not (top / name / ".git").exists() or not theirs.resolve(commit):
        yield name
        return
    ours = Git(root / name, Path(theirs("rev-parse", "--absolute-git-dir")))
    with tempfile.TemporaryDirectory() as folder:
        ours("read-tree", "--reset", "-u", commit, env={"GIT_INDEX_FILE": f"{folder}/index"})
    for inner, inner_commit in _links(theirs, commit):
        yield from _export(top, root, f"{name}/{inner}", inner_commit)


def _links(git: Git, commit: str) -> list[tuple[str, str]]:
    rows = (
        row.split("\t", 1) for row in git.paths("ls-tree", "-r", "-d", commit) if row.startswith("160000")
    )
    return [(path, facts.split()[2]) for facts, path in rows]
