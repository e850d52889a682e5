"""Changesets that wait for the user, and taking back what was delivered."""

import pytest

from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, result, write
from tests.phases import FOLDER, asked, plan, set_up, states, test_file, writes
from tests.runs.supervising import (
    Terminal,
    answer,
    ends,
    held,
    open_questions,
    proposed,
    proposes,
    question,
    refused,
    rewrites,
    stored,
    succeeds,
)

QUIET = {"integration_review": False}


def hold(repo, *files):
    plans = {f"01-{number:02}": file for number, file in enumerate(files, 1)}
    start = set_up(repo, {id: plan(file) for id, file in plans.items()}, QUIET)
    held(repo, {id: {file: "x = 1\n"} for id, file in plans.items()})
    return start


def delivered(repo):
    return sorted(path.name for path in repo.path.glob("*.py"))


def test_a_skipped_changeset_is_kept_as_it_is_and_offered_again_with_no_attempt_spent(repo):
    hold(repo, "a.py", "b.py")
    assert "Nothing is decided yet" in refused(repo, "review", "finalise")
    assert "01-01, 01-02" in refused(repo, "review", "approve", "01-09")
    succeeds(repo, "review", "skip", "01-01")
    answer(repo, "approve")

    assert ends(3, repo, {}).requests == []
    assert delivered(repo) == ["b.py"]
    assert "01-01: undecided" in succeeds(repo, "review")
    assert repo.git("show", "seawall/01-work:a.py") == "x = 1"
    assert (stored(repo)[1]["01-01"].attempts, stored(repo)[1]["01-01"].requeues) == (0, 0)


def test_decisions_can_be_revised_and_the_branch_is_rebuilt_from_the_approved_plans_alone(repo):
    hold(repo, "a.py", "b.py")
    repo.commit({"mine.txt": "Written during the review.\n"})
    with ScriptedModel({}) as model:
        terminal = Terminal(repo, "review", env=model.env)
        assert "Files: a.py" in terminal.type("Decision", "diff")
        assert "+x = 1" in terminal.type("Decision", "approve")
        terminal.type("Decision", "back")
        assert "01-01: approved" in terminal.type("Decision", "r")
        terminal.type("Which", "drop")
        terminal.type("What is wrong", "Not needed")
        terminal.type("Decision", "approve")
        assert "01-01: dropped" in terminal.type("Now (", "finalise")
        terminal.end(1)

    assert delivered(repo) == ["b.py"] and (repo.path / "mine.txt").exists()
    assert "01-01" not in repo.git("log", "--format=%s")
    assert states(repo) == {"01-01": "failed", "01-02": "landed"}
    assert "feat(01-01)" in repo.git("log", "--format=%s", "--glob=refs/seawall/saved")


def test_approved_plans_that_fail_without_the_others_are_not_delivered(repo):
    start = set_up(repo, {"01-01": plan("a.py"), "01-02": plan("tests/test_a.py")}, QUIET)
    held(repo, {"01-01": {"a.py": "x = 1\n"}, "01-02": {"tests/test_a.py": test_file("import a")}})
    succeeds(repo, "review", "approve", "01-02")

    assert "do not pass on their own" in ends(3, repo, {}, "review", "finalise").stdout
    assert repo.git("rev-parse", "HEAD") == start
    answer(repo, "approve")
    ends(0, repo, {})
    assert delivered(repo) == ["a.py"]


def test_a_rejection_is_a_redo_with_notes_an_edit_of_the_plan_or_a_drop(repo):
    hold(repo, "a.py", "b.py", "c.py")
    succeeds(repo, "review", "reject", "01-01", "--note", "Make it 2")
    succeeds(repo, "review", "edit", "01-02")
    succeeds(repo, "review", "drop", "01-03")
    ends(3, repo, {}, "run", "1", "--no-review")
    assert delivered(repo) == []
    ends(3, repo, {}, "run", "1", "--review")

    ended = ends(3, repo, {"executor 01-01": [rewrites("a.py", "x = 2\n")]}, "review", "finalise")
    assert "Make it 2" in asked(ended, "executor")[0].brief
    assert states(repo) == {"01-01": "landed", "01-02": "waiting", "01-03": "failed"}

    repo.write({f"{FOLDER}/01-02-PLAN.md": plan("b.py").replace("Write b.py.", "Set x to 3.")})
    ended = ends(3, repo, {"executor 01-02": [rewrites("b.py", "x = 3\n")]})
    assert "Set x to 3." in asked(ended, "executor")[0].brief
    answer(repo, "approve")
    ends(1, repo, {})
    assert [repo.read(file) for file in delivered(repo)] == ["x = 2\n", "x = 3\n"]


