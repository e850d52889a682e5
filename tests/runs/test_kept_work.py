"""An agent's work is never lost, and cleaning removes only what is Seawall's."""

import os
import shutil
from pathlib import Path

import pytest

from seawall.rehearsal.replies import Reply, bash, finish, result, write
from seawall.workspace.disk import mark_cache, remove_orphans
from seawall.workspace.pool import Pool
from seawall.workspace.project import find_project
from tests.phases import FOLDER, asked, done, plan, run, set_up, status, test_file, writes
from tests.repo import Repo
from tests.runs.outside import ONE_FILE, hold_delivery, lend, refs, run_for_free, subjects


def test_an_unfinished_task_is_saved_before_its_worktree_is_reused(repo):
    plans = {"01-01": plan("a.py"), "01-02": plan("b.py")}
    set_up(repo, plans, {"concurrency": 1, "retries": 0}, {".gitignore": "*.notes\n__pycache__/\n"})
    gives_up = [
        Reply(write("a.py", "half = 1\n"), bash("""python3 -c 'open("my.notes", "w").write("thoughts")'"""))
    ]
    assert run(repo, {"executor 01-01": [gives_up], "executor 01-02": [writes(["b.py"])]}).returncode == 1

    (saved,) = refs(repo, "refs/seawall/saved")
    assert saved in repo.seawall("clean").stdout
    assert [repo.git("show", f"{saved}:{name}") for name in ("a.py", "my.notes")] == ["half = 1", "thoughts"]

    ended = run(repo, {"executor": [[Reply(finish(1, "add a.py"), done())]]}, "run", "1", "--retry")
    assert (ended.returncode, repo.read("a.py")) == (0, "half = 1\n"), ended.said


def test_the_validator_hears_of_a_test_that_an_executor_turned_off(repo):
    set_up(repo, {"01-01": plan("tests/test_old.py")}, {"retries": 0}, {"tests/test_old.py": test_file()})
    skipped = test_file().replace("    def test_it", "    @unittest.skip('later')\n    def test_it")
    objects = [[Reply(result(verdict="fail"))]]
    ended = run(repo, {"executor": [writes({"tests/test_old.py": skipped})], "validator": objects})

    assert "now skipped" in asked(ended, "validator")[0].brief
    assert (ended.returncode, repo.read("tests/test_old.py")) == (1, test_file()), ended.said


def test_an_undeclared_deletion_is_refused(repo):
    set_up(repo, {"01-01": plan("a.py")}, files={"keep.py": "kept = 1\n"})
    deletes = Reply(
        write("a.py", "x = 1\n"), bash("python3 -c 'import os; os.remove(\"keep.py\")'"), finish(1, "a")
    )
    ended = run(repo, {"executor": [[deletes, Reply(done())]]})

    refusal = asked(ended, "executor")[1].results[-1]
    assert "not finished" in refusal and "keep.py" in refusal
    assert (ended.returncode, repo.read("keep.py")) == (0, "kept = 1\n"), ended.said


def test_clean_spares_other_worktrees_other_branches_and_whatever_a_link_points_to(repo, tmp_path):
    others = [tmp_path / "seawall/abc/1/tree", tmp_path / "unplugged/tree"]
    for folder in others:
        repo.git("worktree", "add", "--detach", str(folder))
    others[1].rename(tmp_path / "away")
    repo.git("branch", "seawall/my-own")
    slot = lend(repo, "01-work/01-01")
    (slot.folder / "link").symlink_to(others[0])
    (slot.folder / "half.py").write_text("half = 1\n")
    (slot.scratch / "modules/read-only").mkdir(parents=True)
    (slot.scratch / "modules").chmod(0o500)
    shutil.rmtree(lend(repo).home)  # as by a tool that empties caches
    said = repo.seawall("clean").stdout

    assert "Removed 2 worktrees" in said and not slot.home.parent.exists()
    listed = [line.split()[0] for line in repo.git("worktree", "list").splitlines()[1:]]
    assert listed == [str(folder) for folder in others] and (others[0] / "README.md").exists()
    assert refs(repo, "refs/heads") == ["refs/heads/main", "refs/heads/seawall/my-own"]
    assert repo.git("show", f"{said.split()[-1]}:half.py") == "half = 1"


