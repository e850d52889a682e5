"""How an outcome counts, given what the same check did on the user's own commits."""

from collections.abc import Collection, Sequence
from typing import Literal

from seawall.checks.causes import missing_files
from seawall.checks.model import Outcome

Standing = Literal["green", "red", "absent", "red_before", "expected", "unclear", "cannot_run"]


def judge(
    outcome: Outcome,
    *,
    before: Sequence[Outcome],
    ran_tests: bool,
    expected: Collection[str],
    to_come: Collection[str] = (),
) -> Standing:
    """`to_come` are the files that plans which have yet to land declare."""
    # Also when a plan removed the script: it may have been meant to, and a recovery may not edit it back.
    if outcome.status == "cannot_run":
        return "absent" if not ran_tests and _is_yet_to_be_written(outcome, before, to_come) else "cannot_run"
    if _stopped_working(outcome, before) or (outcome.status == "no_tests" and ran_tests):
        return "red" if outcome.name in ("test", "start") else "cannot_run"
    if outcome.status == "no_tests":
        return "absent"
    if outcome.status == "passed":
        return "green"
    return _judge_failure(outcome, before, set(expected))


def new_failures(outcome: Outcome, before: Sequence[Outcome]) -> list[str]:
    """What fails now and did not at the start: the names to keep when a failure is ruled `expected`."""
    if not outcome.failing:
        return [f"the {outcome.name} check"] if outcome.status == "failed" else []
    known = {name for earlier in before for name in earlier.failing or ()}
    return [name for name in outcome.failing if not _among(name, known)]


def _judge_failure(outcome: Outcome, before: Sequence[Outcome], expected: set[str]) -> Standing:
    new = new_failures(outcome, before)
    # This holds delivery back, so it is safe even after a run that stopped early.
    if new and all(_among(name, expected) for name in new):
        return "expected"
    red = [earlier for earlier in before if earlier.status == "failed"]
    if not red:
        return "red"
    if not new and not outcome.partial:
        return "red_before"
    # Only against a whole list is a failure known to be new. Stopping early is then new as well.
    return "red" if all(earlier.failing and not earlier.partial for earlier in red) else "unclear"


def _is_yet_to_be_written(outcome: Outcome, before: Sequence[Outcome], to_come: Collection[str]) -> bool:
    """Only a missing file counts. A script that an existing package.json lacks may be a typing mistake."""
    lacking = {file for one in (*before, outcome) for file in missing_files(one.output)}
    return all(earlier.status == "cannot_run" for earlier in before) and not lacking.isdisjoint(to_come)


def _stopped_working(outcome: Outcome, before: Sequence[Outcome]) -> bool:
    """Whether a step has nothing to do that had something at the start, though other steps may pass."""
    worked = [earlier for earlier in before if earlier.status in ("passed", "failed")]
    if outcome.status == "no_tests":
        # A test run that failed before its first test has not run any.
        return any(earlier.status == "passed" or earlier.tests for earlier in worked)
    if outcome.silent and any(earlier.tests for earlier in worked):
        return True
    return any(step not in earlier.idle for earlier in worked for step in outcome.idle)


def _among(name: str, names: set[str]) -> bool:
    """A file or package that could not even be loaded stands for every test in it."""
    return name in names or name.partition("::")[0] in names
