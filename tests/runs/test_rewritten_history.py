"""The user rewrites their branch between and during runs. What they removed stays removed."""

import pytest

from tests.phases import FOLDER, asked, plan, run, set_up, writes
from tests.runs.outside import ONE_FILE, hold_delivery, meanwhile, refs, run_for_free, subjects

ADDED = "feat(01-01): add a.py"


@pytest.fixture
def feature(repo):
    """The branch `feature`, one regrettable commit ahead of main."""
    set_up(repo, {"01-01": plan("a.py")})
    repo.git("switch", "-c", "feature")
    repo.commit({"mistake.txt": "Oops.\n"}, "Mistake")
    return repo


def amend(repo):
    repo.git("mv", "mistake.txt", "better.txt")
    repo.git("commit", "--amend", "-m", "Better")


@pytest.mark.parametrize(
    "commands",
    [
        ["reset --hard main"],
        ["switch main", "branch -D feature"],
        ["rebase --onto main feature", "branch -m renamed", "branch -D seawall/01-work", "gc --prune=now"],
    ],
    ids=["reset", "deleted", "rebased, renamed and tidied"],
)
def test_waiting_work_moves_to_the_rewritten_branch(feature, commands):
    hold_delivery(feature)
    for command in commands:
        feature.git(*command.split())
    run_for_free(feature)

    assert subjects(feature).count(ADDED) == 1
    assert "Mistake" not in subjects(feature) and not (feature.path / "mistake.txt").exists()
    assert feature.git("log", "-1", "--format=%h", "--", "a.py") in feature.read(f"{FOLDER}/01-01-SUMMARY.md")


def test_a_commit_that_was_taken_in_and_then_amended_does_not_come_back(repo):
    set_up(repo, {"01-01": plan("a.py")})
    hold_delivery(repo, {"executor": [meanwhile(lambda: repo.commit({"mistake.txt": "Oops.\n"}, "Mistake"))]})
    assert "Mistake" in subjects(repo, "seawall/01-work")
    amend(repo)
    run_for_free(repo)

    assert {"Better", ADDED} <= set(subjects(repo))
    assert "Mistake" not in subjects(repo) and not (repo.path / "mistake.txt").exists()


def test_an_amend_during_the_run_holds_the_work_until_the_next(feature):
    ended = run(feature, {"executor": [meanwhile(lambda: amend(feature))]})
    assert ended.returncode == 1 and subjects(feature)[0] == "Better", ended.said
    run_for_free(feature)
    assert ADDED in subjects(feature) and "Mistake" not in subjects(feature)


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_work_merged_by_hand_is_only_recorded(feature, how):
    hold_delivery(feature)
    feature.git("merge", how, "--no-commit", "seawall/01-work")
    feature.git("commit", "-m", "By hand")
    feature.commit({"a.py": "x = 'improved'\n"})
    run_for_free(feature)

    assert feature.read("a.py") == "x = 'improved'\n"
    assert (feature.path / FOLDER / "01-01-SUMMARY.md").exists()


def test_a_phase_that_was_reset_away_is_done_again(feature):
    start = feature.git("rev-parse", "HEAD")
    assert run(feature, ONE_FILE).returncode == 0
    feature.git("reset", "--hard", start)
    ended = run(feature, {"executor": [writes({"a.py": "x = 2\n"})]})

    assert ended.returncode == 0, ended.said
    assert (feature.read("a.py"), subjects(feature).count(ADDED)) == ("x = 2\n", 1)


def test_a_plan_added_after_a_squash_and_a_garbage_collection_runs_alone(feature):
    assert run(feature, ONE_FILE).returncode == 0
    feature.seawall("clean")
    assert refs(feature) == ["refs/heads/feature", "refs/heads/main"]
    for command in ("reset --soft main", "commit -m Squashed", "reflog expire --expire=now --all"):
        feature.git(*command.split())
    feature.commit({f"{FOLDER}/01-02-PLAN.md": plan("b.py", wave=2)})
    feature.git("gc", "--prune=now")
    ended = run(feature, {"executor 01-02": [writes(["b.py"])]})

    assert ended.returncode == 0 and not asked(ended, "executor 01-01"), ended.said
    assert "Mistake" not in subjects(feature) and feature.read("b.py") == "x = 1\n"
