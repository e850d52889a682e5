"""Which plans a run takes: --wave, --gaps-only, no phase, and a range of phases."""

from seawall.rehearsal.replies import Reply, result
from tests.phases import FOLDER, asked, plan, run, set_up, task, writes
from tests.runs.talk import tracked


def by_plan(request):
    """Plan 01-02 writes p01-02.py."""
    if request.role == "validator":
        return Reply(result(verdict="pass"))
    return writes([f"p{request.plan}.py"])[0]


def executed(ended):
    return [request.plan for request in asked(ended, "executor")]


def phase(number, text=None):
    return {f".planning/phases/{number}-more/{number}-01-PLAN.md": text or plan(f"p{number}-01.py")}


def test_a_wave_and_the_gaps_run_alone_and_a_run_with_no_phase_takes_the_rest(repo):
    plans = {
        "01-01": plan("p01-01.py"),
        "01-02": plan("p01-02.py", wave=2, needs=["01-01"]),
        "01-03": plan("p01-03.py", wave=2, needs=["01-01"], header="gap_closure: true"),
    }
    set_up(repo, plans, {"integration_review": False}, phase("02"))

    early = run(repo, by_plan, "run", "1", "--wave", "2")
    assert (early.returncode, early.requests) == (2, []) and "--wave 1" in early.said

    for flags, id in (("1 --wave 1", "01-01"), ("1 --gaps-only", "01-03"), ("", "01-02")):
        assert not (repo.path / FOLDER / "01-VERIFICATION.md").exists()
        ended = run(repo, by_plan, "run", *flags.split())
        assert (ended.returncode, executed(ended)) == (0, [id]), ended.said
        assert repo.read(f"p{id}.py") and repo.read(f"{FOLDER}/{id}-SUMMARY.md")
    assert "status: passed" in repo.read(f"{FOLDER}/01-VERIFICATION.md")
    assert "02-01" in repo.seawall("run", "--dry-run", "--json").stdout


def test_a_range_of_phases_runs_in_turn_and_stops_at_the_first_that_does_not_finish(repo):
    second = phase("02", plan(task("p02-01.py", "test -s p01-01.py && test -s never.py")))
    set_up(repo, {"01-01": plan("p01-01.py")}, {"retries": 0}, second | phase("03"))
    ended = run(repo, by_plan, "run", "1-3")

    assert ended.returncode == 1, ended.said
    assert list(dict.fromkeys(executed(ended))) == ["01-01", "02-01"]
    assert "p01-01.py" in tracked(repo) and "p02-01.py" not in tracked(repo)


def test_a_dry_run_with_auto_still_names_a_decision_that_has_no_options(repo):
    asks = '<task type="checkpoint:decision"><decision>Which name?</decision></task>'
    looks = '<task type="checkpoint:human-verify"><what-built>A page</what-built></task>'
    set_up(repo, {"01-01": plan("p01-01.py").replace("</task>", f"</task>\n{asks}\n{looks}")})

    said = repo.seawall("run", "1", "--dry-run", "--auto").stdout
    assert "task 2 is a decision checkpoint" in said and "human-verify" not in said
