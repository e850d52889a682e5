"""Reading the output of `pnpm -r` and turbo, which mix their packages' lines and label each one."""

import re
from collections.abc import Callable

from seawall.checks.runners import Report, bounded_lines, total

_STARTED = re.compile(r"^(?:(\S+ [\w:.-]+)\$ |(\S+:\S+): cache (?:miss|hit|bypass))", re.M)
_FAILED = re.compile(r"^(?:Failed$|\s*ELIFECYCLE|npm (?:error|ERR!)|error Command failed)", re.M)
_TURBO_ENDED = re.compile(
    r"^ *Tasks: +(\d{1,9}) successful, (\d{1,9}) total(?:\n.*){0,4}\nFailed: +(.*)", re.M
)
_PNPM_WENT_ON = re.compile(r"^Summary: \d+ fails", re.M)


def read_each(output: str, read: Callable[[str], Report]) -> Report:
    """One report from those of the packages, with each failure's name after its package's label."""
    text = bounded_lines(output)
    parts: dict[str, list[str]] = {pnpm or turbo: [] for pnpm, turbo in _STARTED.findall(text)}
    if not parts:
        return read(output)
    rest: list[str] = []
    for line in text.split("\n"):
        label, _, said = f"{line} ".partition(": ")
        parts.get(label, rest).append(said[:-1] if label in parts else line)
    top = read("\n".join(rest))
    reports = [top] if top.runners or top.failing else []
    for label, lines in parts.items():
        report = read("\n".join(lines))
        failed = bool(report.failing or _FAILED.search("\n".join(lines)))
        names = [f"{label} {name}" for name in report.failing] or [label] * failed
        whole = report.whole if report.failing else not failed
        reports.append(report._replace(failing=names, whole=whole))
    return Report(
        tuple(runner for report in reports for runner in report.runners),
        total([report.tests for report in reports]),
        sorted(name for report in reports for name in report.failing),
        all(report.whole for report in reports) and _all_ran(text),
    )


def _all_ran(text: str) -> bool:
    """Unless told otherwise, both stop the other packages when one fails."""
    if ended := _TURBO_ENDED.search(text):
        return int(ended[1]) + len(ended[3].split(",")) == int(ended[2])
    return bool(_PNPM_WENT_ON.search(text))
