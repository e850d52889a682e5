"""Repositories as people really keep them: private plans, hooks, filters and signed commits."""

import shutil
import subprocess

import pytest

from seawall.errors import SeawallError
from seawall.workspace import history
from seawall.workspace.git import Git
from tests.phases import FOLDER, plan, run, set_up, task, writes
from tests.runs.outside import ONE_FILE, meanwhile, run_for_free, subjects

STATE = ".planning/STATE.md"
POSITION = "# Project State\n\n## Current Position\n\nPhase: 1 of 1 (Work)\nStatus: Ready\n"


def script(repo, name, text):
    repo.write({name: f"#!/bin/sh\n{text}\n"})
    (repo.path / name).chmod(0o755)
    return str(repo.path / name)


@pytest.mark.parametrize("how", ["ignored", "untracked", "staged"])
def test_plans_that_are_not_committed_run_and_their_records_stay_uncommitted(repo, how):
    set_up(repo, {})
    repo.write({f"{FOLDER}/01-01-PLAN.md": plan("a.py"), STATE: POSITION})
    repo.write({".git/info/exclude": ".planning/\n" if how == "ignored" else ""})
    repo.git("add", ".planning" if how == "staged" else "README.md")
    staged, ended = repo.git("diff", "--cached"), run(repo, ONE_FILE)

    assert (ended.returncode, repo.read("a.py")) == (0, "x = 1\n"), ended.said
    assert "PASSED" in repo.read(f"{FOLDER}/01-01-SUMMARY.md") and repo.read(STATE) != POSITION
    assert (repo.git("ls-tree", "HEAD", ".planning"), repo.git("diff", "--cached")) == ("", staged)


def test_a_record_that_the_user_has_edited_is_updated_but_not_committed(repo):
    set_up(repo, {"01-01": plan("a.py")}, files={STATE: POSITION})
    ended = run(repo, {"executor": [meanwhile(lambda: repo.write({STATE: f"{POSITION}\nMy note.\n"}))]})

    assert ended.returncode == 0, ended.said
    assert "My note." in repo.read(STATE) and "Status: Ready\n" not in repo.read(STATE)
    assert repo.git("status", "--short") == f"M {STATE}"


def test_a_record_edited_after_its_commit_failed_is_left_to_the_user(repo):
    set_up(repo, {"01-01": plan("a.py")}, files={STATE: POSITION})
    repo.write({".git/info/attributes": "*-SUMMARY.md filter=broken\n"})
    repo.git("config", "filter.broken.required", "true")
    assert run(repo, ONE_FILE).returncode == 1
    repo.write({".git/info/attributes": "", STATE: f"{repo.read(STATE)}\nMy note.\n"})
    run_for_free(repo)

    assert "My note." in repo.read(STATE) and repo.git("status", "--short") == f"M {STATE}"


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_no_hook_or_pager_runs_the_user_is_told_and_commits_are_signed(repo, tmp_path):
    set_up(repo, {"01-01": plan("a.py")})
    for hook in ("pre-commit", "commit-msg", "post-merge", "post-checkout", "reference-transaction"):
        script(repo, f".git/husky/{hook}", f"touch '{tmp_path}/ran'; exit 1")
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    settings = {"core.hooksPath": ".git/husky", "core.pager": "sleep 600", "commit.gpgsign": "true"}
    for item in (settings | {"gpg.format": "ssh", "user.signingKey": str(tmp_path / "key")}).items():
        repo.git("config", *item)
    start, ended = repo.git("rev-parse", "HEAD"), run(repo, ONE_FILE)

    assert ended.returncode == 0 and "pre-commit, commit-msg" in ended.stdout, ended.said
    assert not (tmp_path / "ran").exists()
    new = repo.git("rev-list", f"{start}..").split()
    assert len(new) == 4 and all("gpgsig" in repo.git("cat-file", "commit", one) for one in new)


def test_signing_that_waits_for_input_is_given_up_on(repo, monkeypatch):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", script(repo, "ask", "sleep 600"))
    monkeypatch.setattr(history, "SIGNING_SECONDS", 0.2)
    with pytest.raises(SeawallError, match="signing"):
        history.History(Git(repo.path)).commit("HEAD^{tree}", [], "Signed")


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_agents_get_whole_lfs_files_and_commit_pointers(repo):
    repo.git("lfs", "install")
    files = {".gitattributes": "*.dat filter=lfs diff=lfs merge=lfs -text\n", "old.dat": "old data\n"}
    set_up(repo, {"01-01": plan(task("new.dat", "grep -q 'old data' old.dat"))}, files=files)
    ended = run(repo, {"executor": [writes({"new.dat": "new data\n"})]})

    assert (ended.returncode, repo.read("new.dat")) == (0, "new data\n"), ended.said
    assert "oid sha256:" in repo.git("show", "HEAD:new.dat")
    assert repo.git("status", "--short") == "" and "feat(01-01): add new.dat" in subjects(repo)
