"""One of Seawall's worktrees. Its HEAD is detached, and only this code moves it."""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from seawall.guard.diff import Change
from seawall.guard.roles import is_secret_path
from seawall.guard.secrets import redact
from seawall.workspace.git import Git
from seawall.workspace.history import Changed, History, statuses
from seawall.workspace.setup import KEPT

# Never anyone's work, and too large to list when the project forgets to ignore them.
_UNLISTED = [f"--exclude={name}" for name in ("node_modules", ".venv", "__pycache__")]
_REBUILT = {*KEPT, "dist", "build", "out", "coverage", "htmlcov", "bin", "obj", "__pycache__"}
_LARGEST_SAVED = 50_000_000


class Worktree:
    def __init__(self, folder: Path, git_dir: Path) -> None:
        self.folder = folder
        self.git = Git(folder, git_dir)
        self.history = History(self.git)
        self._git_dir = git_dir
        self.head = ""

    def reset(self, commit: str) -> None:
        """Hold exactly this commit, keeping only installed dependencies and caches."""
        self.head = ""
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        self.git("clean", "-ffdxq", *(f"--exclude={name}" for name in KEPT))
        self.head = commit

    def advance(self, commit: str) -> None:
        """Move to a commit made from the files here, and leave the files as they are."""
        self.git("update-ref", "--no-deref", "HEAD", commit)
        self.git("reset", "--quiet")
        self.head = commit

    def changed(self) -> Changed:
        """What differs from the head and is not ignored."""
        if (self._git_dir / "HEAD").read_text().strip() != self.head:
            self.advance(self.head)  # with no sandbox, a script may have committed
        options = ("--name-status", "--no-renames", "--ignore-submodules=all", "--no-ext-diff")
        added: Changed = dict.fromkeys(self._untracked(), "A")
        return added | statuses(self.git.paths("diff", *options, self.head))

    def read(self, changed: Changed) -> list[Change]:
        olds = self.history.blobs(self.head, list(changed))
        return [self._change(*item, old) for item, old in zip(changed.items(), olds, strict=True)]

    def tree_with(self, paths: Iterable[str], redacted: bool = False) -> str:
        """The head's tree with these paths as they are now."""
        index = {"GIT_INDEX_FILE": str(self._git_dir / "seawall-index")}
        paths = list(paths)
        hidden = self._hide_secrets(paths) if redacted else {}
        self.git("read-tree", self.head, env=index)
        plain = b"".join(os.fsencode(path) + b"\0" for path in paths if path not in hidden)
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", feed=plain, env=index)
        for path, blob in hidden.items():
            self.git("update-index", "--add", "--replace", "--cacheinfo", "100644", blob, path, env=index)
        return self.git("write-tree", env=index)

    def restore(self, changed: Changed, source: str) -> None:
        for path in (path for path, status in changed.items() if status == "A"):
            (self.folder / path).unlink(missing_ok=True)
        tracked = (path for path, status in changed.items() if status != "A")
        self.git.on_paths("restore", f"--source={source}", "--worktree", paths=tracked)

    def save(self, name: str, paths: Collection[str]) -> str:
        """Keep these files, less any secrets, under a new ref. Returns it, or nothing if there are none."""
        paths = [path for path in paths if not is_secret_path(path) and self._size(path) <= _LARGEST_SAVED]
        if not paths:
            return ""
        tree = self.tree_with(paths, redacted=True)
        ref = f"refs/seawall/saved/{name}/{tree[:8]}"
        self.git("update-ref", ref, self.history.scratch(tree, [self.head], f"Uncommitted work of {name}"))
        return ref

    def loose_files(self) -> list[str]:
        return [path for path, status in self.changed().items() if status != "A" or not _is_cache(path)]

    def ignored_files(self) -> list[str]:
        """Those that reusing this worktree would destroy, and that no tool could make again."""
        options = ("--others", "--ignored", "--exclude-standard")
        entries = self.git.paths("ls-files", *options, "--directory")
        entries = [f":(literal){entry}" for entry in entries if not _is_rebuilt(entry)]
        ignored = self.git.paths("ls-files", *options, "--", *entries[:1000]) if entries else []
        return [path for path in ignored if not _is_rebuilt(path) and not path.endswith("/")]

    def bring_back(self, saved: str) -> None:
        """Put saved work back, apart from files that have been committed differently since."""
        parent = f"{saved}^"
        moved_on = self.history.changed(parent, self.head)
        paths = (path for path in self.history.changed(parent, saved) if path not in moved_on)
        self.git.on_paths("restore", f"--source={saved}", "--worktree", paths=paths)

    def _untracked(self) -> list[str]:
        paths = self.git.paths("ls-files", "--others", "--exclude-standard", *_UNLISTED)
        # Scaffolders run `git init`, which would hide their files from this repository.
        nested = [self.folder / path / ".git" for path in paths if path.endswith("/")]
        for marker in nested:
            shutil.rmtree(marker) if marker.is_dir() and not marker.is_symlink() else marker.unlink()
        return self._untracked() if nested else paths

    def _change(self, path: str, status: str, old: bytes) -> Change:
        file = self.folder / path
        if status == "D":
            return Change(path, "D", old, b"")
        new = os.fsencode(os.readlink(file)) if file.is_symlink() else self._start_of(file)
        return Change(path, "A" if status == "A" else "M", old, new, file.is_symlink())

    def _hide_secrets(self, paths: Iterable[str]) -> dict[str, str]:
        blobs = {}
        for path in paths:
            file = self.folder / path
            if not file.is_symlink() and file.is_file():
                text = os.fsdecode(file.read_bytes())
                if (clean := redact(text)) != text:
                    blobs[path] = self.git("hash-object", "-w", "--stdin", feed=os.fsencode(clean))
        return blobs

    def _size(self, path: str) -> int:
        file = self.folder / path
        return file.lstat().st_size if file.exists() else 0

    @staticmethod
    def _start_of(file: Path) -> bytes:
        if not file.is_file():
            return b""
        with file.open("rb") as stream:
            return stream.read(_LARGEST_SAVED)


def _is_cache(path: str) -> bool:
    return any(part in KEPT for part in path.split("/")[:-1])


def _is_rebuilt(path: str) -> bool:
    return any(part in _REBUILT or part.endswith((".egg-info", "_cache")) for part in path.split("/")[:-1])
