"""Checks run for real: the sandbox, git, make, pytest and small servers on loopback."""

import asyncio
import os
import socket
import sys
from pathlib import Path

import pytest

from seawall.checks import start
from seawall.checks.detect import find_checks
from seawall.checks.judge import judge
from seawall.checks.model import Check
from seawall.checks.run import run_check
from seawall.checks.verify import run_verify
from seawall.settings import load_settings
from seawall.workspace.project import find_project
from seawall.workspace.sandbox import probe_sandbox
from seawall.workspace.shell import Shell

SERVER = 'python3 -m http.server --bind 127.0.0.1 "$PORT"'


@pytest.fixture
def shell(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    (tmp_path / "scratch").mkdir()
    sandbox = probe_sandbox(find_project(repo.path), load_settings(repo.path))
    return Shell(sandbox, repo.path, repo.path, tmp_path / "scratch")


@pytest.fixture
def run(shell):
    def run(check, command=None, roots=(), **more):
        settings = load_settings(shell.cwd) | {f"checkpoint.{key}": value for key, value in more.items()}
        if command:
            check = Check(check, command)
        elif isinstance(check, str):
            check = next(found for found in find_checks(shell.cwd, settings) if found.name == check)
        return asyncio.run(run_check(check, shell, settings, roots))

    return run


def guess(name, *steps):
    return Check(name, " && ".join(steps), steps, steps)


def standing(outcome, *before):
    return judge(outcome, before=before, ran_tests=False, expected=())


def test_a_new_failure_shows_behind_an_old_one_even_with_x_in_the_configuration(repo, run):
    repo.write(
        {
            "pytest.ini": "[pytest]\naddopts = -x",
            "test_a.py": "import gone",
            "test_b.py": "def test_b(): pass",
        }
    )
    before = run("test")
    assert standing(before, before) == "red_before"
    repo.write({"test_b.py": "def test_b(): assert 1 == 2"})
    after = run("test")
    assert (after.failing, standing(after, before)) == (["test_a.py", "test_b.py::test_b"], "red")
    assert "assert 1 == 2" in after.output
    assert str(repo.path) not in after.output


@pytest.mark.parametrize(("rest", "partial"), [("", False), ("\techo more tests\n", True)])
def test_make_may_have_stopped_before_its_last_line(repo, run, rest, partial):
    case = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): self.fail()\n"
    repo.write({"Makefile": f"test:\n\tpython3 -m unittest\n{rest}", "test_a.py": case})
    outcome = run("test")
    assert (outcome.failing, outcome.partial) == (["test_a::A.test_a"], partial)


def test_a_missing_command_is_a_question_unless_it_was_a_guess(run):
    assert run("test", "no-such-runner | tail -5").status == "cannot_run"
    assert run("test", "python3 -m no_such_runner").status == "cannot_run"
    guessed = run(guess("lint", "no-such-linter"))
    assert standing(guessed, guessed) == "absent"
    assert "no-such-linter" in guessed.cause


def test_every_step_runs_though_an_earlier_one_fails(run):
    outcome = run(guess("lint", "echo 'a.py:1: old'; false", "no-such-linter", "echo 'b.js:2:1: new'; false"))
    assert (outcome.failing, outcome.idle) == (["a.py: old", "b.js: new"], ["no-such-linter"])


def test_a_setting_that_names_the_users_checkout_tests_the_worktree(run):
    assert run("test", "cd /home/ann/shop && test -f README.md", roots=["/home/ann/shop"]).status == "passed"


def test_files_that_a_linter_rewrites_are_put_back(repo, run):
    assert run("lint", "echo tidied > README.md").status == "passed"
    assert repo.read("README.md") == "A project.\n"
    hook = "echo tidied > README.md; printf 'tidy....Failed\\n- hook id: tidy\\n'; false"
    assert run("pre-commit", hook).failing == ["README.md: a hook rewrites it", "tidy"]
    assert repo.git("status", "--short") == ""


