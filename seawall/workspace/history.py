"""Commits and merges made from objects alone. No checkout is touched, so a crash leaves nothing half done."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

from seawall.guard.diff import Change
from seawall.workspace.git import Git, GitError

Changed = dict[str, Literal["A", "M", "D"]]  # by path
SIGNING_SECONDS = 30
_PLACEHOLDER = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Seawall"), ("EMAIL", "seawall@localhost"))
}


class History:
    def __init__(self, git: Git) -> None:
        self.git = git

    @cached_property
    def signs(self) -> bool:
        return self.git.maybe("config", "--type=bool", "commit.gpgsign") == "true"

    def commit(
        self, tree: str, parents: Sequence[str], message: str, env: Mapping[str, str] | None = None
    ) -> str:
        """A commit for the user's history: theirs by name, and signed if they sign."""
        options = (*_parent_options(parents), *(["-S"] if self.signs else []))
        return self.git("commit-tree", *options, tree, feed=_body(message), env=env, timeout=SIGNING_SECONDS)

    def scratch(self, tree: str, parents: Sequence[str], message: str = "Scratch") -> str:
        """A commit that never reaches the user's branch."""
        return self.git("commit-tree", *_parent_options(parents), tree, feed=_body(message), env=_PLACEHOLDER)

    def tree(self, commit: str) -> str:
        return self.git("rev-parse", f"{commit}^{{tree}}")

    def merge(self, ours: str, theirs: str) -> tuple[str, list[str]]:
        """The merged tree and the paths in conflict, which hold markers."""
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        done = self.git.run("-c", "merge.conflictStyle=diff3", "merge-tree", *options, ours, theirs)
        if done.returncode > 1 or not done.stdout:
            raise GitError(f"git merge-tree failed: {done.stderr.decode(errors='replace').strip()}")
        tree, *conflicts = os.fsdecode(done.stdout).rstrip("\0").split("\0")
        return tree, conflicts

    def join(self, ours: str, theirs: str, message: str, always: bool = False) -> str:
        """A commit with both histories, or nothing if they conflict. `always` rules out a fast-forward."""
        shared = self.git("merge-base", ours, theirs)
        if shared == theirs:
            return ours
        if shared == ours:
            return self.commit(f"{theirs}^{{tree}}", [ours, theirs], message) if always else theirs
        tree, conflicts = self.merge(ours, theirs)
        return "" if conflicts else self.commit(tree, [ours, theirs], message)

    def apply(self, onto: str, before: str, after: str) -> str:
        """The tree of `onto` with the change from `before` to `after`, or nothing if they conflict."""
        ours, theirs = (self.scratch(f"{side}^{{tree}}", [before]) for side in (onto, after))
        tree, conflicts = self.merge(ours, theirs)
        return "" if conflicts else tree

    def changed(self, before: str, after: str) -> Changed:
        return statuses(self.git.paths("diff-tree", "-r", "--no-renames", "--name-status", before, after))

    def read(self, before: str, after: str) -> list[Change]:
        changed = self.changed(before, after)
        olds, news = (self.blobs(commit, list(changed)) for commit in (before, after))
        return [Change(*item, old, new) for item, old, new in zip(changed.items(), olds, news, strict=True)]

    def diff(self, before: str, after: str, *paths: str) -> str:
        patch = self.git.run("diff-tree", "-r", "-p", "-M", before, after, "--", *paths).stdout
        return patch.decode(errors="replace")

    def message(self, commit: str) -> str:
        return self.git("log", "-1", "--format=%B", commit).strip()

    def blobs(self, commit: str, paths: Sequence[str]) -> list[bytes]:
        """Each path's content in the commit; empty where it has none."""
        if not paths:
            return []
        feed = b"".join(os.fsencode(f"{commit}:{path}") + b"\0" for path in paths)
        output = self.git.run("cat-file", "--batch=%(objectsize)", "-z", feed=feed).stdout
        contents, at = [], 0
        for path in paths:
            missing = os.fsencode(f"{commit}:{path} missing\n")
            if output.startswith(missing, at):
                contents.append(b"")
                at += len(missing)
                continue
            start = output.index(b"\n", at) + 1
            end = start + int(output[at:start])
            contents.append(output[start:end])
            at = end + 1
        return contents


def statuses(fields: Sequence[str]) -> Changed:
    """Read `--name-status -z` output. A change of type counts as a modification."""
    pairs = zip(fields[::2], fields[1::2], strict=True)
    return {path: "A" if status == "A" else "D" if status == "D" else "M" for status, path in pairs}


def _parent_options(parents: Sequence[str]) -> list[str]:
    return [word for parent in parents for word in ("-p", parent)]


def _body(message: str) -> bytes:
    return message.replace("\0", "").encode(errors="replace") + b"\n"
