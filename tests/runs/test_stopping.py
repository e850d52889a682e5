"""However a run ends, nothing of it is left running, and it resumes where it was."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, bash, finish, result, write
from tests.phases import asked, done, launch, plan, run, set_up, status, writes
from tests.runs.outside import processes, subjects, task_then_hang

PASS = Reply(result(verdict="pass"))
HALF_DONE = (write("b.py", "half = 1\n"), bash("sleep 600 > /dev/null 2>&1 &"))
WAYS = {
    "Ctrl-C": lambda repo, live: live.send_signal(signal.SIGINT),
    "stop": lambda repo, live: repo.seawall("stop"),
    "stop after Ctrl-Z": lambda repo, live: (live.send_signal(signal.SIGSTOP), repo.seawall("stop")),
    "kill -9, then stop": lambda repo, live: (live.kill(), live.wait(), repo.seawall("stop")),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_stopped_run_leaves_no_process_and_resumes_the_same_conversation(repo, home, way):
    set_up(repo, {"01-01": plan("a.py", "b.py")})
    conversation, hanging = task_then_hang("a.py", *HALF_DONE)
    with ScriptedModel({"executor": [conversation]}) as model, launch(repo, model) as live:
        hanging.wait()
        WAYS[way](repo, live)
        live.communicate()
    assert live.returncode == (-signal.SIGKILL if "kill" in way else 130)
    assert processes(home) == []
    assert status(repo)["state"] == "interrupted"

    repo.git("commit", "--amend", "-m", "Reworded meanwhile")
    ended = run(
        repo, lambda request: Reply(finish(2, "add b.py"), done()) if request.role == "executor" else PASS
    )
    assert (ended.returncode, repo.read("b.py")) == (0, "half = 1\n"), ended.said
    assert subjects(repo).count("feat(01-01): add a.py") == 1
    assert status(repo)["plans"][0]["attempts"] == 1
    if "kill" not in way:  # a killed CLI may not have written its transcript yet
        assert asked(ended, "executor")[0].turn == 1


def test_a_detached_run_outlives_its_terminal_and_a_second_run_is_refused(repo):
    set_up(repo, {"01-01": plan("a.py")})
    go_on = threading.Event()
    with ScriptedModel({"executor": [writes(["a.py"], wait=go_on)]}) as model:
        line = f"'{sys.executable}' -m seawall run 1 --detach && kill -HUP 0"
        shell = subprocess.run(
            ["sh", "-c", line], cwd=repo.path, env=os.environ | model.env, start_new_session=True
        )
        assert shell.returncode == -signal.SIGHUP
        pid = json.loads(repo.read(".git/seawall/live.json"))["pid"]
        for words in (("run", "1"), ("clean",)):
            second = repo.seawall(*words, env=model.env)
            assert (
                second.returncode == 2 and f"process {pid}" in second.stderr and "phase 01" in second.stderr
            )
        go_on.set()
        assert repo.seawall("wait", "--end").returncode == 0
    assert repo.read("a.py") == "x = 1\n"


def test_stop_never_signals_a_process_that_only_has_an_old_runs_id(repo):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        repo.write({".git/seawall/live.json": {"pid": bystander.pid}, ".git/seawall/run.lock": ""})
        assert "No run is active" in repo.seawall("stop").stdout
        assert bystander.poll() is None


def test_a_slice_of_the_fault_campaign():
    command = [sys.executable, "-m", "benchmarks.faults", "--seed", "7", "--every", "15", "--moments", "3"]
    ended = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "'transition':" in ended.stdout.partition("Kills:")[2]
