"""Checkpoints, budgets and the user's own commands: whatever stops to ask."""

import shlex
import sys
import threading

import pytest

from seawall.engine import questions
from seawall.engine.ledger import Ledger
from seawall.engine.state import Job, Run
from seawall.plans.model import Task
from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, finish, write
from tests.phases import (
    FOLDER,
    asked,
    done,
    human_check,
    launch,
    plan,
    set_up,
    states,
    status,
    wait_for,
    writes,
)
from tests.runs.supervising import (
    Terminal,
    answer,
    ends,
    open_questions,
    question,
    refused,
    rewrites,
    store,
    stored,
    succeeds,
)

DECISION = """<task type="checkpoint:decision"><name>Choose</name><decision>Which store?</decision><options>
<option id="sqlite"><name>SQLite</name></option><option id="files"><name>Files</name></option>
</options></task>"""
ACTION = '<task type="checkpoint:human-action"><name>Sign up</name><action>Make an account.</action></task>'


def test_a_checkpoint_delivers_its_code_and_waits_across_a_restart_while_others_finish(repo):
    plans = {"01-01": plan("a.py", human_check("Open the page.")), "01-02": plan("b.py")}
    set_up(repo, plans)
    ended = ends(3, repo, {"executor 01-01": [writes(["a.py"])], "executor 01-02": [writes(["b.py"])]})

    assert "Open the page." in ended.stdout and "in your checkout" in ended.stdout
    assert repo.read("a.py") == "x = 1\n"
    assert [path.name for path in (repo.path / FOLDER).glob("*SUMMARY.md")] == ["01-02-SUMMARY.md"]

    with ScriptedModel({"executor": [rewrites("a.py", "x = 2\n")]}) as model:
        terminal = Terminal(repo, "run", "1", env=model.env)
        terminal.type("[later]", "reject")
        assert model.requests == []
        terminal.type("What is wrong", "The page is blank")
        terminal.type("[later]", "approve")
        terminal.end(0)
    assert "The page is blank" in model.requests[0].brief
    assert repo.read("a.py") == "x = 2\n"
    assert "The page is blank" in repo.read(f"{FOLDER}/01-01-SUMMARY.md")


def test_a_live_run_picks_up_a_decision_and_an_edit_and_acts_on_each_once(repo):
    set_up(repo, {"01-01": plan(DECISION, "a.py"), "01-02": plan("b.py")})
    decided = threading.Event()
    script = {
        "executor 01-01": [[lambda request: (decided.set(), writes(["a.py"])[0])[1]]],
        "executor 01-02": [writes(["b.py"], wait=decided)],
    }
    with ScriptedModel(script) as model, launch(repo, model, "run", "1", "--review") as live:
        assert list(wait_for(lambda: open_questions(repo))[0].options) == ["sqlite", "files"]
        repo.write({f"{FOLDER}/01-01-PLAN.md": plan(DECISION, "a.py").replace("Write a.py.", "Use JSON.")})
        answer(repo, "FILES", "We have no database")
        said = live.communicate()[0]

    assert live.returncode == 3, said
    brief = asked(model, "executor 01-01")[0].brief
    assert "files; We have no database" in brief and "Use JSON." in brief
    answer(repo, "approve")
    assert ends(0, repo, {}).requests == []


def test_auto_passes_looks_and_decisions_but_never_an_action(repo):
    set_up(repo, {"01-01": plan(human_check(), DECISION, ACTION)})
    assert "Make an account." in ends(3, repo, {}, "run", "1", "--auto").stdout
    assert list(question(repo).options) == ["done", "skip"]

    with ScriptedModel({}) as model:
        assert repo.seawall("answer", question(repo).name, "done", "--resume", env=model.env).returncode == 0
        succeeds(repo, "wait", "--end")
    summary = repo.read(f"{FOLDER}/01-01-SUMMARY.md")
    assert "sqlite; taken automatically" in summary and "done" in summary


def test_a_bad_answer_is_named_and_loses_nothing(repo):
    assert "nothing has run" in refused(repo, "answer", "q1", "approve")
    ledger = Ledger(store(repo), Run("phase", root=str(repo.path), number="01"))
    ledger.save()
    ledger.ask(Job("01-01"), questions.checkpoint(Task(1, "Choose", "Which?", kind="decision"), ""))

    assert "no question q7. Open: q1" in refused(repo, "answer", "q7", "decided")
    assert "Choose one of: decided" in refused(repo, "answer", "q1", "maybe")
    assert "Say what you decided" in refused(repo, "answer", "q1", "decided")
    assert "longer than" in refused(repo, "answer", "q1", "decided", "--note", "x" * 20_001)
    assert "seawall run 01" in succeeds(repo, "answer", " Q1", "decided", "--note", "The first")
    assert "q1 is settled (decided)" in refused(repo, "answer", "q1", "decided", "--note", "The second")
    assert store(repo).question(1).note == "The first"


