"""What starts when, and what is offered with what. No agent is needed to tell."""

import pytest

from seawall.engine.changesets import changesets, fates
from seawall.engine.scheduler import Scheduler
from seawall.engine.state import INTEGRATION, Job, Run
from seawall.plans.phase import read_phase
from seawall.settings import load_settings
from tests.phases import FOLDER, plan


def scheduled(tmp_path, plans, state="pending"):
    (tmp_path / FOLDER).mkdir(parents=True)
    for id, text in plans.items():
        (tmp_path / FOLDER / f"{id}-PLAN.md").write_text(text)
    return Scheduler(read_phase(tmp_path, tmp_path / FOLDER)), {id: Job(id, state=state) for id in plans}


RANKED = {
    "01-01": plan("a.py"),
    "01-02": plan("b.py"),
    "01-03": plan("chain.py"),
    "01-04": plan("shared.py", header="priority: 1"),
    "01-05": plan("shared.py", header="priority: 2"),
    "01-06": plan("f.py", wave=2, needs=["01-03"]),
}


def test_slots_are_filled_by_priority_then_chain_then_id_passing_over_held_files(tmp_path):
    scheduler, jobs = scheduled(tmp_path, RANKED)
    assert [job.id for job in scheduler.starts(jobs, [], 3, 2)] == ["01-04", "01-03", "01-01"]

    jobs["01-04"].state, jobs["01-03"].state, jobs["01-01"].state = "landed", "running", "running"
    assert [job.id for job in scheduler.starts(jobs, ["01-03", "01-01"], 3, 2)] == ["01-05"]


def test_validation_goes_in_the_same_order_under_its_own_limit(tmp_path):
    scheduler, jobs = scheduled(tmp_path, RANKED, "validating")
    jobs["01-05"].state = jobs["01-06"].state = "pending"
    assert [job.id for job in scheduler.starts(jobs, [], 1, 2)] == ["01-04", "01-03"]
    assert [job.id for job in scheduler.starts(jobs, ["01-04"], 4, 2)] == ["01-03"]


def test_a_failure_blocks_its_dependents_by_name_until_it_succeeds_and_others_go_on(tmp_path):
    plans = {
        "01-01": plan("a.py"),
        "01-02": plan("b.py"),
        "01-03": plan("c.py", wave=2, needs=["01-01"]),
        "01-04": plan("d.py", wave=2, needs=["01-02"]),
        "01-05": plan("e.py", wave=3, needs=["01-03"]),
    }
    scheduler, jobs = scheduled(tmp_path, plans)
    jobs["01-01"].state, jobs["01-02"].state = "failed", "landed"
    assert scheduler.blocks(jobs, []) == {"01-03": "01-01", "01-05": "01-01"}

    jobs["01-03"].state = jobs["01-05"].state = "blocked"
    assert [job.id for job in scheduler.starts(jobs, [], 4, 2)] == ["01-04"]
    jobs["01-01"].state = "landed"
    assert scheduler.blocks(jobs, []) == {"01-03": "", "01-05": ""}


def landed(*jobs, files=None):
    run = Run("phase")
    for job in jobs:
        land(run, job.id, (files or {}).get(job.id, job.id))
    return run, {job.id: job for job in jobs}


def land(run, id, file):
    run.landings.append({"plan": id, "files": {file: "M"}, "delivered": False})


def passed(id, group="", needs=()):
    return Job(id, group=group, needs=list(needs), state="landed")


def outcome(run, jobs, **choices):
    run.decisions |= {id: [choice, "", "1"] for id, choice in choices.items()}
    return fates(run, changesets(run, jobs))


def test_changesets_are_cohesion_groups_in_dependency_order_and_a_rejection_defers_dependents():
    run, jobs = landed(passed("a", "ui"), passed("b", "api"), passed("c", "ui", ["b"]), passed("d"))
    sets = changesets(run, jobs)

    assert [(one.name, one.plans) for one in sets] == [("api", ["b"]), ("d", ["d"]), ("ui", ["a", "c"])]
    approvals = dict.fromkeys("acd", "approve")
    assert outcome(run, jobs, b="redo", **approvals) == {"api": "redo", "d": "approve", "ui": "deferred"}
    assert outcome(run, jobs, b="drop")["ui"] == "orphaned"


def test_groups_that_depend_on_each_other_are_one_changeset():
    run, jobs = landed(passed("a", "api"), passed("b", "ui", ["a"]), passed("c", "api", ["b"]))
    assert [(one.name, one.plans) for one in changesets(run, jobs)] == [("api+ui", ["a", "b", "c"])]


def test_a_change_needs_earlier_ones_to_its_files_and_a_repair_of_the_phase_needs_them_all():
    run, jobs = landed(passed("a"), passed("b"), passed(INTEGRATION), files={"a": "lib.py", "b": "lib.py"})
    assert [one.needs for one in changesets(run, jobs)] == [[], ["a"], ["a", "b"]]


@pytest.mark.parametrize("partly_landed", [False, True])
def test_a_group_with_a_failed_member_offers_only_what_passed_and_is_marked_incomplete(partly_landed):
    run, jobs = landed(passed("a", "ui"))
    jobs["b"] = Job("b", group="ui", state="failed")
    if partly_landed:
        land(run, "b", "b")
    (offered,) = [one for one in changesets(run, jobs) if one.offered]
    assert (offered.name, offered.plans, offered.missing) == ("ui", ["a"], ["b"])


def test_an_approval_does_not_cover_work_that_lands_after_it():
    run, jobs = landed(passed("a", "ui"), passed("c"))
    assert outcome(run, jobs, a="approve", c="approve") == {"c": "approve", "ui": "approve"}

    jobs["b"] = passed("b", "ui")
    land(run, "b", "b")
    land(run, "c", "c")
    assert outcome(run, jobs) == {"c": "skip", "ui": "skip"}


def test_the_default_limits_leave_room_for_real_plans(tmp_path):
    others = ("validator", "debugger", "planner", "merger")
    expected = {
        "concurrency": 4,
        "validator_concurrency": 2,
        **{f"models.{role}": "sonnet" for role in ("executor", *others)},
        "models.validator": "haiku",
        "models.last_recovery": "opus",
        "limits.attempt_minutes": 60,
        "limits.stall_minutes": 10,
        "checkpoint.start_seconds": 30,
        "checkpoint.check_seconds": 600,
        "retries": 2,
        "recovery.max_attempts": 3,
        "budget.executor_usd": 5,
        **{f"budget.{role}_usd": 2 for role in others},
        "review": False,
    }
    assert {key: load_settings(tmp_path)[key] for key in expected} == expected
