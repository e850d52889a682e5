"""What installing for each language has in common."""

import contextlib
import hashlib
import os
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from seawall.settings import SETTINGS_FILE
from seawall.workspace.shell import Shell

MINUTES = 20

_ADVICE = f"Correct that, or name a command that works as setup_command in {SETTINGS_FILE}."
_NO_PACKAGES = frozenset(
    "node_modules venv env target vendor third_party dist build out src lib docs doc test tests testdata "  # noqa: SIM905
    "fixtures example examples samples templates __pycache__".split()
)

Listing = dict[Path, set[str]]  # folders, and the names in each


class InstallError(Exception):
    pass


@dataclass(frozen=True)
class Job:
    name: str
    folder: Path
    digest: str  # of all that decides what is installed
    work: Callable[[bool], Awaitable[list[str]]]  # is told whether the digest changed, and returns notes
    makes: tuple[str, ...] = ()  # repository paths without which it must be done again


def folders_of(shell: Shell) -> Listing:
    """Where packages may be: from the top down to the project's folder, and two levels below that."""
    found: Listing = {}

    def visit(folder: Path, depth: int) -> None:
        with contextlib.suppress(OSError), os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
            found[folder] = {entry.name for entry in entries}
            for entry in entries if depth else ():
                if (
                    entry.is_dir(follow_symlinks=False)
                    and entry.name[0] != "."
                    and entry.name not in _NO_PACKAGES
                ):
                    visit(folder / entry.name, depth - 1)

    for folder in reversed(shell.cwd.parents):
        if folder.is_relative_to(shell.root):
            visit(folder, 0)
    visit(shell.cwd, 2)
    return found


def content(path: Path) -> bytes:
    """Nothing for what is missing, or is no plain file."""
    return path.read_bytes() if os.path.isfile(path) else b""


def digest(files: Iterable[Path], *more: object) -> str:
    total = hashlib.sha256(repr(more).encode())
    for file in files:
        total.update(hashlib.sha256(content(file)).digest())
    return total.hexdigest()


async def execute(shell: Shell, folder: Path, command: str, advice: str = _ADVICE) -> str:
    result = await replace(shell, cwd=folder, writable=True).run(command, MINUTES * 60)
    if result.code:
        how = f"took over {MINUTES} minutes" if result.timed_out else f"exited with {result.code}"
        where = folder.relative_to(shell.root).as_posix() if folder != shell.root else "the worktree"
        offline = "" if shell.sandbox.walls.network else ' The network is off ("network": false).'
        shown, said = command.strip().splitlines()[0][:300], result.output.strip()[-2000:]
        raise InstallError(f"Set-up failed in {where}: `{shown}` {how}.{offline} {advice}\n{said}".strip())
    return result.output


def stays_inside(root: Path, path: Path) -> bool:
    """Code outside the sandbox must not follow a link that an agent made."""
    return Path(os.path.realpath(path.parent)).is_relative_to(root.resolve())
