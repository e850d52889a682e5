"""One of Seawall's worktrees. Its HEAD is detached, and only this code moves it."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from seawall.guard.diff import Change
from seawall.guard.kinds import is_secret_path
from seawall.guard.secrets import without_keys
from seawall.workspace.git import Git
from seawall.workspace.history import Changed, History, statuses
from seawall.workspace.setup import KEPT

# Never anyone's work, and too large to list when the project forgets to ignore them.
_UNLISTED = [f"--exclude={name}" for name in ("node_modules", ".venv", "__pycache__")]
_REBUILT = {*KEPT, "dist", "build", "out", "coverage", "htmlcov", "bin", "obj", "__pycache__"}
_LEAVINGS = (".coverage", ".DS_Store", ".eslintcache", ".pyc", ".tsbuildinfo")
_LARGEST_SAVED = 50_000_000
_MOST_BY_HAND = (200, 10_000_000)  # files and bytes: an ignored folder that holds more is a tool's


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
        paths = set(paths)
        files = set(filter(self._is_file, paths))
        masked = self._masked(sorted(files)) if redacted else {}
        self.git("read-tree", self.head, env=index)
        for how, entries in (
            (("--force-remove", "--stdin"), paths - files),
            (("--add", "--replace", "--stdin"), files - masked.keys()),
            (("--add", "--replace", "--index-info"), masked.values()),
        ):
            if feed := b"".join(os.fsencode(entry) + b"\0" for entry in sorted(entries)):
                self.git("update-index", "-z", *how, feed=feed, env=index)
        return self.git("write-tree", env=index)

    def restore(self, changed: Changed, source: str) -> None:
        """Undo changes that were made since `source`."""
        for path in (path for path, status in changed.items() if status == "A" and self._is_file(path)):
            (self.folder / path).unlink()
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

    def ignored_files(self, declared: Collection[str] = ()) -> list[str]:
        """Those that reusing this worktree would destroy, and that are declared or look like no tool's."""
        options = ("--others", "--ignored", "--exclude-standard")
        entries = self.git.paths("ls-files", *options, "--directory")
        wanted = [path for path in declared if path.startswith(tuple(entries)) and self._is_file(path)]
        entries = [entry for entry in entries if not _is_rebuilt(entry)][:1000]
        literal = [f":(literal){entry}" for entry in (*wanted, *entries)]
        ignored = self.git.paths("ls-files", *options, "--", *literal) if literal else []
        groups = defaultdict(list)
        for path in (path for path in ignored if not _is_rebuilt(path)):
            groups[next((one for one in entries if path.startswith(one)), path)].append(path)
        kept = [path for group in groups.values() if self._is_modest(group) for path in group]
        return [path for path in {*kept, *set(wanted).intersection(ignored)} if self._is_file(path)]

    def bring_back(self, saved: str) -> None:
        """Put saved work back, apart from files that have been committed differently since."""
        parent = f"{saved}^"
        moved_on = self.history.changed(parent, self.head)
        undone = self.history.changed(saved, parent)
        self.restore({path: status for path, status in undone.items() if path not in moved_on}, saved)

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

    def _masked(self, paths: list[str]) -> dict[str, str]:
        """An index entry for each file that holds a key, with the key left out."""
        entries = {}
        for path, old in zip(paths, self.history.blobs(self.head, paths), strict=True):
            file = self.folder / path
            text = "" if file.is_symlink() else os.fsdecode(file.read_bytes())
            if (clean := without_keys(path, text, os.fsdecode(old))) != text:
                blob = self.git("hash-object", "-w", "--stdin", feed=os.fsencode(clean))
                entries[path] = f"{'100755' if file.stat().st_mode & 0o100 else '100644'} {blob}\t{path}"
        return entries

    def _is_file(self, path: str) -> bool:
        """As git sees it: not a folder or a pipe, and not beyond a link."""
        file = self.folder / path
        beyond = any(os.path.islink(self.folder / above) for above in Path(path).parents[:-1])
        return not beyond and (os.path.islink(file) or os.path.isfile(file))

    def _is_modest(self, paths: list[str]) -> bool:
        files, size = _MOST_BY_HAND
        return len(paths) == 1 or (len(paths) <= files and sum(map(self._size, paths)) <= size)

    def _size(self, path: str) -> int:
        return (self.folder / path).lstat().st_size if self._is_file(path) else 0

    @staticmethod
    def _start_of(file: Path) -> bytes:
        if not file.is_file():
            return b""
        with file.open("rb") as stream:
            return stream.read(_LARGEST_SAVED)


def _is_cache(path: str) -> bool:
    return any(part in KEPT for part in path.split("/")[:-1])


def _is_rebuilt(path: str) -> bool:
    *folders, name = path.split("/")
    made = (folder in _REBUILT or folder.endswith((".egg-info", "_cache")) for folder in folders)
    return any(made) or name.endswith(_LEAVINGS)
