"""What a run makes of its stored state, once the user has changed the plans or their branch."""

import asyncio

import pytest

from seawall.engine.answers import apply_answer
from seawall.engine.checkpoint import Checkpoint
from seawall.engine.delivery import deliver
from seawall.engine.landing import Landing
from seawall.engine.opening import align_jobs, open_site, take_bearings
from seawall.engine.order import read_order
from seawall.engine.questions import no_verdict
from seawall.engine.queue import Verdict
from seawall.engine.state import INTEGRATION, Job, Work
from seawall.errors import SeawallError
from seawall.workspace.project import find_project
from tests.phases import FOLDER, human_check, plan, set_up, test_file

THREE = {"01-01": plan("a.py"), "01-02": plan("b.py", wave=2), "01-03": plan("c.py", wave=3)}


def reopen(repo, **flags):
    site = open_site(read_order(find_project(repo.path), repo.path / FOLDER, flags))
    site.run.flags = flags
    take_bearings(site)
    align_jobs(site)
    return site


def written(repo, base, files):
    repo.git("switch", "-q", "--detach", base)
    head = repo.commit(files)
    repo.git("switch", "-q", "main")
    return Work(base, head)


def land(repo, site, id, files, held=False):
    job = site.ledger.jobs[id]
    job.work, job.whole = written(repo, site.run.tip, files), True
    merged = site.history.join(site.run.tip, job.work.head, "Land it", True)
    Landing(site, Checkpoint(site)).advance([(job, merged)], Verdict(held=held))
    return job


def files_of(repo, commit):
    return [name for name in repo.git("ls-tree", "--name-only", commit).split() if name.endswith(".py")]


@pytest.mark.parametrize("fate", ["kept", "deleted", "done by hand"])
def test_an_eager_start_on_work_that_was_given_up_is_made_again(repo, fate):
    base = set_up(repo, THREE)
    site, below = reopen(repo), []
    for job in site.ledger.plans:
        job.work, job.stacked_on = written(repo, base, {f"{job.id}.py": ""}), below
        site.ledger.move(job, "landing" if below else "failed")
        base, below = job.work.head, [job.id]
    if fate == "deleted":
        (repo.path / FOLDER / "01-01-PLAN.md").unlink()
    elif fate == "done by hand":
        repo.write({f"{FOLDER}/01-01-SUMMARY.md": "Done.\n"})

    jobs = reopen(repo).ledger.jobs
    states = [(jobs[id].state, bool(jobs[id].work.head)) for id in ("01-02", "01-03")]
    assert jobs["01-02"].task_names == ["Write b.py"]
    assert states == [("landing", True) if fate == "kept" else ("pending", False)] * 2
    assert bool(repo.git("for-each-ref", "--contains", base, "refs/seawall/saved")) == (fate != "kept")


def test_an_approval_does_not_bring_back_work_that_was_reset_away(repo):
    start = set_up(repo, THREE)
    land(repo, site := reopen(repo, review=True), "01-01", {"a.py": "old"})
    site.run.released = site.run.tip
    asyncio.run(deliver(site))
    repo.git("reset", "--hard", start)

    land(repo, site := reopen(repo, review=True), "01-01", {"a.py": "new"})
    asyncio.run(deliver(site))
    assert repo.git("rev-parse", "HEAD") == start


def test_rejected_work_leaves_the_branch_with_its_plan_unless_other_work_rests_on_it(repo):
    set_up(repo, THREE)
    site = reopen(repo)
    for id, files in (("01-01", {"a.py": "1"}), ("01-02", {"a.py": "2"}), ("01-03", {"c.py": ""})):
        job = land(repo, site, id, files)
        job.rejected = id == "01-01"
        site.ledger.save(job)
    (repo.path / FOLDER / "01-01-PLAN.md").unlink()
    with pytest.raises(SeawallError, match="01-01 is gone"):
        reopen(repo)

    (repo.path / FOLDER / "01-02-PLAN.md").unlink()
    assert files_of(repo, reopen(repo).run.branch) == ["c.py"]
    assert repo.git("for-each-ref", "--contains", site.run.tip, "refs/seawall/saved")


def test_the_final_review_carries_no_work_over_to_a_rewritten_branch(repo):
    start = set_up(repo, THREE)
    land(repo, site := reopen(repo, review=True), "01-01", {"a.py": ""})
    site.ledger.move(Job(INTEGRATION, work=Work(start, site.run.tip)), "recovering")
    (repo.path / FOLDER / "01-01-PLAN.md").unlink()

    assert files_of(repo, reopen(repo, review=True).ledger.jobs[INTEGRATION].work.head) == []


def test_a_failure_that_is_mended_on_the_users_branch_is_excused_no_more(repo):
    set_up(repo, THREE, files={"tests/test_old.py": test_file("self.fail()")})
    land(repo, site := reopen(repo), "01-01", {"tests/test_old.py": test_file()})
    asyncio.run(deliver(site))
    broken = written(repo, site.run.tip, {"tests/test_old.py": test_file("self.fail()")})

    assert "test_old" in asyncio.run(Checkpoint(site).verdict(broken.head)).failure


def test_failures_stay_expected_until_their_fixer_has_written_all_its_tasks(repo):
    set_up(repo, THREE | {"01-02": plan("b.py", human_check(), "lib.py", wave=2)})
    site = reopen(repo)
    site.run.expected = expected = {"tests.test_lib::T.test_it": "01-02"}
    site.ledger.jobs["01-01"].failure, site.ledger.jobs["01-01"].failing = "Red.", list(expected)
    land(repo, site, "01-03", {"c.py": ""})
    land(repo, site, "01-01", {"tests/test_lib.py": test_file("import lib")}, held=True)
    land(repo, site, "01-02", {"b.py": ""}, held=True)

    assert site.run.expected == expected
    assert asyncio.run(Checkpoint(site).verdict(site.run.tip, ["01-02"])).held

    (repo.path / FOLDER / "01-02-PLAN.md").unlink()
    assert "01-02 is gone" in asyncio.run(deliver(reopen(repo)))


def test_a_check_is_absent_until_the_plan_that_writes_its_script_lands(repo):
    start = set_up(
        repo, THREE | {"01-03": plan("ci.sh", wave=3)}, {"checkpoint": {"test_command": "sh ci.sh"}}
    )
    checkpoint = Checkpoint(reopen(repo))

    async def may_land():
        return [(await checkpoint.verdict(start, [id])).may_land for id in ("01-01", "01-03")]

    assert asyncio.run(may_land()) == [True, False]


def test_approving_work_that_a_rewrite_has_set_aside_has_it_written_again(repo):
    start = set_up(repo, THREE)
    job = (site := reopen(repo)).ledger.jobs["01-01"]
    job.work = written(repo, start, {"a.py": "theirs"})
    site.ledger.ask(job, question := no_verdict(job, "It crashed."))
    repo.write({"a.py": "mine"})
    repo.git("add", "a.py")
    repo.git("commit", "--amend", "--no-edit")

    question.choice = "approve"
    apply_answer(site := reopen(repo), question)
    assert site.ledger.jobs["01-01"].resume == "running"