def test_a_decision_may_have_an_option_named_later(repo):
    set_up(repo, {"01-01": plan(DECISION.replace('"files"', '"later"'))})
    with ScriptedModel({}) as model:
        terminal = Terminal(repo, "run", "1", env=model.env)
        terminal.type("[not now]", "later")
        terminal.end(0)
    assert "later" in repo.read(f"{FOLDER}/01-01-SUMMARY.md")


def costly(*calls, tokens):
    return Reply(*calls, usage={"input_tokens": tokens, "output_tokens": 0})


def test_the_apis_own_figures_warn_at_80_percent_and_stop_at_100_and_work_is_kept(repo):
    budget = {"run_tokens": 50_000}
    set_up(repo, {"01-01": plan("a.py", "b.py")}, {"budget": budget})
    conversation = [
        costly(write("a.py", "x = 1\n"), finish(1, "add a"), tokens=41_000),
        costly(write("b.py", "x = 1\n"), tokens=10_000),
        costly(finish(2, "add b"), done(), tokens=1_000),
    ]
    ended = ends(3, repo, {"executor": [conversation]})

    assert len(ended.requests) == 2
    assert ended.stdout.count("over 80% of the budget") == 1
    assert "of its 50,000 tokens" in question(repo).text

    repo.commit({".claude/seawall.json": {"budget": {"run_tokens": 500_000}}})
    ended = ends(0, repo, {"executor": [[*conversation[2:] * 3]]})
    assert len(asked(ended, "executor")) == 1
    assert repo.read("a.py") == repo.read("b.py") == "x = 1\n"


def test_money_spent_counts_across_restarts_until_the_user_raises_the_budget(repo):
    set_up(repo, {"01-01": plan("a.py")}, {"budget": {"run_usd": 0.09}})
    script = {"executor": [writes(["a.py"], usage={"input_tokens": 100_000, "output_tokens": 0})]}
    assert not asked(ends(3, repo, script), "validator")
    assert 0.2 <= status(repo)["cost_usd"] < 0.4  # over twice the budget, and one raise must get past it

    assert ends(3, repo, script).requests == []
    assert list(question(repo).options) == ["raise", "stop"]
    answer(repo, "raise")
    assert [request.role for request in ends(0, repo, script).requests] == ["validator"]


def test_an_agent_that_runs_out_of_its_own_budget_asks_and_spends_no_attempt(repo):
    set_up(repo, {"01-01": plan("a.py")}, {"budget": {"executor_tokens": 10_000}})
    ended = ends(3, repo, {"executor": [[costly(write("a.py", "x = 1\n"), tokens=12_000)]]})
    assert "over 80%" in ended.stdout and "budget.executor_" in question(repo).text
    assert stored(repo)[0].budget_usd == 10

    answer(repo, "raise")
    ends(0, repo, {"executor": [[costly(finish(1, "add a"), tokens=12_000)] * 2 + [Reply(done())]]})
    assert status(repo)["plans"][0]["attempts"] == 1


@pytest.mark.parametrize(("choice", "code", "event"), [("done", 0, "done"), ("skip", 1, "failure")])
def test_the_users_commands_hear_of_questions_and_of_the_end(repo, tmp_path, choice, code, event):
    log = tmp_path / "heard"
    tell = f'echo "$SEAWALL_EVENT|$SEAWALL_PHASE|$SEAWALL_MESSAGE" >> {shlex.quote(str(log))}'
    reply = f'{shlex.quote(sys.executable)} -m seawall answer "$SEAWALL_QUESTION" {choice} >/dev/null 2>&1'
    stay = f"(while [ -e {shlex.quote(str(log))} ]; do sleep 0.1; done) &"
    notify = {
        "on_question": f"{tell}; {reply}",
        "on_done": f"{tell}; {stay}",
        "on_failure": f"{tell}; exit 4",
    }
    set_up(repo, {"01-01": plan(ACTION.replace("an account", "$(touch ran)"))}, {"notify": notify})
    ended = ends(code, repo, {})

    heard = log.read_text()
    log.unlink()
    assert "did not end" not in ended.stdout
    assert heard.startswith("question|01|q1: ") and "$(touch ran)" in heard
    assert heard.splitlines()[-1].startswith(f"{event}|01|Phase 01")
    assert not (repo.path / "ran").exists()
    assert ("notify.on_failure failed" in ended.stdout) == (event == "failure")
    assert states(repo) == {"01-01": "failed" if code else "landed"}
