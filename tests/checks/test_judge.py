import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seawall.checks.judge import judge, new_failures
from seawall.checks.model import Check, Outcome


def came(status, name="test", **fields):
    return Outcome(name, "run-it", status, **fields)


def failed(*names, **fields):
    return came("failed", failing=list(names) or None, **fields)


def standing(outcome, *before, ran_tests=False, expected=()):
    return judge(outcome, before=before, ran_tests=ran_tests, expected=expected)


PASSED, NONE, MISSING = came("passed"), came("no_tests", tests=0), came("cannot_run")


@pytest.mark.parametrize(
    ("outcome", "before", "right"),
    [
        (PASSED, [failed("a")], "green"),
        (failed("a"), [], "red"),
        (failed("a"), [PASSED], "red"),
        (failed(), [NONE], "red"),
        (failed("a"), [MISSING], "red"),
        (NONE, [], "absent"),
        (NONE, [NONE], "absent"),
        (NONE, [PASSED], "red"),
        (came("passed", silent=True), [came("passed", tests=2)], "red"),
        (came("passed", silent=True), [PASSED], "green"),
        (NONE, [failed("a", tests=2)], "red"),
        (failed("a"), [failed("a", "b")], "red_before"),
        (failed("a", "b"), [failed("a"), failed("b")], "red_before"),
        (failed("a", "c"), [failed("a", "b")], "red"),
        (failed("a", "a #2"), [failed("a")], "red"),
        (failed("x.py::a"), [failed("x.py")], "red_before"),
        (failed("x.py"), [failed("x.py::a")], "red"),
        (failed(), [failed()], "unclear"),
        (failed("a"), [failed()], "unclear"),
        (failed("a", partial=True), [failed("a", partial=True)], "unclear"),
        (failed("b", partial=True), [failed("a", partial=True)], "unclear"),
        (failed("a", partial=True), [failed("a")], "red"),
        (failed(), [failed("a")], "red"),
        (MISSING, [], "cannot_run"),
        (MISSING, [MISSING], "cannot_run"),
        (MISSING, [PASSED], "cannot_run"),
    ],
)
def test_how_a_check_counts(outcome, before, right):
    assert standing(outcome, *before) == right


def test_tests_that_ran_earlier_in_the_phase_may_not_vanish():
    assert standing(NONE, NONE, ran_tests=True) == "red"


def test_one_suite_may_not_vanish_behind_another_that_passes():
    half = came("passed", idle=["npm test"])
    assert standing(half, PASSED) == "red"
    assert standing(half, half) == "green"


def test_an_app_that_stops_listening_is_red_and_a_linter_that_vanishes_is_a_question():
    assert standing(came("no_tests", "start"), came("passed", "start")) == "red"
    assert standing(came("no_tests", "lint"), came("passed", "lint")) == "cannot_run"


def test_only_the_failures_that_were_ruled_expected_are():
    before = failed("old")
    expected = new_failures(failed("old", "new.py"), [before])
    assert expected == ["new.py"]
    assert standing(failed("old", "new.py::a"), before, expected=expected) == "expected"
    assert standing(failed("new.py", "other"), before, expected=expected) == "red"
    assert standing(failed("old"), before, expected=expected) == "red_before"


def test_a_failure_with_no_name_can_be_expected_too():
    assert standing(failed(), PASSED, expected=new_failures(failed(), [PASSED])) == "expected"


NAMES = st.lists(st.sampled_from("abcd"), unique=True)
FAILURES = st.builds(lambda names, partial: failed(*names, partial=partial), NAMES, st.booleans())


@given(FAILURES, st.lists(FAILURES | st.just(PASSED), max_size=3), NAMES)
def test_a_failure_is_let_through_only_if_all_of_it_was_there_before(outcome, before, expected):
    result = standing(outcome, *before, expected=expected)
    assert result not in ("green", "absent")
    if result == "red_before":
        assert outcome.failing
        assert not outcome.partial
        assert all(any(name in (earlier.failing or ()) for earlier in before) for name in outcome.failing)


def test_checks_and_outcomes_survive_json():
    for value in (Check("lint", "a && b", ("a", "b"), ("b",)), failed("a", idle=["b"], partial=True)):
        assert type(value)(**json.loads(json.dumps(asdict(value)))) == value


NO_SERVER = came("cannot_run", output="bash: line 1: ./bin/serve: No such file or directory")
NO_PACKAGE = came("cannot_run", output="npm error enoent Could not read package.json: Error: ENOENT")
NO_SCRIPT = came("cannot_run", output='npm error Missing script: "tset"')
NO_RUNNER = came("cannot_run", output="bash: line 1: tests: command not found")


@pytest.mark.parametrize(
    ("outcome", "before", "ran", "to_come", "right"),
    [
        (NO_SERVER, NO_SERVER, False, ["bin/serve"], "absent"),
        (NO_SCRIPT, NO_PACKAGE, False, ["package.json"], "absent"),
        (NO_SERVER, NO_SERVER, False, ["bin/other"], "cannot_run"),
        (NO_SERVER, NO_SERVER, True, ["bin/serve"], "cannot_run"),
        (NO_SERVER, PASSED, False, ["bin/serve"], "cannot_run"),
        (NO_SCRIPT, NO_SCRIPT, False, ["package.json"], "cannot_run"),
        (NO_RUNNER, NO_RUNNER, False, ["tests"], "cannot_run"),
    ],
)
def test_a_check_whose_file_a_later_plan_creates_does_not_exist_yet(outcome, before, ran, to_come, right):
    assert judge(outcome, before=[before], ran_tests=ran, expected=(), to_come=to_come) == right
