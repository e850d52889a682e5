"""The closing report and `seawall status`."""

import json
import subprocess
import sys

import pytest

from seawall.cli.output import wrapped
from seawall.cli.views.closing import closing_report
from seawall.cli.views.events import event_line
from seawall.engine.live import sole_run
from seawall.engine.snapshot import take_snapshot
from seawall.engine.state import INCOMING, INTEGRATION, Question, Span, Work
from seawall.workspace.project import find_project
from tests.phases import plan, set_up
from tests.views.stored import HOSTILE, a_job, keep, landing, seen_as


def test_the_report_tells_what_is_proven_from_what_is_not():
    report = closing_report(
        seen_as(
            a_job("01-01", "landed", delivered=True, work=Work(proofs={"pytest": True, "true": False})),
            a_job("01-02", "landed", delivered=True, verdict={"needs_person": ["The colours"]}),
            spans=[Span("01-01", "executor", "e", 0, 65, usd=1.25)],
            state="done",
            landings=[landing("01-01"), landing("01-02")],
            standings={"test": "passed (4 tests)", "lint": "failed before this phase too"},
            flaky=["test_clock"],
        )
    )

    assert report.splitlines() == [
        "Phase 01 is done: 2 of 2 plans landed, $1.25",
        "  01-01  delivered   $1.25  Title of 01-01",
        "  01-02  delivered          Title of 01-02",
        "",
        "Delivered: 2 commits changing 2 files, to main",
        "Proven: the tests passed (4 tests); 1 verify command passed",
        "Not proven: lint failed before this phase too; only agents judged the tasks of 01-02; a verify "
        "command of 01-01 could not have failed; flaky: test_clock; only a person can confirm: The colours",
        "Cost: $1.25 of $10.00, at list prices (executor $1.25), in 1m05s",
        "",
        "Next: try the result. `seawall report` shows the diffs and the evidence.",
    ]


def test_no_plan_and_no_diagnostic_is_left_out():
    report = closing_report(
        seen_as(
            a_job("01-01", "failed", reason="Still failing.\nAttempt 1: a wrong guess"),
            a_job("01-02", "blocked", reason="it needs 01-01, which failed"),
            a_job("01-03", needs=["01-02"]),
            a_job("01-04"),
            a_job("01-05", "landed", work=Work(remarks=["Git ignores lib/a.py, so it is not committed."])),
            a_job("01-06", "validating"),
            left_out=["01-04"],
            landings=[landing("01-05", delivered=False)],
            message="Your files are in the way.",
        )
    )

    for words in (
        "Why 01-01 failed\n  Still failing.\n  Attempt 1: a wrong guess",
        "it needs 01-01, which failed",
        "not started: it needs 01-02",
        "left out by --wave",
        "stopped at this step",
        "Left out: files of 01-05 that git ignores",
        "Not delivered: the work waits on seawall/01-work. Your files are in the way.",
    ):
        assert words in report
    assert "Delivered:" not in report


@pytest.mark.parametrize(
    ("job", "run", "step"),
    [
        ({}, {}, "`seawall run 01 --retry`."),
        ({"question": 1}, {}, "`seawall run 01`."),
        ({}, {"state": "running", "flags": {"ws": "my api"}}, "`seawall run 01 --ws 'my api'`."),
        ({}, {"questions": [Question("review", "Held", {"approve": ""}, id=1)]}, "`seawall review`."),
        ({"question": 1}, {"flags": {"words": ["--auto"]}}, "`seawall run 01 --auto`."),
        (
            {},
            {"state": "done", "left_out": ["01-02"], "flags": {"words": ["--wave=1"]}},
            "`seawall run 01` for the other plans.",
        ),
        ({}, {"live": True}, "`seawall status --watch` follows it."),
    ],
)
def test_it_ends_with_the_one_thing_to_do_next(job, run, step):
    assert closing_report(seen_as(a_job("01-01", "failed", **job), **run)).endswith(f"\nNext: {step}")


