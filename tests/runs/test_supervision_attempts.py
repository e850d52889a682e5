"""Executors and validators that fail, stall or are cut off."""

import json
import threading

import pytest

from seawall.engine.ledger import Ledger
from seawall.engine.questions import MAX_REQUEUES, stuck
from seawall.engine.state import Job, Run
from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Failure, Reply, Stall, bash, claim, finish, result, write
from tests.phases import FOLDER, asked, done, launch, plan, set_up, states, status, task, writes
from tests.runs.supervising import (
    PASS,
    answer,
    ends,
    fail,
    proposed,
    proposes,
    question,
    refused,
    rewrites,
    store,
    stored,
    succeeds,
)

SILENT = [Reply(text="I have nothing to say.")]


def kill_at(repo, script, role):
    """Run until that role's first request, and kill the run there. Returns the request."""
    reached, never = threading.Event(), threading.Event()
    hang = [[lambda request: (reached.set(), Reply(wait=never))[1]]]
    with ScriptedModel(script | {role: hang}) as model, launch(repo, model) as live:
        reached.wait()
        live.kill()
    return asked(model, role)[0]


def test_the_claim_is_stored_with_its_own_agent_id_before_the_agent_exists(repo):
    set_up(repo, {"01-01": plan("a.py")})
    request = kill_at(repo, {}, "executor")

    job = stored(repo)[1]["01-01"]
    assert (job.state, job.attempts) == ("running", 1)
    assert job.work.session == request.headers["x-claude-code-session-id"]
    assert succeeds(repo, "clean")  # which also ends whatever the killed run left


def test_after_a_crash_between_stages_finished_work_is_not_paid_for_again(repo):
    set_up(repo, {"01-01": plan("a.py")})
    kill_at(repo, {"executor": [writes(["a.py"])]}, "validator")

    assert [request.role for request in ends(0, repo, {}).requests] == ["validator"]
    assert repo.git("log", "--format=%s").count("feat(01-01)") == 1


def test_a_damaged_database_is_named_and_set_aside_and_the_user_is_asked(repo):
    set_up(repo, {"01-01": plan("a.py")})
    repo.write({".git/seawall/state.db": "Not a database. " * 100})
    assert "is damaged" in refused(repo, "undo", "01-01")
    ended = ends(3, repo, {})

    (kept,) = repo.path.glob(".git/seawall/state.damaged-*.db")
    assert kept.name in ended.stdout and kept.read_text().startswith("Not a database.")
    assert ended.requests == []
    answer(repo, "continue")
    ends(0, repo, {"executor": [writes(["a.py"])]})


