import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from seawall.plans.phase import read_phase
from seawall.rehearsal.demo import create_project
from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Failure
from tests.repo import Repo

FOLDER = ".planning/phases/01-flood-warnings"


def unittest_in(folder):
    return subprocess.run([sys.executable, "-m", "unittest"], cwd=folder, capture_output=True, text=True)


def test_the_project_starts_green_with_two_waves_of_plans(tmp_path):
    create_project(tmp_path)
    phase = read_phase(tmp_path, tmp_path / FOLDER)
    assert (phase.waves, phase.warnings) == ([["01-01", "01-02"], ["01-03"]], ())
    assert [len(plan.tasks) for plan in phase.plans.values()] == [2, 2, 2]
    assert unittest_in(tmp_path).returncode == 0
    assert Repo(tmp_path).git("status", "--porcelain") == ""


def test_the_demo_shows_a_denial_and_a_repair_whatever_the_user_has_set(repo, home, tmp_path):
    (home / ".gitconfig").write_text("[commit]\ngpgsign = true\n[gpg]\nprogram = false\n")
    (temporary := tmp_path / "tmp é").mkdir()
    theirs = {
        "TMPDIR": str(temporary),
        "ANTHROPIC_AUTH_TOKEN": "not" + "-a-token",
        "ANTHROPIC_MODEL": "no-such-model",
        "CLAUDE_CODE_USE_BEDROCK": "1",
        "ANTHROPIC_BEDROCK_BASE_URL": "http://127.0.0.1:9",
        "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1",
        "GSD_WORKSTREAM": "elsewhere",
        "GIT_DIR": str(repo.path / ".git"),
    }
    done = repo.seawall("demo", env=theirs)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "replies in this demo are scripted" in done.stdout
    assert re.search(r"Denied to 01-02: .*tides/table\.py.*01-01", done.stdout)
    assert "The debugger's plan: .planning/debug/" in done.stdout

    project = Repo(Path(re.search(r"is left in (.*)\. Delete", done.stdout)[1]))
    assert [*temporary.glob("seawall-demo-*")] == [project.path]
    assert "Ran 10 tests" in (tests := unittest_in(project.path)).stderr and tests.returncode == 0
    assert "WALLS" not in project.read("tides/table.py")
    assert project.git("status", "--porcelain") == ""
    assert set(project.git("log", "--format=%an").splitlines()) == {"Seawall demo"}
    assert [plan["state"] for plan in json.loads(project.seawall("status", "--json").stdout)["plans"]] == [
        "landed"
    ] * 3
    assert [path.name for path in home.iterdir()] == [".gitconfig"]
    assert repo.git("rev-list", "--all", "--count") == "1"


def test_live_with_no_credentials_stops_before_making_anything(repo, tmp_path):
    done = repo.seawall("demo", "--live", env={"TMPDIR": str(tmp_path)})
    assert (done.returncode, done.stdout) == (2, "")
    assert "ANTHROPIC_API_KEY" in done.stderr
    assert not [*tmp_path.glob("seawall-demo-*")]


def test_live_uses_the_users_own_endpoint_and_fails_with_its_run(repo, tmp_path):
    with ScriptedModel(lambda request: Failure(401)) as model:
        done = repo.seawall("demo", "--live", "--clean", env={**model.env, "TMPDIR": str(tmp_path)})
    assert done.returncode in (1, 2), done.stdout + done.stderr
    assert "are scripted" not in done.stdout and "left on record" not in done.stdout
    assert model.requests[0].role == "executor"
    assert not [*tmp_path.glob("seawall-demo-*")]


def test_ctrl_c_reaches_the_run_and_clean_still_cleans(tmp_path):
    argv = [sys.executable, "-m", "seawall", "demo", "--clean"]
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as demo:
        assert any("01-01 running" in line for line in demo.stdout)
        demo.send_signal(signal.SIGINT)
        assert "project is deleted" in demo.stdout.read()
    assert demo.returncode == 130
    assert not [*tmp_path.glob("seawall-demo-*")]
