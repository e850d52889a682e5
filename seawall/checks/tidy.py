"""The project's own formatter and linter, on the files that a task changed."""

import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from seawall.checks.formatting import format_files
from seawall.checks.linting import Lint, new_lints
from seawall.checks.toolrun import Runner
from seawall.guard.diff import Change
from seawall.guard.secrets import redact
from seawall.patterns.configs import Configs
from seawall.patterns.tools import Tool, formatter_for, linters_for
from seawall.workspace.shell import Shell

_LARGEST = 500_000  # bytes; a larger file is data, or a program wrote it
_SHOWN = 30


async def tidy(shell: Shell, changes: Sequence[Change], timeout: float) -> str:
    """Format the changed files in place, and return the linter's new findings, a line each."""
    configs, runner = Configs(shell.root), Runner(shell, time.monotonic() + timeout)
    formatters: dict[Tool, dict[Path, bytes]] = defaultdict(dict)
    linters: dict[Tool, dict[Path, bytes]] = defaultdict(dict)
    for file, old in _earlier_texts(shell.root, changes).items():
        if formatter := formatter_for(configs, file):
            formatters[formatter][file] = old
        for linter in linters_for(configs, file):
            linters[linter][file] = old
    for tool, olds in formatters.items():
        await format_files(runner, tool, olds)
    lints = [lint for tool, olds in linters.items() for lint in await new_lints(runner, tool, olds)]
    lines = [_line(lint, shell.cwd) for lint in lints[:_SHOWN]]
    return redact("\n".join([*lines, f"... and {len(lints) - _SHOWN} more"] if lints[_SHOWN:] else lines))


def _earlier_texts(root: Path, changes: Sequence[Change]) -> dict[Path, bytes]:
    """What each changed file held before. A file that was moved is compared with the one that it was."""
    gone = {key: one.old for one in changes if one.status == "D" for key in (one.old, Path(one.path).name)}
    return {
        root / one.path: one.old or gone.get(one.new) or gone.get(Path(one.path).name, b"")
        for one in changes
        if one.status != "D" and not one.link and len(one.new) <= _LARGEST
        if ".planning" not in Path(one.path).parts
    }


def _line(lint: Lint, cwd: Path) -> str:
    file, cwd = lint.file.resolve(), cwd.resolve()
    where = file.relative_to(cwd) if file.is_relative_to(cwd) else file
    return f"{where}:{lint.line}: {lint.rule} {lint.message.splitlines()[0][:300] if lint.message else ''}"
