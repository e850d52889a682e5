"""From a goal to approved plans."""

import shutil

import pytest

from seawall.engine import drafts, proposals
from seawall.plans.phase import read_phase
from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Failure, Reply, bash, read, write
from seawall.workspace.project import find_project
from tests.phases import FOLDER, asked, plan, set_up, states, writes
from tests.runs.supervising import (
    DRAFT,
    PASS,
    Terminal,
    answer,
    drafted,
    ends,
    fail,
    proposed,
    proposes,
    question,
    refused,
    rewrites,
    store,
    succeeds,
)


def test_from_a_goal_through_rejections_and_review_to_delivery(repo):
    start = set_up(repo, {}, {"models": {"planner": "opus", "executor": "haiku", "validator": "sonnet"}})
    three = proposed("a.py"), proposed("b.py"), proposed("c.py", depends_on=[1])
    script = {
        "planner": [proposes(proposed("all.py")), proposes(*three)],
        "executor 01-01": [writes(["a.py"])],
        "executor 01-02": [writes(["b.py"]), rewrites("b.py", "x = 'checked'\n")],
        "validator 01-02": [fail("x is never checked"), PASS],
        "executor 01-03": [writes(["c.py"]), rewrites("c.py", "count = 1\n")],
    }
    with ScriptedModel(script) as model:

        def seawall(code, *args):
            ended = repo.seawall(*args, env=model.env)
            assert ended.returncode == code, ended.stdout + ended.stderr
            return ended.stdout

        seawall(3, "plan", "Add three modules")
        seawall(0, "answer", "q1", "reject", "--note", "One file each", "--resume")
        shown = seawall(3, "wait", "--end")
        assert all(one in shown for one in ("Wave 2", "Files: c.py", "test -s c.py", "Estimated cost: $"))
        assert "seawall run 01" in seawall(0, "answer", "q2", "approve")

        seawall(3, "run", "1", "--review")
        assert repo.git("rev-parse", "HEAD") == start
        assert "+x = 'checked'" in seawall(0, "review", "diff", "01-02")
        seawall(0, "review", "reject", "01-03", "--note", "Call it count")
        seawall(0, "answer", "q3", "approve")
        seawall(3, "run", "1")
        assert repo.read("b.py") == "x = 'checked'\n"
        assert not (repo.path / "c.py").exists()
        corrected = seawall(0, "review", "diff", "01-03")
        assert "+count = 1" in corrected and "x = 1" not in corrected
        seawall(0, "review", "approve", "01-03")
        seawall(0, "review", "finalise")

    assert repo.read("c.py") == "count = 1\n"
    assert "Call it count" in repo.read(f"{FOLDER}/01-03-SUMMARY.md")
    assert "status: passed" in repo.read(f"{FOLDER}/01-VERIFICATION.md")
    assert "x is never checked" in asked(model, "executor 01-02")[-1].brief
    assert "Call it count" in asked(model, "executor 01-03")[-1].brief
    for role, family in {"planner": "opus", "executor": "haiku", "validator": "sonnet"}.items():
        assert all(family in request.model for request in asked(model, role))


def test_the_planner_can_only_read_and_code_writes_its_plans(repo):
    repo.write({".env": "TOKEN=hidden-word\n"})
    looks = Reply(read("README.md"), read(".env"), write("a.py", "x"), bash("touch b.py"))
    absolute = proposed("a.py")
    absolute["tasks"][0]["files"] = [str(repo.path / "a.py")]
    ended = ends(3, repo, {"planner": [[looks, *proposes(absolute)]]}, "plan", "Add a module")

    readme, secret, *_ = ended.requests[1].results
    assert "A project." in readme and "hidden-word" not in secret
    assert not {tool["name"] for tool in ended.requests[0].body["tools"]} & {"Write", "Edit", "Bash"}
    assert repo.git("status", "--porcelain", "-uall").split()[1::2] == [".env", f"{DRAFT}/01-01-PLAN.md"]
    answer(repo, "approve")
    assert read_phase(repo.path, repo.path / FOLDER).plans["01-01"].files == ("a.py",)
    assert not (repo.path / ".planning/drafts").exists()