@pytest.mark.parametrize(
    ("job", "logged", "shown"),
    [
        ("01-01", "landed", "01-01 landed on seawall/01-work"),
        ("01-01", "landing: repaired", "01-01 landing: the repair is being checked"),
        ("01-01", "committed fix {branch}", "01-01 committed fix {branch}"),
        (INTEGRATION, "pending", ""),
        (INTEGRATION, "landed: the plans work together", "final review passed: the plans work together"),
        (INCOMING, "landed", "your commits are merged in"),
    ],
)
def test_events_are_told_in_plain_words(job, logged, shown):
    assert event_line((1, 0, job, logged), "seawall/01-work").partition(" ")[2] == shown


def test_a_narrow_window_breaks_sentences_between_words_and_never_a_command():
    table = "  seawall answer q1 approve  go on with it"
    assert wrapped(f"Next: answer q1, then `seawall run 01`.\n\n{table}", 24).split("\n") == [
        "Next: answer q1, then",
        "  `seawall run 01`.",
        "",
        table,
    ]


def test_an_empty_phase_is_refused_and_not_taken_for_the_next(repo):
    done = repo.seawall("run", "")
    assert done.returncode == 2 and "PHASE is empty" in done.stderr


def test_status_gives_the_fixed_keys_and_keeps_hostile_text_from_the_terminal(repo):
    question = Question("stuck", HOSTILE + "表", {"retry": "go on", "my way": "other"}, plan="01-01")
    keep(repo, seen_as(a_job("01-01", "waiting", attempts=2), questions=[question], state="waiting"))
    told = json.loads(repo.seawall("status", "--json").stdout)
    said = repo.seawall("status", "1", env={"PYTHONIOENCODING": "latin-1"}).stdout

    assert (told["state"], told["cost_usd"]) == ("waiting", 0)
    assert told["plans"][0].items() >= {"id": "01-01", "state": "waiting", "attempts": 2}.items()
    assert told["questions"] == [
        {"id": "q1", "plan": "01-01", "text": question.text, "options": ["retry", "my way"]}
    ]
    assert "app/[id]/[/red]" in said and "\x1b" not in said
    assert "seawall answer q1 'my way'" in said
    assert repo.seawall("status", "7").stdout.startswith("Phase 7 has not run here.")


def test_status_changes_nothing_and_loads_nothing_slow(repo):
    argv = [sys.executable, "-X", "importtime", "-m", "seawall", "status", "--watch"]
    done = subprocess.run(argv, cwd=repo.path, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert done.stdout.startswith("Nothing has run here yet.")
    assert not find_project(repo.path).state.exists()
    assert "click" in loaded
    assert not loaded & {"rich", "jinja2", "yaml", "asyncio", "psutil", "jsonschema", "claude_agent_sdk"}


def test_a_run_is_live_from_when_it_takes_the_lock_until_it_lets_go(repo):
    project = find_project(repo.path)
    keep(repo, seen_as(a_job("01-01"), state="running"))

    def headline(doing, phase=None):
        with sole_run(project, doing):
            return take_snapshot(project, phase).headline.partition(":")[0]

    assert headline("phase 01-work") == "Phase 01 is running"
    assert headline("phase 02-next") == "Phase 02 is starting"
    assert headline("phase 02-next", "1") == headline("cleaning") == "Phase 01 was interrupted"
    with sole_run(project, "phase 01-work"):
        assert repo.seawall("status", "--line").stdout == "phase 01-work\n"
    assert repo.seawall("status", "--line").stdout == ""


def test_an_open_draft_does_not_hide_a_phase_of_its_number_that_was_written_by_hand(repo):
    keep(repo, seen_as(goal="Greet", root=str(repo.path), folder=f"{repo.path}/.planning/phases/01-draft"))
    set_up(repo, {"01-01": plan("a.py")})
    repo.git("bisect", "start")  # which stops a run, and not a planner, before anything is spent

    assert "bisect is under way" in repo.seawall("run", "1").stderr
