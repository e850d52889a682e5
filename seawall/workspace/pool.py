"""Worktrees that are lent out and reused, since a reused one keeps its files and its dependencies."""

import filecmp
import json
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from seawall.files import write_text
from seawall.workspace.disk import check_room, is_orphan, open_up, remove_tree
from seawall.workspace.git import WHOLE_TREE, GitError
from seawall.workspace.project import Project
from seawall.workspace.worktree import Worktree


@dataclass(eq=False)
class Slot:
    """A worktree, and beside it what Seawall notes about it, out of every agent's reach."""

    home: Path
    worktree: Worktree | None = None
    last_holder: str = ""

    @property
    def folder(self) -> Path:
        return self.home / "tree"

    @property
    def scratch(self) -> Path:
        return self.home / "tmp"

    @property
    def installed(self) -> Path:
        return self.home / "installed"

    @property
    def git_dir_note(self) -> Path:
        return self.home / "git-dir"

    @property
    def holder_note(self) -> Path:
        """The holder's name, and then each path that its plan declares, on lines of their own."""
        return self.home / "holder"


class Pool:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._adding = threading.Lock()  # git fails now and then when two worktrees are added at once
        homes = sorted(home for home in project.cache.glob("*") if home.name.isdigit())
        self.slots = [Slot(home, self._reopen(Slot(home))) for home in homes]
        self._free = list(self.slots)

    def take(self, commit: str = "", holder: str = "", new: bool = False) -> Slot:
        """The free slot that has least to do: the holder's own, then one at that commit."""
        if new or not self._free:
            used = {slot.home.name for slot in self.slots}
            number = next(str(n) for n in range(1, len(used) + 2) if str(n) not in used)
            self.slots.append(Slot(self._project.cache / number))
            return self.slots[-1]

        def fit(slot: Slot) -> tuple[bool, bool, bool]:
            at_commit = slot.worktree is not None and slot.worktree.head == commit
            return bool(holder) and slot.last_holder == holder, at_commit, not slot.last_holder

        slot = max(self._free, key=fit)
        self._free.remove(slot)
        return slot

    def prepare(self, slot: Slot, commit: str, holder: str = "", declared: Sequence[str] = ()) -> Worktree:
        """Check the commit out. A holder gets its unfinished files back, and they are kept from now on."""
        check_room(self._project)
        worktree = slot.worktree = slot.worktree or self._add(slot, commit)
        self.keep_work(slot)
        _insist(slot, lambda: worktree.reset(commit))
        remove_tree(slot.scratch)
        slot.scratch.mkdir(exist_ok=True)
        slot.last_holder = holder
        if holder:
            if saved := self.unfinished(holder):
                worktree.bring_back(saved)
            write_text(slot.holder_note, "\n".join([holder, *declared]))
        return worktree

    def give_back(self, slot: Slot) -> None:
        self._free.append(slot)

    def keep_work(self, slot: Slot) -> None:
        """Save what the slot's holder left uncommitted."""
        if (worktree := slot.worktree) and slot.holder_note.exists():
            _insist(slot, lambda: self._save(slot, worktree))

    def keep_all_work(self) -> None:
        for slot in (*self._left_behind(), *self.slots):
            self.keep_work(slot)

    def unfinished(self, holder: str) -> str:
        """The ref with the files that the holder last left uncommitted, if any."""
        note = self._note(holder)
        ref: str = json.loads(note.read_text(encoding="utf-8")) if note.exists() else ""
        return ref if ref and self._project.git.resolve(ref) else ""

    def note_unfinished(self, holder: str, ref: str) -> None:
        if ref:
            write_text(self._note(holder), json.dumps(ref))
        else:
            self._note(holder).unlink(missing_ok=True)

    def empty(self) -> int:
        """Save what agents left, then remove every worktree and package cache. Returns how many worktrees."""
        self.keep_all_work()
        with ThreadPoolExecutor() as threads:  # deleting waits mostly on the disk
            list(threads.map(remove_tree, (slot.home for slot in self.slots)))
        remove_tree(self._project.cache)
        # `git worktree prune` would also forget other people's worktrees that are out of reach just now.
        links = self._links()
        for link in links:
            remove_tree(link.parent)
        self.slots, self._free = [], []
        return len(links)

    def _save(self, slot: Slot, worktree: Worktree) -> None:
        holder, *declared = slot.holder_note.read_text(encoding="utf-8").split("\n")
        ignored = [path for path in worktree.ignored_files(declared) if not self._is_copy(slot, path)]
        self.note_unfinished(holder, worktree.save(holder, [*worktree.loose_files(), *ignored]))
        slot.last_holder = holder
        slot.holder_note.unlink()

    def _links(self) -> list[Path]:
        return [link for link in self._project.common_dir.glob("worktrees/*/gitdir") if self._is_ours(link)]

    def _left_behind(self) -> Iterator[Slot]:
        """Those that a killed run had lent out before the repository moved. A copy leaves them alone."""
        for link in self._links():
            slot = Slot(_target(link).parents[1])
            if slot.holder_note.exists() and slot.folder.is_dir() and is_orphan(slot.home.parent):
                slot.worktree = _take_over(slot, link.parent)
                yield slot

    def _is_ours(self, link: Path) -> bool:
        """Also if it was made before the repository moved, when the cache had another name."""
        caches = self._project.cache.parent
        target = _target(link)
        return target.is_relative_to(caches) and target.relative_to(caches).parts[2:] == ("tree", ".git")

    def _is_copy(self, slot: Slot, path: str) -> bool:
        """Whether the user has the same file, as when .worktreeinclude brought it."""
        ours, theirs = slot.folder / path, self._project.top / path
        return ours.is_file() and theirs.is_file() and filecmp.cmp(ours, theirs, shallow=False)

    def _note(self, holder: str) -> Path:
        return self._project.state / "unfinished" / holder

    def _add(self, slot: Slot, commit: str) -> Worktree:
        remove_tree(slot.home)
        slot.home.mkdir(parents=True, exist_ok=True)
        options = ("--quiet", "--detach", "--no-checkout", "--force", "--force")
        with self._adding:
            self._project.git(*WHOLE_TREE, "worktree", "add", *options, str(slot.folder), commit)
        pointer = (slot.folder / ".git").read_text(encoding="utf-8").removeprefix("gitdir: ").rstrip("\n")
        git_dir = (slot.folder / pointer).resolve()
        write_text(slot.git_dir_note, str(git_dir))
        return Worktree(slot.folder, git_dir)

    def _reopen(self, slot: Slot) -> Worktree | None:
        """The worktree that an earlier run left, if it is whole and still this repository's."""
        if not slot.git_dir_note.exists():
            return None
        git_dir = Path(slot.git_dir_note.read_text(encoding="utf-8"))
        link = git_dir / "gitdir"
        ours = git_dir.is_relative_to(self._project.common_dir)
        if not (ours and slot.folder.is_dir() and link.is_file()):
            return None
        return _take_over(slot, git_dir) if _target(link) == slot.folder / ".git" else None


def _take_over(slot: Slot, git_dir: Path) -> Worktree | None:
    for lock in git_dir.glob("*.lock"):
        lock.unlink()  # one run at a time owns the pool, so nothing holds these
    worktree = Worktree(slot.folder, git_dir)
    worktree.head = worktree.git.resolve("HEAD")
    return worktree if worktree.head else None


def _insist(slot: Slot, action: Callable[[], None]) -> None:
    """A folder that a test left read-only would otherwise stop this run, and every later one."""
    try:
        action()
    except (GitError, PermissionError):
        open_up(slot.folder)
        action()


def _target(link: Path) -> Path:
    return Path(os.path.normpath(link.parent / os.fsdecode(link.read_bytes()).rstrip("\n")))