def test_an_invalid_plan_gets_one_retry_with_its_errors_and_then_a_template_is_offered(repo):
    ended = ends(3, repo, {"planner": [proposes(proposed("a.py", depends_on=[7]))]}, "plan", "Add a module")

    _, retry = ended.requests
    assert "Plan 1 depends on 7" in retry.brief and "Add a.py" in retry.brief
    assert list(question(repo).options) == ["raise", "template", "abort"]
    assert not (repo.path / ".planning").exists()
    answer(repo, "template")
    assert "still the template" in refused(repo, "answer", question(repo).name, "approve")
    (file,) = repo.path.glob(".planning/drafts/*/01-01-PLAN.md")
    file.write_text(plan("a.py"))
    assert "Phase 01 is planned" in answer(repo, "approve")


def test_a_planner_that_runs_out_of_budget_goes_on_once_it_is_raised(repo):
    repo.write({".claude/seawall.json": {"budget": {"planner_tokens": 5000}}})
    costly = Reply(read("README.md"), usage={"input_tokens": 6000, "output_tokens": 1})
    script = {"planner": [[costly, *proposes(proposed("a.py"))]]}

    assert len(ends(3, repo, script, "plan", "Add a module").requests) == 2
    assert "budget" in question(repo).text
    answer(repo, "raise")
    ends(3, repo, script, "plan")
    assert question(repo).kind == "approval"


@pytest.mark.parametrize(
    ("plans", "words"),
    [
        ([], "at least one plan"),
        ([proposed("a.py", tasks=[])], "has no tasks"),
        ([proposed("../a.py")], "not in the project"),
        ([proposed("a.py", depends_on=[2]), proposed("b.py", depends_on=[1])], "circle"),
        ([proposed("denied")], "can't verify with that command. No."),
    ],
)
def test_what_is_wrong_with_a_proposal_is_named(plans, words):
    assert words in " ".join(proposals.faults(plans, 5, lambda command: "No." * ("denied" in command)))


def test_an_edit_is_checked_again_with_file_and_line_and_is_never_discarded(repo, tmp_path):
    drafted(repo, proposed("a.py"))
    broken, mended = plan("mine.py", needs=["01-09"]), plan("mine.py")
    (saved := tmp_path / "saved").write_text(broken)
    terminal = Terminal(repo, "plan", env={"EDITOR": f"cp '{saved}'"})

    terminal.type("[later]", "e")
    assert "01-01-PLAN.md, line 4: depends_on names 01-09" in terminal.type("Open it again?", "n")
    terminal.type("[later]", "approve")
    assert "line 4" in terminal.type("[later]", "")
    terminal.end(3)
    assert repo.read(f"{DRAFT}/01-01-PLAN.md") == broken

    saved.write_text(mended)
    terminal = Terminal(repo, "plan", env={"EDITOR": f"cp '{saved}'"})
    terminal.type("[later]", "edit")
    assert "Files: mine.py" in terminal.type("[later]", "approve")
    terminal.end(0)
    assert repo.read(f"{FOLDER}/01-01-PLAN.md") == mended


def test_the_next_planner_gets_the_reason_and_the_rejected_plan(repo):
    drafted(repo, proposed("everything.py"), rejections=2)
    answer(repo, "reject", "Too much in one file")
    (request,) = ends(3, repo, {"planner": [proposes(proposed("a.py"))]}, "plan").requests

    assert "Too much in one file" in request.brief and "Write everything.py." in request.brief
    assert "everything.py" not in question(repo).text and "3 rejections" in question(repo).text


@pytest.mark.parametrize("rejections", [2, 3])
def test_abort_is_always_offered_and_after_three_rejections_so_is_writing_by_hand(repo, rejections):
    drafted(repo, proposed("a.py"), rejections=rejections)
    assert ("by hand" in question(repo).text) == (rejections == 3)

    kept = answer(repo, "abort").partition("kept in ")[2].strip()
    assert "Write a.py." in (repo.path / kept / "01-01-PLAN.md").read_text()
    assert not (repo.path / ".planning").exists()


