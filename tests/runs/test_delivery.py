"""Delivery touches nothing of the user's, whatever they are in the middle of."""

import subprocess

from seawall.workspace import git
from tests.phases import FOLDER, asked, plan, run, set_up, writes
from tests.repo import Repo
from tests.runs.outside import ONE_FILE, hold_delivery, meanwhile, on_disk, refs, run_for_free, subjects


def test_unsaved_work_survives_and_delivery_waits_for_whatever_is_in_the_way(repo):
    files = dict.fromkeys(["a.py", "b.py", "staged.txt", "unstaged.txt"], "old = 1\n")
    start = set_up(repo, {"01-01": plan("a.py", "b.py", "local.py")}, files=files)
    repo.git("config", "merge.autoStash", "true")
    repo.git("config", "branch.main.mergeOptions", "--squash --strategy=ours")
    repo.write({"unstaged.txt": "stashed\n"})
    repo.git("stash")
    repo.write(dict.fromkeys(["a.py", "staged.txt", "unstaged.txt", "untracked.txt"], "mine = 1\n"))
    repo.git("add", "staged.txt")
    stash = repo.git("stash", "list")

    def is_held(words, attempt=lambda: run_for_free(repo, 1)):
        before, ended = on_disk(repo), attempt()
        assert ended.returncode == 1 and words in ended.said, ended.said
        assert (on_disk(repo), repo.git("rev-parse", "HEAD")) == (before, start)

    is_held("a.py", lambda: run(repo, {"executor": [writes(["a.py", "b.py", "local.py"])]}))
    repo.git("restore", "a.py")
    repo.write({".git/info/exclude": "local.py\n", "local.py": "ignored = 1\n"})
    is_held("local.py")
    (repo.path / "local.py").unlink()
    (repo.path / "b.py").unlink()
    is_held("You have deleted b.py")
    repo.git("restore", "b.py")
    for lock in (".git/index.lock", ".git/refs/heads/main.lock"):
        repo.write({lock: ""})
        is_held(lock)
        assert "  seawall/01-work" in repo.seawall("clean").stdout
        (repo.path / lock).unlink()

    run_for_free(repo)
    assert repo.read("a.py") == repo.read("local.py") == "x = 1\n"
    assert repo.git("status", "--short").split("\n") == [
        "M  staged.txt",
        " M unstaged.txt",
        "?? untracked.txt",
    ]
    assert {repo.read(f"{name}.txt") for name in ("staged", "unstaged", "untracked")} == {"mine = 1\n"}
    assert repo.git("stash", "list") == stash


def test_a_lock_holds_the_records_back_and_leaves_nothing_staged(repo):
    set_up(repo, {"01-01": plan("a.py")})
    hold_delivery(repo)
    repo.git("merge", "seawall/01-work")
    repo.write({".git/refs/heads/main.lock": ""})
    assert "Git is locked by" in run_for_free(repo, 1).said
    assert repo.git("status", "--short") == ""


def test_an_index_that_is_locked_for_a_moment_is_waited_for(repo, monkeypatch):
    repo.write({".git/index.lock": "", "new.txt": "new\n"})
    monkeypatch.setattr(git, "LOCK_SECONDS", 60)
    monkeypatch.setattr(git.time, "sleep", lambda _: (repo.path / ".git/index.lock").unlink(missing_ok=True))
    git.Git(repo.path)("add", "new.txt")
    assert repo.git("status", "--short") == "A  new.txt"