def test_discarding_a_phase_names_what_it_deletes_and_forgets_the_run(repo):
    set_up(repo, {"01-01": plan("a.py")})
    hold_delivery(repo)
    tip = repo.git("rev-parse", "seawall/01-work")
    assert repo.seawall("clean", "--discard", "2").returncode == 2

    assert f"{tip[:10]} refs/heads/seawall/01-work" in repo.seawall("clean", "--discard", "1").stdout
    assert refs(repo) == ["refs/heads/main"]
    assert asked(run(repo, ONE_FILE), "executor")


def test_many_runs_leave_no_more_behind_than_one(repo, home):
    files = {".worktreeinclude": "local.json\n", ".gitignore": "local.json\n__pycache__/\n"}
    set_up(repo, {"01-01": plan("a.py")}, files=files)
    repo.write({"local.json": "{}"})
    assert run(repo, ONE_FILE).returncode == 0
    cache = find_project(repo.path).cache
    (cache / "packages").mkdir(exist_ok=True)  # only a sandbox makes it
    (cache / "packages/old.whl").touch()
    os.utime(cache / "repository", (0, 0))
    repo.commit({".planning/phases/02-more/02-01-PLAN.md": plan("b.py").replace("01-work", "02-more")})
    assert run(repo, {"executor": [writes(["b.py"])]}, "run", "2").returncode == 0

    assert not (cache / "packages/old.whl").exists()
    assert len(repo.git("worktree", "list").splitlines()) <= 4  # the user's, an agent's, and two for checks
    assert refs(repo, "refs/seawall") == []
    assert not list(Path(home).glob(".claude/projects/*/*.jsonl"))


def test_the_old_cache_of_a_deleted_repository_goes_unless_it_holds_work(repo, tmp_path):
    caches = {}
    for name in ("deleted", "deleted with work", "alive"):
        other = Repo.create(tmp_path / name)
        lend(other, "01-work/01-01" if "work" in name else "")
        mark_cache(project := find_project(other.path))
        os.utime(project.cache / "repository", (0, 0))
        caches[name] = project.cache
        if name != "alive":
            shutil.rmtree(other.path)
    remove_orphans(find_project(repo.path))
    assert [name for name, cache in caches.items() if cache.exists()] == ["deleted with work", "alive"]


def test_what_a_killed_agent_left_follows_a_repository_that_moves_but_not_a_copy(repo, tmp_path):
    (lend(repo, "01-work/01-01").folder / "half.py").write_text("half\n")
    mark_cache(find_project(repo.path))

    def saved_in(folder):
        pool = Pool(find_project(folder))
        pool.keep_all_work()
        return pool.unfinished("01-work/01-01")

    assert not saved_in(shutil.copytree(repo.path, tmp_path / "copy"))
    moved = Repo(repo.path.rename(tmp_path / "moved"))
    assert moved.git("show", f"{saved_in(moved.path)}:half.py") == "half"


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data.replace(b'"landings"', b"'landings'")],
    ids=["emptied", "inside a row"],
)
def test_a_damaged_database_is_set_aside_and_the_run_goes_on_from_git(repo, damage):
    set_up(repo, {"01-01": plan("a.py")})
    hold_delivery(repo)
    for file in repo.path.glob(".git/seawall/state.db*"):
        file.write_bytes(damage(file.read_bytes()))
    told = repo.seawall("status")
    assert told.returncode == 2 and "state.db is damaged" in told.stderr

    said = run_for_free(repo, 3).said
    (kept,) = repo.path.glob(".git/seawall/state.damaged-*.db")
    assert kept.name in said and not (repo.path / "a.py").exists()
    assert repo.seawall("answer", status(repo)["questions"][0]["id"], "continue").returncode == 0
    run_for_free(repo)
    assert subjects(repo).count("feat(01-01): add a.py") == 1
    assert (repo.path / FOLDER / "01-01-SUMMARY.md").exists()
