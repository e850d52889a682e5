"""Running a plan's verify commands."""

from collections.abc import Iterable
from dataclasses import dataclass

from seawall.checks.causes import time_out
from seawall.checks.output import trim
from seawall.checks.runners import read_tests
from seawall.plans.verify import prepare
from seawall.workspace.shell import Shell


@dataclass(frozen=True)
class Proof:
    command: str
    passed: bool
    proves: bool  # False if it could not have failed: it always exits 0, or it ran no test
    output: str


async def run_verify(command: str, shell: Shell, roots: Iterable[str], timeout: float) -> Proof:
    prepared = prepare(command, tuple(roots), shell.cwd)
    result = await shell.run(prepared.script, timeout)
    passed = result.code == 0 and not result.timed_out
    hollow = passed and read_tests(result.output).tests == 0
    note = time_out(result.output, timeout) if result.timed_out else "No test ran." if hollow else ""
    output = f"{trim(result.output)}\n{note}".strip()
    if not passed and not output:
        output = f"It exited with code {result.code} and printed nothing."
    return Proof(command, passed, prepared.proves and not hollow, output)
