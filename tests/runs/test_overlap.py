"""Stages that overlap: eager starts, validation beside the checkpoint, and batches."""

import json
import threading

from seawall.rehearsal.replies import Reply, edit, finish, result, write
from tests.phases import UNITTEST, asked, done, plan, run, set_up, states, task, test_file, wait_for, writes

PASS = Reply(result(verdict="pass"))
EAGER = ("run", "1", "--eager")
NO_REVIEW = {"integration_review": False}


def after(event, reply):
    return lambda request: (event.wait(), reply)[1]


def setting(event, reply):
    return lambda request: (event.set(), reply)[1]


def chain(repo, settings):
    second = plan(task("b.py", "test -s a.py -a -s b.py"), wave=2, needs=["01-01"])
    return set_up(repo, {"01-01": plan("a.py"), "01-02": second}, NO_REVIEW | settings)


def counting(repo, log):
    """Settings whose test command notes the files of each tree that it runs on."""
    log.parent.mkdir()
    log.touch()
    command = f"echo $(ls *.py tests/test_*.py 2>/dev/null) >> '{log}'; {UNITTEST}"
    return {"checkpoint": {"test_command": command}, "sandbox": {"writable": [str(log.parent)]}}


def test_an_eager_dependent_starts_on_unchecked_work_and_picks_up_its_repair(repo):
    chain(repo, {})
    began = threading.Event()
    fix = [Reply(edit("a.py", "1", "2"), finish(1, "fix: use 2"), done())]
    script = {
        "executor 01-01": [writes(["a.py"]), fix],
        "validator 01-01": [[after(began, Reply(result(verdict="fail", reasons=["Use 2."])))], [PASS]],
        "executor 01-02": [[setting(began, *writes(["b.py"]))]],
    }
    ended = run(repo, script, *EAGER)

    assert ended.returncode == 0, ended.said
    assert (repo.read("a.py"), repo.read("b.py")) == ("x = 2\n", "x = 1\n")
    assert len(asked(ended, "executor 01-02")) == 1
    merges = repo.git("log", "--first-parent", "--merges", "--reverse", "--format=%s").splitlines()
    assert [subject[:12] for subject in merges] == ["merge(01-01)", "merge(01-02)"]


def test_an_eager_dependent_of_rejected_work_is_blocked_and_nothing_is_delivered(repo):
    start = chain(repo, {"retries": 0})
    validated = threading.Event()
    script = {
        "executor 01-01": [writes(["a.py"])],
        "validator 01-01": [[after(validated, Reply(result(verdict="fail", reasons=["Wrong."])))]],
        "executor 01-02": [writes(["b.py"])],
        "validator 01-02": [[setting(validated, PASS)]],
    }
    ended = run(repo, script, *EAGER)

    assert ended.returncode == 1, ended.said
    assert states(repo) == {"01-01": "failed", "01-02": "blocked"}
    assert repo.git("rev-parse", "HEAD", "seawall/01-work").split() == [start, start]


def test_the_checkpoint_runs_while_the_validator_reads_and_never_twice_on_one_tree(repo, tmp_path):
    log = tmp_path / "log" / "runs"
    set_up(repo, {"01-01": plan("a.py")}, counting(repo, log))

    def validate(request):
        wait_for(lambda: "a.py" in log.read_text())
        return PASS

    ended = run(repo, {"executor": [writes(["a.py"])], "validator": [[validate]]})

    assert ended.returncode == 0, ended.said
    assert sorted(log.read_text().splitlines()) == ["a.py tests/test_base.py", "tests/test_base.py"]


def test_a_red_batch_is_halved_until_only_the_guilty_plan_is_held_back(repo):
    plans = {"01-01": plan("a.py"), "01-02": plan("tests/test_bad.py"), "01-03": plan("c.py")}
    set_up(repo, plans, {"recovery": {"max_attempts": 0}, "validator_concurrency": 3})
    together = threading.Barrier(3, timeout=120)
    script = {
        "executor 01-01": [writes(["a.py"])],
        "executor 01-02": [writes({"tests/test_bad.py": test_file("self.fail('no')")})],
        "executor 01-03": [writes(["c.py"])],
        "validator": [[lambda request: (together.wait(), PASS)[1]]],
    }
    ended = run(repo, script)

    assert ended.returncode == 1, ended.said
    assert states(repo) == {"01-01": "landed", "01-02": "failed", "01-03": "landed"}
    assert repo.git("ls-files", "*.py").split() == ["a.py", "c.py", "tests/__init__.py", "tests/test_base.py"]


def test_a_brief_needs_no_turn_to_find_its_bearings_and_its_prefix_is_shared(repo, tmp_path):
    (tmp_path / "outside.md").write_text("far away")
    named = f"@docs/spec.md\n@.planning/PROJECT.md\n@.env\n@{tmp_path}/outside.md\n@link.md"
    context = f"<context>\n{named}\n</context>"
    first = plan(task("src/old.py", extra="<read_first>src/helper.py</read_first>")) + context
    files = {
        "CLAUDE.md": "Prefer plain words.\n",
        "docs/spec.md": "The spec says so.\n",
        ".env": "NAME=hush-hush\n",
        "src/old.py": "old = True\n",
        "src/helper.py": "def helper(): ...\n",
    }
    (repo.path / "link.md").symlink_to(tmp_path / "outside.md")
    repo.git("add", "link.md")
    set_up(repo, {"01-01": first, "01-02": plan("src/new.py")}, files=files)
    repo.write({".planning/PROJECT.md": "Not committed yet.\n"})
    script = {
        "executor 01-01": [[Reply(write("src/old.py", "old = False\n"), done())]],
        "executor 01-02": [writes(["src/new.py"])],
    }
    ended = run(repo, script)

    assert ended.returncode == 0, ended.said
    one, other = asked(ended, "executor 01-01")[0], asked(ended, "executor 01-02")[0]
    assert all(
        text in one.brief for text in ("old = True", "def helper", "The spec says", "Not committed yet")
    )
    assert not any(text in json.dumps(one.body) for text in ("hush-hush", "far away"))
    assert 'note="a style model for src/new.py"' in other.brief
    assert "Prefer plain words." in one.system
    assert [one.body["tools"], one.body["system"]] == [other.body["tools"], other.body["system"]]
    assert other.size < 20_000


def test_an_eager_run_reviews_the_phase_early_and_pays_once(repo):
    chain(repo, {"integration_review": True})
    reviewing = threading.Event()
    script = {
        "executor 01-01": [writes(["a.py"])],
        "executor 01-02": [writes(["b.py"])],
        "validator 01-02": [[after(reviewing, PASS)]],
        "validator 01": [[setting(reviewing, PASS)]],
    }
    ended = run(repo, script, *EAGER)

    assert ended.returncode == 0, ended.said
    (review,) = asked(ended, "validator 01")
    assert "+++ b/a.py" in review.brief and "+++ b/b.py" in review.brief


def test_an_early_review_does_not_cover_work_that_changed_since(repo):
    chain(repo, {"integration_review": True})
    reviewing = threading.Event()
    script = {
        "executor 01-01": [writes(["a.py"])],
        "executor 01-02": [writes(["b.py"]), [Reply(edit("b.py", "1", "2"), done())]],
        "validator 01-02": [[after(reviewing, Reply(result(verdict="fail", reasons=["Use 2."])))], [PASS]],
        "validator 01": [[setting(reviewing, PASS)]],
    }
    ended = run(repo, script, *EAGER)

    assert ended.returncode == 0, ended.said
    assert ["+x = 2" in one.brief for one in asked(ended, "validator 01")] == [False, True]
