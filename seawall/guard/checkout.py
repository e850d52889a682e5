"""What the guard needs to know from git, read from its files: starting git costs more than a hook."""

from __future__ import annotations

import os


def find_top(start: str) -> str:
    """The top of the checkout that holds this folder, or nothing."""
    folder = os.path.realpath(start)
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return folder


def git_dir(top: str) -> str:
    """In a linked worktree or a submodule, `.git` is a file that names the real folder."""
    dot_git = os.path.join(top, ".git")
    return _follow(dot_git, "gitdir: ") if os.path.isfile(dot_git) else os.path.realpath(dot_git)


def common_dir(own: str) -> str:
    pointer = os.path.join(own, "commondir")
    return _follow(pointer) if os.path.isfile(pointer) else own


def _follow(pointer: str, label: str = "") -> str:
    with open(pointer, "rb") as file:
        target = os.fsdecode(file.read()).strip("\r\n").removeprefix(label)
    return os.path.realpath(os.path.join(os.path.dirname(pointer), target))


class Index:
    """Git's index, read when first needed."""

    def __init__(self, top: str) -> None:
        self.top = top
        self._entries: bytes | None = None

    def tracks(self, path: str) -> bool:
        """Whether git tracks this file, or any below this folder. In doubt, all that exists is tracked."""
        if not os.path.lexists(os.path.join(self.top, path)):
            return False
        if self._entries is None:
            self._entries = self._read()
        if not self._entries:
            return True
        name = os.fsencode(path).lower()
        for ending in (b"\0", b"/"):
            at = -1
            while (at := self._entries.find(name + ending, at + 1)) > 0:
                # A whole name follows its length, with at most two bytes of flags between.
                length = bytes([(self._entries.index(b"\0", at) - at) % 256]).lower()
                if length in (self._entries[at - 1 : at], self._entries[at - 3 : at - 2]):
                    return True
        return False

    def _read(self) -> bytes:
        folder = git_dir(self.top)
        try:
            with open(os.path.join(folder, "index"), "rb") as file:
                entries = file.read()
        except OSError:
            return b""
        # Version 4 shortens names, and a split index keeps most of them elsewhere.
        is_split = any(name.startswith("sharedindex.") for name in os.listdir(folder))
        return entries.lower() if entries[7:8] in (b"\2", b"\3") and not is_split else b""
