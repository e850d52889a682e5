"""Undoing what an installer does to the project's own files, so that no agent is blamed for it."""

import os
from pathlib import Path

from seawall.workspace.git import Git
from seawall.workspace.install.job import stays_inside
from seawall.workspace.install.lockfiles import LOCKFILES

_NOT_NEEDED = (".egg-info", "__pycache__", ".log", ".husky/_")


class Traces:
    """Made before the installer runs."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._git = root, Git(root)
        self._modified, self._untracked = self._look()
        # An agent's uncommitted edits to these are in no commit to restore from.
        watched = {
            *(root / path for path in self._modified),
            *(folder / name for name in (*LOCKFILES, "package.json")),
        }
        self._saved = {path: _bytes(path) for path in watched if not path.is_symlink()}

    def undo(self) -> list[str]:
        """Put the files back, and return the new paths that stay."""
        modified, untracked = self._look()
        self._git.on_paths("restore", "--source=HEAD", "--worktree", paths=modified - self._modified)
        new = untracked - self._untracked
        locks = {self._root / path: None for path in new if os.path.basename(path) in LOCKFILES}
        for path, old in (self._saved | locks).items():
            if stays_inside(self._root, path) and _bytes(path) != old:
                if old is None or path.is_symlink():
                    path.unlink(missing_ok=True)
                if old is not None:
                    path.write_bytes(old)
        paths = (path.rstrip("/") for path in new)
        return [
            path for path in paths if os.path.lexists(self._root / path) and not path.endswith(_NOT_NEEDED)
        ]

    def _look(self) -> tuple[set[str], set[str]]:
        modified = self._git.paths("diff", "--name-only", "--no-renames", "--ignore-submodules=all", "HEAD")
        return set(modified), set(self._git.paths("ls-files", "--others", "--directory"))


def _bytes(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
