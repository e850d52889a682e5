"""Running one check in a worktree."""

import time
from collections.abc import Iterable
from dataclasses import replace

from seawall.checks.causes import missing_command
from seawall.checks.model import Check, Outcome, Status
from seawall.checks.output import trim
from seawall.checks.reading import cannot_run, read_result
from seawall.checks.runners import numbered, total
from seawall.checks.start import start_app
from seawall.plans.verify import prepare
from seawall.settings import Settings
from seawall.workspace.shell import Shell

OUTPUT_LIMIT = 6000

_WORST_FIRST: tuple[Status, ...] = ("cannot_run", "failed", "passed", "no_tests")
# Seawall works on a branch of its own, or on none, whatever the user's is called.
_HOOKS_ENV = {"SKIP": "no-commit-to-branch"}
# Only files that were clean are put back. checkout-index leaves the index alone, which is read-only here.
_NOTE_DIRTY = '{ echo /; git diff --name-only; } > "$TMPDIR/dirty-before"'
_PUT_BACK = """exec 2>/dev/null; cd "$(git rev-parse --show-toplevel)" &&
git diff --name-only | grep -vxFf "$TMPDIR/dirty-before" > "$TMPDIR/rewritten" &&
git checkout-index --force --stdin < "$TMPDIR/rewritten"; cat "$TMPDIR/rewritten"; rm "$TMPDIR/rewritten"
"""


async def run_check(check: Check, shell: Shell, settings: Settings, roots: Iterable[str] = ()) -> Outcome:
    """`roots` are the project's absolute paths, which a command from the settings may name."""
    began = time.monotonic()
    outcomes = []
    for step in check.steps or (check.command,):
        script = step if check.steps else prepare(step, roots, shell.cwd).script
        if check.name == "start":
            outcome = await _start(step, script, shell, settings, step in check.guessed)
        else:
            outcome = await _run(check.name, step, script, shell, settings["checkpoint.check_seconds"])
        if outcome.status == "cannot_run" and step in check.guessed:
            outcome = replace(outcome, status="no_tests")
        outcomes.append(outcome)
    return replace(_combine(check, outcomes), seconds=round(time.monotonic() - began, 3))


async def _start(command: str, script: str, shell: Shell, settings: Settings, guessed: bool) -> Outcome:
    start = await start_app(script, shell, settings)
    outcome = Outcome("start", command, "passed", _relative(start.output, shell), cause=start.fault)
    if not start.fault:
        return outcome
    if start.code and (missing := missing_command(start.code, outcome.output)):
        return cannot_run(outcome, missing)
    # It names no failure: one crash hides the next, so a red start never shows that nothing new is wrong.
    return replace(outcome, status="no_tests" if guessed and start.no_server else "failed")


async def _run(name: str, command: str, script: str, shell: Shell, seconds: float) -> Outcome:
    # Linters fix files as they go. Those are put back, so that later checks see the tree that will land.
    guarded = name in ("lint", "pre-commit") and (await shell.run(_NOTE_DIRTY, seconds)).code == 0
    result = await shell.run(script, seconds, _HOOKS_ENV if name == "pre-commit" else None)
    rewritten = (await shell.run(_PUT_BACK, seconds)).output.splitlines() if guarded else []
    result = replace(result, output=_relative(result.output, shell))
    outcome = read_result(name, command, result, shell.cwd, seconds)
    if name == "pre-commit" and outcome.status == "failed":
        notes = [f"{path}: a hook rewrites it" for path in rewritten]
        output = "\n".join([outcome.output, *notes])
        return replace(outcome, output=output, failing=[*(outcome.failing or ()), *notes])
    return outcome


def _relative(output: str, shell: Shell) -> str:
    """Without the worktree's place, so that names compare across worktrees and paths hold in any of them."""
    for place, name in ((shell.scratch, "$TMPDIR/"), (shell.cwd, ""), (shell.root, "")):
        for spelling in (place.resolve().as_uri(), f"file://{place}", str(place.resolve()), str(place)):
            output = output.replace(f"{spelling}/", name)
    return output


def _combine(check: Check, outcomes: list[Outcome]) -> Outcome:
    """One outcome from those of the steps. Its output is that of the steps that decide it."""
    status = min((outcome.status for outcome in outcomes), key=_WORST_FIRST.index)
    deciding = [outcome for outcome in outcomes if outcome.status == status]
    failed = [outcome for outcome in outcomes if outcome.status == "failed"]
    several = len(outcomes) > 1
    lines = []
    for outcome in deciding:
        lines += [f"$ {outcome.command}"] if several else []
        lines += [trim(outcome.output, OUTPUT_LIMIT // len(deciding)), outcome.cause]
    names = [name for outcome in failed for name in outcome.failing or ([outcome.command] if several else [])]
    return Outcome(
        check.name,
        check.command,
        status,
        "\n".join(filter(None, lines)),
        tests=total([outcome.tests for outcome in outcomes]),
        failing=numbered(names) or (None if status in ("failed", "cannot_run") else []),
        partial=any(outcome.partial or not outcome.failing for outcome in failed),
        idle=[outcome.command for outcome in outcomes if outcome.status == "no_tests"],
        silent=all(outcome.silent for outcome in outcomes),
        cause=" ".join(outcome.cause for outcome in outcomes if outcome.cause),
    )
