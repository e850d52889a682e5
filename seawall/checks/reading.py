"""From a command's exit code and output to an outcome."""

import re
from dataclasses import replace
from pathlib import Path

from seawall.checks import causes
from seawall.checks.findings import read_findings
from seawall.checks.model import Outcome
from seawall.checks.runners import Report, read_tests
from seawall.checks.workspaces import read_each
from seawall.workspace.shell import Result

_NO_TESTS = "No test ran: there are none, or all are skipped."
_CUT = re.compile(r"^\[[\d,]+ bytes left out\]$", re.M)


def read_result(name: str, command: str, result: Result, folder: Path, seconds: float) -> Outcome:
    output = result.output
    report = read_each(output, read_tests if name == "test" else read_findings)
    outcome = Outcome(name, command, "failed", output, tests=report.tests, failing=report.failing or None)
    if result.timed_out:
        return replace(outcome, partial=True, cause=causes.time_out(output, seconds))
    if result.code == 0:
        idle = report.tests == 0
        outcome = replace(outcome, silent=name == "test" and not report.tests and _says_nothing(output))
        return replace(outcome, status="no_tests" if idle else "passed", failing=[], cause=_NO_TESTS * idle)
    # A failing test may print anything, so once some have run, only the shell's own word counts.
    reported = (report.tests or report.failing) and result.code != 127 and "Error 127" not in output[-200:]
    if not reported and (missing := causes.missing_command(result.code, output)):
        return cannot_run(outcome, missing)
    if not reported and _found_nothing(command, result, report):
        cause = _NO_TESTS if name == "test" else "There is nothing to check yet."
        return replace(outcome, status="no_tests", cause=cause)
    killed = result.code > 128 and "mocha" not in report.runners  # which exits with its count of failures
    # Most runners count their failures, which shows whether any fell into the gap of a long output.
    cut = report.runners in ((), ("go test",)) and bool(_CUT.search(output))
    partial = killed or cut or not report.whole or causes.stops_early(command, output, report.runners, folder)
    cause = f"It ended with exit code {result.code}." if killed or not output.strip() else ""
    return replace(outcome, partial=partial, cause=cause)


def cannot_run(outcome: Outcome, said: str) -> Outcome:
    return replace(outcome, status="cannot_run", cause=f"`{outcome.command}` can't be run: {said}")


def _says_nothing(output: str) -> bool:
    """At most a line with no count or progress in it, besides a package manager's echo of the script."""
    lines = [line for line in output.splitlines() if line.strip() and not line.startswith((">", "$"))]
    return not lines or (len(lines) == 1 and not re.search(r"\d|^\s*\.+\s*$", lines[0]))


def _found_nothing(command: str, result: Result, report: Report) -> bool:
    """Whether it failed only because the tool counts having nothing to do as a failure."""
    if result.code == 5 and ("pytest" in command or "pytest" in report.runners):
        return True
    return causes.nothing_to_check(result.output)