def test_a_new_goal_never_replaces_a_draft_unless_it_is_given_up(repo):
    drafted(repo, proposed("a.py"))
    assert "seawall plan --abort" in refused(repo, "plan", "Something else")
    assert "given up" in succeeds(repo, "plan", "--abort")
    assert "Nothing is being planned" in refused(repo, "plan")


def test_a_goal_that_never_came_to_a_plan_does_not_stand_in_the_way_of_the_next(repo):
    ends(2, repo, {"planner": [[Failure(401)]]}, "plan", "A first thought")
    (request,) = ends(3, repo, {"planner": [proposes(proposed("a.py"))]}, "plan", "A better one").requests
    assert "A better one" in request.brief and "first thought" not in request.brief


def test_a_draft_that_is_gone_or_has_lost_its_number_is_not_approved(repo):
    drafted(repo, proposed("a.py"))
    repo.write({".planning/phases/1-other/1-01-PLAN.md": plan("b.py")})
    assert "has taken the number 01" in refused(repo, "answer", "q1", "approve")
    shutil.rmtree(repo.path / DRAFT)
    assert "There are no plans in" in refused(repo, "answer", "q1", "approve")
    assert "seawall plan" in answer(repo, "reject")


def test_a_failed_plan_goes_back_to_the_planner_with_its_history(repo):
    set_up(repo, {}, {"retries": 0, "integration_review": False})
    drafted(repo, proposed("a.py"))
    answer(repo, "approve")
    ends(1, repo, {"executor": [writes(["a.py"])], "validator": [fail("It needs a parser first")]})
    answer(repo, "replan", "Start with the parser")
    assert states(repo) == {"01-01": "failed"}

    # The last part has the old plan's very text, and must be run all the same.
    parts = proposes(proposed("parser.py"), proposed("a.py", depends_on=[1]))
    (request,) = ends(3, repo, {"planner": [parts]}, "run", "1").requests
    assert all(
        one in request.brief for one in ("needs a parser first", "Start with the parser", "Write a.py.")
    )
    assert "Plan 01-01 is replaced" in answer(repo, "approve")

    ends(0, repo, {"executor 01-01a": [writes(["parser.py"])], "executor 01-01": [writes({"a.py": "new"})]})
    assert states(repo) == {"01-01a": "landed", "01-01": "landed"}
    assert repo.read("a.py") == "new" and repo.git("log", "--format=%s").count("feat(01-01)") == 1


def test_giving_up_a_replacement_says_how_to_go_on_in_its_workstream(repo):
    drafts.begin_draft(find_project(repo.path), store(repo), "Again", repo.path / FOLDER, "web", "01-01")
    assert "seawall run 01 --ws web --retry" in succeeds(repo, "plan", "--abort")


@pytest.mark.parametrize(("needs", "may_split"), [(["01-01"], True), ([], False)])
def test_a_plan_is_split_only_if_those_that_follow_it_would_still_wait_for_all_of_it(repo, needs, may_split):
    set_up(repo, {"01-01": plan("a.py"), "01-02": plan("b.py", wave=2, needs=needs)})
    assert (proposals.most_parts(read_phase(repo.path, repo.path / FOLDER), "01-01") > 1) == may_split


def test_a_task_list_becomes_a_phase_that_runs(repo):
    tasks = """tasks:
      - {id: task-001, title: Base, description: Write the base., file_locks: [a.py]}
      - {id: task-002, title: Top, dependencies: [task-001], file_locks: [lib/]}
      - {id: task-003, title: Old, status: merged}
    """
    set_up(repo, {}, {"integration_review": False}, {"tasks.yaml": tasks})
    assert "Wrote 2 plans" in succeeds(repo, "plan", "--from", "tasks.yaml")

    ended = ends(0, repo, {"executor 01-01": [writes(["a.py"])], "executor 01-02": [writes(["lib/b.py"])]})
    assert "Write the base." in asked(ended, "executor 01-01")[0].brief
    assert repo.read("a.py") == repo.read("lib/b.py") == "x = 1\n"
