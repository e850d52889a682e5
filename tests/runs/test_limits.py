"""Money, rate limits, memory, the disk, and agents or checks that never end."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Failure, Reply, Stall, bash, finish, result, usage_limit, write
from tests.phases import asked, done, plan, run, set_up, states, status, task, writes
from tests.runs.outside import ONE_FILE, processes, run_for_free

FOUR = {f"01-0{n}": f"{name}.py" for n, name in enumerate("abcd", 1)}


def test_the_billing_source_comes_first_and_a_rejected_key_stops_the_run(repo, home):
    set_up(repo, {"01-01": plan("a.py")})
    (home / ".claude").mkdir()
    (home / ".claude/.claude.json").write_text('{"oauthAccount": {}}')
    ended = run(repo, {"executor": [[Failure(401)]]})

    assert "ANTHROPIC_API_KEY, billed per token; it overrides your Claude login" in ended.stdout
    assert ended.returncode == 2 and "auth login" in ended.stderr, ended.said
    assert len(ended.requests) <= 3
    assert run(repo, ONE_FILE).returncode == 0
    assert status(repo)["plans"][0]["attempts"] == 1


def test_restarting_buys_no_more_attempts_or_debuggers(repo):
    settings = {
        "checkpoint": {"test_command": "test ! -e a.py"},
        "recovery": {"max_attempts": 1},
        "retries": 0,
    }
    set_up(repo, {"01-01": plan("a.py"), "01-02": plan("b.py")}, settings)
    guess = result(verdict="fix", diagnosis="A guess", files=["a.py"], action="Change it.")
    script = {
        "executor 01-01": [writes(["a.py"]), writes({"a.py": "x = 2\n"})],
        "executor 01-02": [[Reply(text="I give up.")]],
        "debugger": [[Reply(guess)]],
    }
    assert len(asked(run(repo, script), "debugger")) == 1

    run_for_free(repo, 1)
    repo.seawall("clean")
    repo.commit({"README.md": "Moved on.\n"})
    run_for_free(repo, 1)
    assert states(repo) == {"01-01": "failed", "01-02": "failed"}


def test_restarting_buys_no_more_money(repo):
    set_up(repo, {"01-01": plan("a.py")}, {"budget": {"run_usd": 0.1}})
    costly = Reply(bash("true"), usage={"input_tokens": 10, "output_tokens": 30_000})
    ended = run(repo, lambda request: costly)
    assert (ended.returncode, len(ended.requests)) == (3, 1), ended.said
    assert "budget.run_usd" in run_for_free(repo, 3).said


def test_rate_limits_are_waited_out_and_cost_no_attempt(repo):
    set_up(repo, {"01-01": plan("a.py")}, {"retries": 0})
    resets = []

    def script(request):
        if request.role == "validator":
            return Reply(result(verdict="pass"))
        if not resets:
            resets.append(int(time.time()) + 3)
            return usage_limit(resets[0])
        return next(faults, writes(["a.py"])[0])

    faults = iter([Failure(429, retry_after=0), Failure(529, retry_after=0)])
    ended = run(repo, script)

    assert ended.returncode == 0 and "Trying again at" in ended.stdout, ended.said
    assert ended.requests[1].started >= resets[0]
    assert status(repo)["plans"][0]["attempts"] == 1


def test_with_little_memory_one_agent_runs_at_a_time(repo, monkeypatch):
    from seawall.cli import cli

    set_up(repo, {id: plan(FOUR[id]) for id in ("01-01", "01-02")})
    little = psutil.virtual_memory()._replace(available=2**20)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: little)
    monkeypatch.chdir(repo.path)
    with ScriptedModel({f"executor {id}": [writes([file], delay=0.5)] for id, file in FOUR.items()}) as model:
        for item in model.env.items():
            monkeypatch.setenv(*item)
        assert cli.main(["run", "1"], standalone_mode=False) == 0
    first, second = (one for one in model.requests if one.role == "executor")
    assert first.ended < second.started


def test_a_stalled_stream_and_a_test_runner_in_watch_mode_end_with_a_named_cause(repo, home):
    settings = {"retries": 0, "limits": {"stall_minutes": 0.02}, "checkpoint": {"test_command": ""}}
    set_up(repo, {"01-01": plan("a.py")}, settings)
    ended = run(repo, {"executor": [[Stall(None)]]})
    assert ended.returncode == 1 and "limits.stall_minutes" in ended.said, ended.said

    settings = {"retries": 0, "checkpoint": {"test_command": "", "check_seconds": 0.5}}
    set_up(repo, {"01-01": plan(task("a.py", "echo Watching for changes; sleep 600"))}, settings)
    ended = run(repo, {"executor": [[Reply(write("a.py", "x = 1\n"), finish(1, "add a.py"))]]})
    assert ended.returncode == 1 and "0.5 s" in asked(ended, "executor")[1].results[-1], ended.said
    assert processes(home) == []


def test_huge_inputs_and_one_crashing_agent_do_not_stop_the_rest(repo):
    plans = {id: plan(file) for id, file in FOUR.items()}
    plans["01-03"] += "Background that goes on and on.\n" * 6_500
    set_up(repo, plans, {"retries": 0})

    def crash(request):
        session = request.headers["x-claude-code-session-id"]
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if any(session in word for word in child.cmdline()):
                    child.kill()
        return Reply(done())

    script = {
        "executor 01-01": [writes({"a.py": "# A line of a very large file.\n" * 170_000})],
        "executor 01-02": [[Reply(bash("yes output | head -c 5000000")), *writes(["b.py"])]],
        "executor 01-03": [writes(["c.py"])],
        "executor 01-04": [[crash]],
    }
    ended = run(repo, script)

    assert ended.returncode == 1 and "crashed" in ended.said, ended.said
    assert list(states(repo).values()) == ["landed", "landed", "landed", "failed"]
    assert len(repo.read("a.py")) > 5_000_000


def test_a_full_disk_stops_the_run_and_it_resumes(repo, tmp_path):
    """The worktrees are on a small file system of the test's own, which the agent fills."""
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["sh", "-c", 'unshare -rm mount -t tmpfs none "$0"', disk]).returncode:
        pytest.skip("this machine gives no private mounts")
    set_up(repo, {"01-01": plan("a.py", "b.py")}, {"retries": 0}, {".gitignore": "build/\n__pycache__/\n"})
    fills = (write("b.py", "half = 1\n"), bash("mkdir build; head -c 99M /dev/zero > build/big"))
    steps = """
        mount -t tmpfs -o size=60m none "$XDG_CACHE_HOME"
        "$0" -m seawall run 1; echo "first: $?"
        mount -o remount,size=200m "$XDG_CACHE_HOME"; touch .git/has-room
        "$0" -m seawall run 1; echo "second: $?"
    """

    def script(request):
        if request.role == "validator":
            return Reply(result(verdict="pass"))
        if (repo.path / ".git/has-room").exists():
            return Reply(finish(2, "add b.py"), done())
        first = Reply(write("a.py", "x = 1\n"), finish(1, "add a.py"), *fills)
        return Reply(wait=threading.Event()) if request.turn else first

    with ScriptedModel(script) as model:
        env = os.environ | model.env | {"XDG_CACHE_HOME": str(disk)}
        command = ["unshare", "-rm", "sh", "-c", steps, sys.executable]
        ended = subprocess.run(command, cwd=repo.path, env=env, capture_output=True, text=True)

    assert "first: 1" in ended.stdout and "second: 0" in ended.stdout, ended.stdout + ended.stderr
    assert "is full" in ended.stderr
    assert (repo.read("b.py"), status(repo)["plans"][0]["attempts"]) == ("half = 1\n", 1)
