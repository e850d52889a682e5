"""The samples are what the real tools printed for small projects of ours; the last line is the exit code."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seawall.checks.reading import read_result
from seawall.workspace.shell import Result

SAMPLES = Path(__file__).with_name("samples")


def sample(name):
    output, _, code = (SAMPLES / f"{name}.txt").read_text(encoding="utf-8").rpartition("exit ")
    return output.replace("/project/", ""), int(code)


def read(output, code=1, check="test", command="run-it", folder=SAMPLES, timed_out=False):
    return read_result(check, command, Result(code, output, 0, timed_out), folder, 5)


@pytest.mark.parametrize(
    ("name", "tests", "failing"),
    [
        (
            "pytest",
            4,
            ["tests/test_a.py::Cart::test_sub(i=1)", "tests/test_a.py::Cart::test_totals", "tests/test_b.py"],
        ),
        ("pytest-qq", 3, ["tests/test_a.py::Cart::test_sub(i=1)", "tests/test_a.py::Cart::test_totals"]),
        (
            "unittest",
            3,
            ["tests.test_a::Cart.test_sub (i=1)", "tests.test_a::Cart.test_totals", "tests.test_b"],
        ),
        ("node-tap", 3, ["test/a.test.js::cart > totals", "test/a.test.js::tax > totals", "test/b.test.js"]),
        ("node-spec", 3, ["test/a.test.js::totals", "test/a.test.js::totals #2", "test/b.test.js"]),
        ("jest", 2, ["a.test.js::cart \u203a totals", "b.test.js"]),
        ("vitest", 2, ["a.test.js::cart > totals", "b.test.js"]),
        ("mocha", 4, ["cart > empties", "cart > totals", "top"]),
        ("go", 2, ["shop/cart::TestTotals/empty", "shop/tax"]),
        ("go-quiet", 1, ["shop/cart::TestTotals/empty"]),
        ("cargo", 3, ["lib::tests::totals", "test api::totals"]),
    ],
)
def test_every_failing_test_is_named_and_the_rest_are_counted(name, tests, failing):
    outcome = read(*sample(name))
    assert (outcome.status, outcome.tests, outcome.failing, outcome.partial) == (
        "failed",
        tests,
        failing,
        False,
    )


@pytest.mark.parametrize(
    "name",
    [path.stem for kind in ("none", "skipped", "nodir") for path in sorted(SAMPLES.glob(f"*-{kind}.txt"))],
)
def test_a_run_with_no_tests_or_only_skipped_ones_is_not_a_pass(name):
    assert read(*sample(name)).status == "no_tests"


@pytest.mark.parametrize(
    ("name", "label", "tests", "stopped", "went_on"),
    [
        ("pnpm-r", "packages/lib test", 2, "Exit status 1", "Summary: 1 fails, 1 passes"),
        ("turbo", "lib:test", 3, "1 successful", "2 successful"),
    ],
)
def test_a_workspaces_packages_are_read_apart(name, label, tests, stopped, went_on):
    output, _ = sample(name)
    outcome = read(output)
    assert (outcome.tests, outcome.failing, outcome.partial) == (tests, [f"{label} a.test.js::a"], True)
    assert not read(output.replace(stopped, went_on)).partial


def test_a_package_that_fails_without_a_name_leaves_the_list_incomplete():
    outcome = read("a test$ run\na test: Segmentation fault\na test: Failed\nSummary: 1 fails, 0 passes")
    assert (outcome.failing, outcome.partial) == (["a test"], True)


def test_a_very_quiet_pytest_is_still_read():
    assert read("ss     [100%]\n", 0).status == "no_tests"
    assert read("", 5, command="pytest -qq").status == "no_tests"
    assert read(".s.    [100%]\n", 0).tests == 2


def test_a_pass_that_gives_no_count_is_a_pass():
    for output, code in (sample("go-ok"), ("all good\n", 0)):
        assert (read(output, code).status, read(output, code).tests) == ("passed", None)


def test_a_failure_after_an_empty_test_run_is_a_failure():
    assert read("No tests found, exiting with code 0\nsomething else broke\n").status == "failed"
    assert read(sample("go-none")[0] + "something else broke\n").status == "failed"


@pytest.mark.parametrize(
    "name",
    ["pytest-x", "pytest-collect", "jest-bail", "go-panic", "cargo-stops", "cargo-compile", "mocha-load"],
)
def test_a_run_that_says_it_stopped_early_is_partial(name):
    outcome = read(*sample(name))
    assert (outcome.status, outcome.partial) == ("failed", True)


@pytest.mark.parametrize(
    ("name", "command", "partial"),
    [
        ("mocha", "mocha --bail", True),
        ("mocha", "mocha -b", True),
        ("vitest", "vitest run --bail=1", True),
        ("vitest", "vitest run --bail=0", False),
        ("unittest", "python3 -m unittest -vf", True),
        ("unittest", "python3 manage.py test --failfast", True),
        ("go", "go test -failfast ./...", True),
        ("pytest", "pytest && npm test", True),
        ("pytest", "pytest a && pytest b", True),
        ("pytest", "cd api && ruff check . && pytest", False),
    ],
)
def test_a_command_that_gives_up_without_saying_so_is_partial(name, command, partial):
    assert read(*sample(name), command=command).partial is partial


def test_giving_up_is_seen_behind_npm_and_in_configuration(tmp_path):
    output, code = sample("mocha")
    assert not read(f"\n> test\n> mocha\n{output}", code, command="npm test", folder=tmp_path).partial
    assert read(f"\n> test\n> mocha && tsd\n{output}", code, command="npm test", folder=tmp_path).partial
    (tmp_path / ".mocharc.json").write_text('{"bail": true}')
    assert read(output, code, command="npm test", folder=tmp_path).partial


def test_failures_that_fell_out_of_a_long_output_are_not_taken_for_none():
    output, code = sample("pytest")
    assert read(output.replace("ERROR tests/test_b.py\n", ""), code).partial
    assert read("[12,000 bytes left out]\n" + sample("go")[0]).partial


def test_a_pytest_parameter_may_hold_anything():
    listed = "=== short test summary info ===\nFAILED t.py::test_a[1 - 2] - assert [1] - 2\n1 failed in 0.1s"
    assert read(listed).failing == ["t.py::test_a[1 - 2]"]


def test_two_runners_behind_one_command_are_both_read():
    outcome = read(sample("pytest")[0] + sample("jest")[0])
    assert (outcome.tests, len(outcome.failing)) == (6, 5)


@pytest.mark.parametrize(
    ("output", "code"),
    [
        sample("npm-missing"),
        sample("node-missing"),
        ("bash: line 1: pytest: command not found", 127),
        ("/my café/.venv/bin/python3: No module named pytest", 1),
        ("python3: can't open file 'run.py': [Errno 2] No such file or directory", 2),
        ("sh: 0: cannot open run.sh: No such file", 2),
        ("make: *** No rule to make target 'test'.  Stop.", 2),
        ("1 passed in 0.1s\nmake: tox: No such file or directory\nmake: *** [Makefile:3: test] Error 127", 2),
        (" ERR_PNPM_NO_SCRIPT  Missing script: test", 1),
        ('error Command "test" not found.', 1),
        ("error: no such command: `nextest`", 101),
    ],
)
def test_a_missing_command_module_or_script_cannot_run(output, code):
    assert read(output, code).status == "cannot_run"


@pytest.mark.parametrize(
    "output",
    [
        "Traceback (most recent call last):\nModuleNotFoundError: No module named 'shop.tax'",
        "make: *** No rule to make target 'tax.c', needed by 'test'.  Stop.",
        "sh: 1: convert: not found\n1 failed in 0.1s",
        sample("mocha-load")[0],
    ],
)
def test_something_missing_in_the_projects_own_code_is_a_failure(output):
    assert read(output).status == "failed"


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("ruff", 5, "m.py: F401 `os` imported but unused"),
        ("ruff-format", 1, "m.py: unformatted: File would be reformatted"),
        ("flake8", 4, "m.py: F401 'os' imported but unused"),
        ("black", 1, "m.py: would reformat"),
        ("mypy", 2, "m.py: error: Incompatible types"),
        ("pyright", 3, 'm.py: error: "y" is not defined'),
        ("tsc", 2, "a.ts: error TS2322"),
        ("eslint", 2, "a.js: error 'foo' is not defined"),
        ("prettier", 1, "a.js: [warn]"),
        ("go-vet", 1, "tax/a_test.go: undefined: gone"),
        ("cargo-compile", 1, "src/lib.rs: error[E0425]"),
    ],
)
def test_findings_have_keys_that_are_counted_when_repeated(name, count, first):
    keys = read(*sample(name), check="lint").failing
    assert len(set(keys)) == count
    assert keys[0].startswith(first)


def test_a_finding_that_only_moved_keeps_its_key():
    line = "a.py:{0}:1: F811 redefinition of 'x' from line {0}\n"
    line += "a.py:{0}:80: E501 line too long ({0} > 79 characters)"
    assert read(line.format(90), check="lint").failing == read(line.format(120), check="lint").failing


def test_each_failed_hook_is_keyed_by_its_findings_or_else_by_what_it_said():
    output = (
        "ruff.......Failed\n- hook id: ruff\n- exit code: 1\n\nm.py:1:8: F401 unused\nFound 1 error.\n\n"
        "yaml.......(no files to check)Skipped\n"
        "todo.......Failed\n- hook id: todo\n- exit code: 1\n\nNOTES:7:TODO pay\n"
    )
    keys = ["ruff", "ruff: m.py: F401 unused", "todo", "todo: NOTES:TODO pay"]
    assert read(output, check="pre-commit").failing == keys


def test_output_of_an_unknown_tool_names_nothing():
    assert read("3 problems", check="lint").failing is None
    assert read("it broke").failing is None


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("Tests: 1 passed, 1 total\n\nWatch Usage\n Press q to quit watch mode.", "watch mode"),
        (" PASS  Waiting for file changes...", "watch mode"),
        ("Ok to proceed? (y) ", "waiting for input"),
        ("Password: ", "waiting for input"),
        ("collecting ...", "check_seconds"),
    ],
)
def test_a_time_out_names_its_cause(output, cause):
    outcome = read(output, 124, timed_out=True)
    assert (outcome.status, outcome.partial) == ("failed", True)
    assert cause in outcome.cause


LINES = sorted({line for path in SAMPLES.iterdir() for line in path.read_text(encoding="utf-8").splitlines()})


@given(
    st.lists(st.sampled_from(LINES) | st.text(max_size=20)),
    st.sampled_from(["test", "lint"]),
    st.integers(1, 255),
)
def test_no_output_turns_a_failing_exit_code_into_a_pass(lines, check, code):
    outcome = read("\n".join(lines), code, check)
    assert outcome.status != "passed"
    assert len(set(outcome.failing or ())) == len(outcome.failing or ())