def test_after_a_review_the_user_may_stop_continue_or_plan_again(repo):
    hold(repo, "a.py", "b.py", "c.py")
    succeeds(repo, "review", "approve", "01-01")
    succeeds(repo, "review", "reject", "01-02", "--note", "Make it 2")
    succeeds(repo, "review", "replan", "01-03", "--note", "The wrong shape")

    assert ends(3, repo, {}, "review", "finalise", "--stop").requests == []
    assert delivered(repo) == ["a.py"]
    answer(repo, "continue")
    (planner,) = ends(3, repo, {"planner": [proposes(proposed("d.py"))]}, "plan").requests
    assert "The wrong shape" in planner.brief
    answer(repo, "approve")

    ends(3, repo, {"executor 01-02": [rewrites("b.py", "x = 2\n")], "executor 01-03": [writes(["d.py"])]})
    assert "01-02, 01-03" in question(repo).text
    assert repo.git("ls-tree", "--name-only", "seawall/01-work", "b.py", "c.py", "d.py").split() == [
        "b.py",
        "d.py",
    ]


def test_turning_review_off_does_not_deliver_what_was_rejected_until_it_is_corrected(repo):
    hold(repo, "a.py")
    succeeds(repo, "review", "reject", "01-01", "--note", "Make it 2")
    ends(3, repo, {}, "review", "finalise", "--stop")
    ends(3, repo, {}, "run", "1", "--no-review")
    assert delivered(repo) == []

    answer(repo, "continue")
    ends(0, repo, {"executor": [rewrites("a.py", "x = 2\n")]}, "run", "1", "--no-review")
    assert repo.read("a.py") == "x = 2\n"


@pytest.mark.parametrize(
    ("choices", "code"), [(("approve", "approve"), 0), (("approve", "drop"), 1), (("skip", "approve"), 3)]
)
def test_a_branch_that_moved_during_review_goes_through_the_same_queue_and_merger(repo, choices, code):
    set_up(repo, {"01-01": plan("list.txt"), "01-02": plan("b.py")}, QUIET, {"list.txt": "one\n"})
    held(repo, {"01-01": {"list.txt": "one\ntheirs\n"}, "01-02": {"b.py": "x = 1\n"}})
    mine = repo.commit({"list.txt": "one\nmine\n"})
    for id, choice in zip(("01-01", "01-02"), choices, strict=True):
        succeeds(repo, "review", choice, id)

    merger = Reply(write("list.txt", both := "one\nmine\ntheirs\n"), result(status="done"))
    assert len(ends(code, repo, {"merger": [[merger]]}, "review", "finalise").requests) == 1
    assert repo.read("list.txt") == (both if choices[0] == "approve" else "one\nmine\n")
    assert repo.git("show", "seawall/01-work:list.txt") == both.strip()
    assert delivered(repo) == (["b.py"] if choices[1] == "approve" else [])
    assert mine in repo.git("rev-list", "HEAD")
    assert bool(open_questions(repo)) == ("skip" in choices)


def test_one_plan_of_a_group_is_corrected_while_the_group_is_held_and_marked_incomplete(repo):
    group = "cohesion_group: api"
    set_up(repo, {"01-01": plan("a.py", header=group), "01-02": plan("b.py", header=group)}, QUIET)
    held(repo, {"01-01": {"a.py": "x = 1\n"}, "01-02": {"b.py": "x = 1\n"}})
    assert "api: rejected" in succeeds(repo, "review", "reject", "01-02", "--note", "Make it 2")

    ends(3, repo, {}, "review", "finalise", "--stop")
    assert states(repo) == {"01-01": "landed", "01-02": "waiting"} and delivered(repo) == []
    assert "Incomplete: 01-02" in succeeds(repo, "review")


def test_undo_reverts_a_plan_and_its_summary_and_running_it_again_makes_new_commits(repo):
    set_up(repo, {"01-01": plan("a.py")})
    assert "nothing to undo" in refused(repo, "undo", "01-01")
    ends(0, repo, {"executor": [writes(["a.py"])]})
    repo.write({"README.md": "Not committed.\n"})

    succeeds(repo, "undo", "01-01")
    assert delivered(repo) == [] and not (repo.path / FOLDER / "01-01-SUMMARY.md").exists()
    assert repo.git("status", "--porcelain") == "M README.md"
    assert "nothing to undo" in refused(repo, "undo", "01-01")

    ended = ends(0, repo, {"executor": [writes(["a.py"])]})
    assert "The user undid this plan" in asked(ended, "executor")[0].brief
    assert delivered(repo) == ["a.py"] and (repo.path / FOLDER / "01-01-SUMMARY.md").exists()
    assert repo.git("log", "--format=%s").count("feat(01-01): add a.py") == 2


def test_undo_changes_nothing_if_later_work_depends_on_the_plan(repo):
    set_up(repo, {"01-01": plan("a.py"), "01-02": plan("b.py", wave=2, needs=["01-01"])}, QUIET)
    held(repo, {"01-01": {"a.py": "x = 1\n"}, "01-02": {"b.py": "x = 1\n"}})
    answer(repo, "approve")
    ends(0, repo, {})
    assert "01-02 is built on 01-01" in refused(repo, "undo", "01-01")

    head = repo.commit({"tests/test_b.py": test_file("import b")})
    assert "No module named 'b'" in ends(1, repo, {}, "undo", "01-02").stderr
    assert repo.git("rev-parse", "HEAD") == head and (repo.path / FOLDER / "01-02-SUMMARY.md").exists()
    repo.commit({"b.py": "x = 2\n"})
    assert "git revert -m 1" in ends(1, repo, {}, "undo", "01-02").stderr