def test_a_detached_linked_worktree_entered_by_a_subfolder_is_all_that_moves(repo, tmp_path):
    main = set_up(repo, {"01-01": plan("a.py")})
    repo.git("worktree", "add", "--detach", str(tmp_path / "linked ü"))
    linked, decoy = Repo(tmp_path / "linked ü"), Repo.create(tmp_path / "decoy")
    repo.git("clone", "--bare", ".", str(tmp_path / "origin"))
    repo.git("remote", "add", "--fetch", "origin", str(tmp_path / "origin"))
    repo.git("remote", "set-head", "origin", "main")
    linked.commit({"unpushed.txt": "local\n"})
    decoy.write({"lib/unittest.py": "raise SystemExit('the inherited PYTHONPATH was used')\n"})
    untouched = on_disk(decoy), on_disk(repo)
    inherited = {
        "GIT_DIR": f"{decoy.path}/.git",
        "GIT_WORK_TREE": str(decoy.path),
        "GIT_INDEX_FILE": f"{decoy.path}/.git/index",
        "PYTHONPATH": f"{decoy.path}/lib",
        "VIRTUAL_ENV": str(decoy.path),
    }
    ended = run(linked, ONE_FILE, cwd="tests", env=inherited)

    assert ended.returncode == 0, ended.said
    assert "test: passed (1 test)" in linked.read(f"{FOLDER}/01-01-SUMMARY.md")
    assert (linked.read("a.py"), linked.read("unpushed.txt")) == ("x = 1\n", "local\n")
    assert (linked.git("branch", "--show-current"), repo.git("rev-parse", "main")) == ("", main)
    assert (on_disk(decoy), on_disk(repo)) == untouched
    assert {line.split()[0] for line in repo.git("ls-remote").splitlines()} == {main}
    linked.seawall("clean")
    assert refs(repo, "refs/heads/seawall"), "a detached HEAD alone would not keep the work"


def test_a_commit_made_during_the_run_is_merged_and_checked(repo):
    set_up(repo, {"01-01": plan("a.py")})
    ended = run(repo, {"executor": [meanwhile(lambda: repo.commit({"mine.txt": "mine\n"}, "Mine"))]})

    assert ended.returncode == 0, ended.said
    assert {"Mine", "feat(01-01): add a.py"} <= set(subjects(repo))
    assert (repo.read("mine.txt"), repo.read("a.py")) == ("mine\n", "x = 1\n")


def test_after_a_switch_during_the_run_the_work_waits_for_its_own_branch(repo):
    start = set_up(repo, {"01-01": plan("a.py")})
    ended = run(repo, {"executor": [meanwhile(lambda: repo.git("switch", "-c", "other"))]})
    assert ended.returncode == 1 and "git switch main" in ended.said, ended.said
    assert "git switch main" in run_for_free(repo, 1).said
    assert repo.git("status", "--porcelain") == ""

    repo.git("switch", "main")
    run_for_free(repo)
    assert (repo.read("a.py"), repo.git("rev-parse", "other")) == ("x = 1\n", start)


def test_nothing_is_delivered_into_a_conflicted_cherry_pick(repo):
    set_up(repo, {"01-01": plan("a.py")})
    theirs = repo.commit({"README.md": "Theirs.\n"})
    repo.git("reset", "--hard", "HEAD^")
    start = repo.commit({"README.md": "Ours.\n"})

    def pick():
        subprocess.run(["git", "cherry-pick", theirs], cwd=repo.path, capture_output=True)

    ended = run(repo, {"executor": [meanwhile(pick)]})
    assert ended.returncode == 1 and "cherry-pick is under way" in ended.said, ended.said
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--short")) == (start, "UU README.md")


def test_work_begun_in_one_worktree_is_not_delivered_to_another(repo, tmp_path):
    start = set_up(repo, {"01-01": plan("a.py")})
    repo.git("worktree", "add", "-b", "second", str(tmp_path / "second"))
    second = Repo(tmp_path / "second")
    hold_delivery(repo)

    assert f"checked out in {repo.path}" in run_for_free(second, 1).said
    run_for_free(repo)
    assert (repo.read("a.py"), second.git("rev-parse", "HEAD")) == ("x = 1\n", start)

    main, ended = repo.git("rev-parse", "HEAD"), run(second, {"executor": [writes({"a.py": "x = 2\n"})]})
    assert ended.returncode == 0 and asked(ended, "executor"), ended.said
    assert (second.read("a.py"), repo.git("rev-parse", "HEAD")) == ("x = 2\n", main)
    assert main not in second.git("rev-list", "HEAD")
