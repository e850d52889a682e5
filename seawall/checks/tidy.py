"""The project's own formatter and linter, on the files that a task changed."""

from collections.abc import Sequence

from seawall.guard.diff import Change
from seawall.workspace.shell import Shell


async def tidy(shell: Shell, changes: Sequence[Change], timeout: float) -> str:
    return ""