def test_uncommitted_work_is_never_put_back(repo, run):
    repo.commit({"thé list.txt": "Tea.\n"})
    repo.write({"README.md": "Not committed yet.\n"})
    run("lint", "echo tidied > 'thé list.txt'")
    assert (repo.read("README.md"), repo.read("thé list.txt")) == ("Not committed yet.\n", "Tea.\n")


def test_a_check_that_never_ends_is_stopped(run):
    outcome = run("test", "sleep 600", check_seconds=0.2)
    assert (outcome.status, outcome.partial) == ("failed", True)
    assert "Stopped after 0.2 s" in outcome.output


class TestTheAppStarts:
    @pytest.fixture
    def port(self):
        with socket.create_server(("127.0.0.1", 0)) as holder:
            yield holder

    @pytest.mark.parametrize(
        "signs", [{}, {"ready_pattern": r"port \d+", "ready_url": "http://127.0.0.1:$PORT/README.md"}]
    )
    def test_when_it_listens_or_gives_the_signs_that_are_set(self, run, signs):
        assert run("start", SERVER, **signs).status == "passed"

    def test_and_is_stopped_afterwards(self, run, port):
        number = port.getsockname()[1]
        port.close()
        assert run("start", f"PORT={number}; {SERVER} & wait", ready_port=number).status == "passed"
        socket.create_server(("127.0.0.1", number)).close()

    def test_not_when_it_prints_its_ready_line_and_dies(self, run, monkeypatch):
        monkeypatch.setattr(start, "SETTLE_SECONDS_WITHOUT_PORT", 60)  # it ends with the app
        outcome = run("start", "echo ready; sleep 0.2; exit 0", ready_pattern="^ready$")
        assert outcome.status == "failed"
        assert "just after it seemed ready" in outcome.cause

    def test_not_when_another_process_holds_its_port(self, run, port):
        number = port.getsockname()[1]
        outcome = run("start", f"PORT={number}; {SERVER}", ready_port=number)
        assert "Another process holds its port" in outcome.cause
        assert (standing(outcome), standing(outcome, outcome)) == ("red", "unclear")

    def test_not_when_a_reloader_outlives_its_crash(self, run):
        outcome = run(guess("start", "echo '[nodemon] app crashed - waiting for file changes'; sleep 600"))
        assert (outcome.status, "crashed" in outcome.cause) == ("failed", True)

    def test_not_when_it_is_never_ready(self, run):
        outcome = run("start", "sleep 600", ready_pattern="ready", start_seconds=0.2)
        assert outcome.status == "failed"
        assert "never printed a line that matches `ready`" in outcome.cause

    @pytest.mark.parametrize("command", ["echo usage", "sleep 600"])
    def test_and_a_guess_that_is_no_server_is_absent(self, run, command):
        outcome = run(guess("start", command), start_seconds=0.2)
        assert standing(outcome, outcome) == "absent"


class TestVerifyCommands:
    def prove(self, shell, *commands, timeout=60):
        return [asyncio.run(run_verify(command, shell, ["/home/ann/shop"], timeout)) for command in commands]

    def test_run_in_the_worktree_and_tail_hides_no_failure(self, shell):
        proofs = self.prove(shell, "cd /home/ann/shop && ls README.md", "false | tail -1")
        assert [(proof.passed, proof.proves) for proof in proofs] == [(True, True), (False, True)]
        assert "code 1" in proofs[1].output

    def test_prove_nothing_if_they_cannot_fail_or_run_no_test(self, shell):
        proofs = self.prove(shell, "false || true", "python3 -c \"print('1 skipped in 0.01s')\"")
        assert [(proof.passed, proof.proves) for proof in proofs] == [(True, False), (True, False)]

    def test_say_when_they_are_missing_or_out_of_time(self, shell):
        assert "not found" in self.prove(shell, "no-such-runner")[0].output
        [proof] = self.prove(shell, "sleep 600", timeout=0.2)
        assert (proof.passed, "Stopped after" in proof.output) == (False, True)
