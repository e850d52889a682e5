"""The git command, with no hooks, prompts or pagers."""

import os
import subprocess
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from seawall.errors import UNFINISHED, SeawallError
from seawall.workspace import process

# An agent can edit a project's hooks, so none may run. Background upkeep would outlive the run.
_CONFIG = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "merge.autoStash=false",
    "rerere.enabled=false",
    "submodule.recurse=false",
    "core.quotePath=false",
    "core.ignoreStat=false",
    "diff.autoRefreshIndex=true",
    "color.ui=false",
    "log.showSignature=false",
)
_OPTIONS = ("--no-pager", "--no-optional-locks", *(word for item in _CONFIG for word in ("-c", item)))
# A new worktree inherits the user's sparse checkout, and checks would then pass for want of their tests.
WHOLE_TREE = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
LOCK_SECONDS = 1  # an editor's or a prompt's `git status` holds the index for less


class GitError(SeawallError):
    def __init__(self, message: str) -> None:
        super().__init__(message, UNFINISHED)


@dataclass(frozen=True)
class Git:
    folder: Path
    git_dir: Path | None = None  # named outright where an agent could rewrite the `.git` file

    def __call__(
        self, *args: str, feed: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 600
    ) -> str:
        """The command's output, without its last newline. Raises `GitError` if it fails."""
        done = self.run(*args, feed=feed, env=env, timeout=timeout)
        if done.returncode:
            said = (done.stderr or done.stdout).decode(errors="replace").strip()
            raise GitError(f"git {_verb(args)} failed in {self.folder}: {said}")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def run(
        self, *args: str, feed: bytes = b"", env: Mapping[str, str] | None = None, timeout: float = 600
    ) -> subprocess.CompletedProcess[bytes]:
        ours = (*WHOLE_TREE, f"--git-dir={self.git_dir}", f"--work-tree={self.folder}")
        argv = ("git", *_OPTIONS, *(ours if self.git_dir else ()), *args)
        environment = process.clean_environment() | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **(env or {})}
        deadline = time.monotonic() + LOCK_SECONDS
        try:
            while True:
                done = process.run(argv, self.folder, environment, feed=feed, timeout=timeout)
                locked_out = done.returncode and b"index.lock': File exists" in done.stderr
                if not locked_out or time.monotonic() > deadline:
                    return done
                time.sleep(0.05)
        except subprocess.TimeoutExpired:
            raise GitError(
                f"git {_verb(args)} gave no answer in {timeout:g} s. Commit signing or a filter may be "
                "waiting for input: unlock it, then run again."
            ) from None

    def ok(self, *args: str) -> bool:
        return self.run(*args).returncode == 0

    def maybe(self, *args: str) -> str:
        """The command's output, or nothing if it fails."""
        done = self.run(*args)
        return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def paths(self, command: str, *args: str) -> list[str]:
        return self(command, "-z", *args).split("\0")[:-1]

    def on_paths(self, *args: str, paths: Iterable[str], timeout: float = 600) -> None:
        """Run a command on any number of paths, each taken literally. With none, do nothing."""
        if feed := b"".join(os.fsencode(f":(literal){path}") + b"\0" for path in paths):
            self(*args, "--pathspec-from-file=-", "--pathspec-file-nul", feed=feed, timeout=timeout)

    def resolve(self, name: str) -> str:
        """The commit that a name stands for, or nothing."""
        return self.maybe("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")

    def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or self.ok("merge-base", "--is-ancestor", ancestor, commit)


def _verb(args: Iterable[str]) -> str:
    return next((word for word in args if not word.startswith("-") and "=" not in word), "")
