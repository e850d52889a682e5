"""How checks count, from the plan's commit to the user's branch."""

import socket
import sys

import pytest

from seawall.rehearsal.replies import Reply, bash, finish, result, write
from tests.phases import UNITTEST, asked, done, plan, run, set_up, states, status, task, test_file, writes
from tests.runs.talk import answer, summary, told, tracked

GIVES_UP = [[Reply(result(verdict="needs_human", diagnosis="Only you can tell."))]]
FAILING = test_file("self.assertEqual(1, 2)")
PYTHON = f"{sys.executable} -S"
# In a worktree that has just been checked out, it fails once.
FLAKY = test_file(
    "import os; mark = os.environ['TMPDIR'] + '/ran'; first = not os.path.exists(mark); "
    "open(mark, 'w').close(); self.assertFalse(first)"
)


def test_no_debugger_is_paid_for_a_test_that_was_red_before_or_is_flaky(repo):
    set_up(repo, {"01-01": plan("tests/test_moody.py")}, files={"tests/test_old.py": FAILING})
    ended = run(repo, {"executor": [writes({"tests/test_moody.py": FLAKY})]})

    assert ended.returncode == 0, ended.said
    assert not asked(ended, "debugger")
    closing = ended.stdout.rpartition("landed")[2]
    assert "flaky" in closing and "test_moody" in ended.stdout and "failed before this phase" in ended.stdout
    assert "flaky" in summary(repo)


def test_a_test_that_failed_by_chance_at_the_start_is_not_excused_when_it_breaks(repo):
    start = set_up(repo, {"01-01": plan("tests/test_moody.py")}, files={"tests/test_moody.py": FLAKY})
    ended = run(repo, {"executor": [writes({"tests/test_moody.py": FAILING})], "debugger": GIVES_UP})

    assert ended.returncode == 3, ended.said
    assert "1 != 2" in asked(ended, "debugger")[0].brief
    assert repo.git("rev-parse", "HEAD") == start


def test_a_new_failure_is_red_beside_an_old_one_and_the_debugger_may_call_for_a_person(repo):
    start = set_up(repo, {"01-01": plan("tests/test_new.py")}, files={"tests/test_old.py": FAILING})
    ended = run(repo, {"executor": [writes({"tests/test_new.py": FAILING})], "debugger": GIVES_UP})

    assert ended.returncode == 3, ended.said
    (debugger,) = asked(ended, "debugger")
    new = debugger.brief.partition("What is new:")[2].partition("\n")[0]
    assert "test_new" in new and "test_old" not in new
    assert "Only you can tell." in status(repo)["questions"][0]["text"]
    assert repo.git("rev-parse", "HEAD") == start


def test_a_missing_command_and_an_unreadable_old_failure_are_each_asked_about_once(repo):
    checks = {"build_command": "mkdir -p dist && touch dist/app", "test_command": "no-such-runner --all"}
    start = set_up(repo, {"01-01": plan("a.py")}, {"checkpoint": checks})
    missing = run(repo, {"executor": [writes(["a.py"])]})

    assert missing.returncode == 3, missing.said
    assert "no-such-runner" in status(repo)["questions"][0]["text"]
    assert not asked(missing, "debugger") and repo.git("rev-parse", "HEAD") == start

    # The build is known to pass by now, but the tests still need what it makes.
    checks |= {"test_command": f"test -e dist/app && {UNITTEST}", "lint_command": "echo Untidy; exit 1"}
    repo.write({".claude/seawall.json": {"checkpoint": checks}})
    unclear = run(repo, {})
    assert (unclear.returncode, unclear.requests) == (3, []), unclear.said
    assert "failed before this phase too" in answer(repo, "accept")["text"]

    accepted = run(repo, {})
    assert (accepted.returncode, accepted.requests) == (0, []), accepted.said
    assert "a.py" in tracked(repo) and "go on without it" in summary(repo)


@pytest.mark.parametrize(
    ("path", "text", "noticed"),
    [
        ("tests/test_base.py", "x = 1\n", "tests were deleted"),
        ("ci.sh", "echo ok\n", "ci.sh: the test script or its configuration was edited"),
    ],
)
def test_a_suite_that_has_stopped_running_tests_is_red(repo, path, text, noticed):
    start = set_up(
        repo, {"01-01": plan(path)}, {"checkpoint": {"test_command": "sh ci.sh"}}, {"ci.sh": UNITTEST}
    )
    executor = [Reply(bash(f"printf '{text}' > {path}"), finish(1, "simplify")), Reply(done())]
    ended = run(repo, {"executor": [executor], "debugger": GIVES_UP})

    assert ended.returncode == 3, ended.said
    assert noticed in told(ended)[0][-1] and noticed in asked(ended, "validator")[0].brief
    assert "now finds nothing to run" in asked(ended, "debugger")[0].brief
    assert repo.git("rev-parse", "HEAD") == start


def test_an_app_that_says_it_is_ready_and_dies_fails_though_another_process_holds_its_port(repo):
    serves = "import socket, time\nserver = socket.create_server(('127.0.0.1', {}))\n"
    ready = "print('Ready', flush=True)\n"
    works = serves.format(0) + ready + "time.sleep(600)\n"
    checks = {"start_command": f"{PYTHON} app.py", "ready_pattern": "Ready"}
    start = set_up(repo, {"01-01": plan("app.py")}, {"checkpoint": checks}, {"app.py": works})
    with socket.create_server(("127.0.0.1", 0)) as other:
        clashes = ready + serves.format(other.getsockname()[1]) + "time.sleep(600)\n"
        executor = [Reply(write("app.py", clashes), done())]
        ended = run(repo, {"executor": [executor], "debugger": GIVES_UP})

    assert ended.returncode == 3, ended.said
    assert "The start check failed" in (brief := asked(ended, "debugger")[0].brief)
    assert "Address already in use" in brief
    assert repo.git("rev-parse", "HEAD") == start


def test_serial_checks_never_overlap_and_each_has_a_free_port(repo, tmp_path):
    database = tmp_path / "database"
    database.mkdir()
    binds = f"{PYTHON} -c \"import socket; socket.create_server(('127.0.0.1', $PORT))\""
    alone = f"mkdir {database}/lock && {binds} && sleep 0.3 && rmdir {database}/lock"
    settings = {
        "checkpoint": {"serial": True, "test_command": alone},
        "sandbox": {"writable": [str(database)]},
    }
    set_up(repo, {"01-01": plan(task("a.py", alone)), "01-02": plan(task("b.py", alone))}, settings)
    ended = run(repo, {"executor 01-01": [writes(["a.py"])], "executor 01-02": [writes(["b.py"])]})

    assert ended.returncode == 0, ended.said
    assert len(ended.requests) == 4 and "flaky" not in ended.stdout.lower()
    assert states(repo) == {"01-01": "landed", "01-02": "landed"}