def test_a_transition_that_fails_half_way_stores_nothing(repo, monkeypatch):
    ledger, job = Ledger(store(repo), Run("phase")), Job("01-01")
    ledger.save(job)
    monkeypatch.setattr(ledger.store, "save_job", lambda run, job: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ledger.ask(job, stuck("It needs a person."))

    assert stored(repo)[1]["01-01"].state == "pending"
    assert store(repo).questions(ledger.run) == store(repo).events(ledger.run) == []


def test_a_silent_agent_is_ended_but_a_long_test_is_no_stall(repo):
    set_up(repo, {"01-01": plan(task("a.py", "sleep 7"))}, {"limits": {"stall_minutes": 0.1}, "retries": 5})

    def executor(request):
        return Stall() if not request.conversation else writes(["a.py"])[0]

    ended = ends(0, repo, {"executor": [[executor]]})
    assert "made no progress" in asked(ended, "executor")[-1].brief
    assert repo.read("a.py") == "x = 1\n"


def test_a_retry_starts_at_once_with_its_failure_while_others_still_run(repo):
    set_up(repo, {"01-01": plan("a.py"), "01-02": plan("b.py")})
    retried = threading.Event()
    script = {
        "executor 01-01": [SILENT, [lambda request: (retried.set(), writes(["a.py"])[0])[1]]],
        "executor 01-02": [writes(["b.py"], wait=retried)],
    }
    ended = ends(0, repo, script)
    assert "ended without giving its result" in asked(ended, "executor 01-01")[-1].brief


def test_a_plan_is_validated_and_landed_while_a_slow_one_is_still_being_written(repo):
    set_up(repo, {"01-01": plan("a.py"), "01-02": plan("b.py")})
    landed = threading.Event()
    script = {"executor 01-01": [writes(["a.py"])], "executor 01-02": [writes(["b.py"], wait=landed)]}
    with ScriptedModel(script) as model, launch(repo, model) as live:
        assert any("01-01" in line and "landed" in line for line in live.stdout)
        assert stored(repo)[1]["01-02"].state == "running"
        landed.set()
        said = live.communicate()[0]
    assert live.returncode == 0, said


def test_retries_are_counted_in_the_store_and_only_the_user_resets_them(repo):
    set_up(repo, {"01-01": plan("a.py")})
    ends(1, repo, {"executor": [SILENT]})
    job = stored(repo)[1]["01-01"]
    assert (job.attempts, len(job.history)) == (3, 3)

    assert ends(1, repo, {"executor": [writes(["a.py"])]}).requests == []
    ends(0, repo, {"executor": [writes(["a.py"])]}, "run", "1", "--retry")
    assert status(repo)["plans"][0]["attempts"] == 4


def test_what_an_agent_neither_claims_nor_discards_is_saved_and_checks_run_without_it(repo):
    set_up(repo, {"01-01": plan(task("a.py", "test -s a.py -a ! -e stray.py"))})
    strays = bash("""python3 -c "open('stray.py', 'w').write('kept')" """)
    ended = ends(
        0, repo, {"executor": [[Reply(write("a.py", "x"), strays, finish(1, "add")), Reply(done())]]}
    )

    told = asked(ended, "executor")[1].results[-1]
    assert all(word in told for word in ("stray.py", "claim_files", "discard"))
    assert not (repo.path / "stray.py").exists()
    (ref,) = repo.git("for-each-ref", "--format=%(refname)", "refs/seawall/saved").split()
    assert repo.git("show", f"{ref}:stray.py") == "kept"


def test_the_validator_has_no_writing_tool_and_a_read_only_shell(repo):
    set_up(repo, {"01-01": plan("a.py")})
    tries = Reply(write("a.py", "mine"), bash("echo mine > a.py"), bash("cat a.py"))
    ended = ends(0, repo, {"executor": [writes(["a.py"])], "validator": [[tries, *PASS]]})

    first, second = asked(ended, "validator")
    assert "haiku" in first.model
    assert not {tool["name"] for tool in first.body["tools"]} & {"Write", "Edit", "NotebookEdit"}
    assert "x = 1" in second.results[-1]
    assert repo.read("a.py") == "x = 1\n"


def test_the_validator_sees_a_short_digest_of_denials_and_grants(repo):
    set_up(repo, {"01-01": plan("a.py")})
    denied = [write(f"{'long-name-' * 8}{number}.py", "x") for number in range(30)]
    granted = claim(["extra.py"], "It holds a shared constant"), write("extra.py", "y")
    ended = ends(0, repo, {"executor": [[Reply(*denied, *granted, write("a.py", "x"), done())]]})

    digest = asked(ended, "validator")[0].brief.partition("Audit digest")[2].partition("Diff")[0]
    assert len(digest.encode()) <= 2048 + 20  # and the headings' marks
    assert all(word in digest for word in ("30", "long-name-", "extra.py"))


def test_after_validation_fails_for_good_the_users_notes_reach_the_next_executor(repo):
    set_up(repo, {"01-01": plan("a.py")}, {"retries": 0})
    ends(1, repo, {"executor": [writes(["a.py"])], "validator": [fail("x has the wrong value")]})
    assert "x has the wrong value" in question(repo).text
    answer(repo, "retry", "It must be 42")

    brief = ends(0, repo, {"executor": [rewrites("a.py", "x = 42\n")]}).requests[0].brief
    assert "It must be 42" in brief and brief.count("x has the wrong value") == 1
    assert repo.read("a.py") == "x = 42\n"


def test_a_validator_with_no_verdict_is_never_a_pass_and_after_two_retries_the_user_is_asked(repo):
    start = set_up(repo, {"01-01": plan("a.py")})
    crash = [Failure(400, "The request is malformed.")]
    ended = ends(3, repo, {"executor": [writes(["a.py"])], "validator": [crash, SILENT]})
    assert "The validator crashed" in ended.stdout

    assert {request.conversation for request in asked(ended, "validator")} == {0, 1, 2}
    assert repo.git("rev-parse", "HEAD") == start
    assert list(question(repo).options) == ["retry", "approve", "skip"]
    answer(repo, "approve")
    assert ends(0, repo, {}).requests == []
    assert "reviewed this work by hand" in repo.read(f"{FOLDER}/01-01-SUMMARY.md")


def test_a_validator_that_runs_out_of_time_is_never_a_pass(repo):
    start = set_up(repo, {"01-01": plan("a.py")})
    ends(3, repo, {"executor": [writes(["a.py"])], "validator": [SILENT]})
    settings = json.loads(repo.read(".claude/seawall.json")) | {"limits": {"attempt_minutes": 0.005}}
    repo.write({".claude/seawall.json": settings})
    answer(repo, "retry")

    ends(3, repo, {"validator": [[Stall(times=None)]]})
    assert "ran out of time" in question(repo).text and repo.git("rev-parse", "HEAD") == start


def test_a_plan_whose_files_were_wrong_is_queued_again_with_the_edited_scope(repo):
    set_up(repo, {"01-01": plan("a.py")})
    ends(3, repo, {"executor": [[Reply(result(status="blocked", reason="It needs b.py too"))]]})
    repo.write({f"{FOLDER}/01-01-PLAN.md": plan("a.py", files=["b.py"])})

    ends(0, repo, {"executor": [[Reply(write("a.py", "x"), write("b.py", "y"), done())]]})
    assert repo.read("b.py") == "y"
    assert stored(repo)[1]["01-01"].grants == {}


def test_the_closing_report_lists_the_plans_that_never_started(repo):
    plans = {f"01-0{n}": plan(f"{n}.py", wave=n, needs=[f"01-0{n - 1}"] * (n > 1)) for n in (1, 2, 3)}
    set_up(repo, plans, {"retries": 0})
    closing = ends(1, repo, {"executor": [SILENT]}).stdout.rpartition("is unfinished")[2]

    assert states(repo) == {"01-01": "failed", "01-02": "blocked", "01-03": "blocked"}
    for id in ("01-02", "01-03"):
        assert any(all(word in line for word in (id, "blocked", "01-01")) for line in closing.splitlines())


def test_a_plan_is_queued_again_five_times_at_most_and_then_comes_what_is_unresolved(repo):
    set_up(repo, {"01-01": plan('<task type="checkpoint:human-action"><name>Pay</name></task>')})
    ends(3, repo, {})
    answer(repo, "skip")
    latest, jobs = stored(repo)
    jobs["01-01"].requeues, jobs["01-01"].history = MAX_REQUEUES - 1, ["The card was refused.\nTwice."]
    store(repo).save_job(latest, jobs["01-01"])

    ends(3, repo, {}, "run", "1", "--retry")
    answer(repo, "skip")
    ends(1, repo, {}, "run", "1", "--retry")
    assert "5 times, the limit. Unresolved:\n- The card was refused." in question(repo).text
    assert "no answer" in refused(repo, "answer", question(repo).name, "retry")


def test_a_second_runs_planner_is_told_of_the_first_runs_failure(repo):
    set_up(repo, {"01-01": plan("dates.py")}, {"retries": 0})
    ends(1, repo, {"executor": [writes(["dates.py"])], "validator": [fail("Leap years are wrong")]})

    (request,) = ends(3, repo, {"planner": [proposes(proposed("b.py"))]}, "plan", "Add a calendar").requests
    assert "01-01 (dates.py) failed: The validator failed the work: Leap years are wrong" in request.brief
