"""GSD's own tools, as a black box, judge what Seawall writes."""

import pytest

from seawall.rehearsal.demo import create_project
from seawall.rehearsal.demo_script import demo_script
from seawall.rehearsal.model import ScriptedModel
from tests.records.shelf import (
    FOLDER,
    Shelf,
    assert_gsd_accepts_phase,
    assert_gsd_accepts_summary,
    gsd,
    needs_gsd,
    plan_file,
)
from tests.repo import Repo

pytestmark = needs_gsd
SUMMARY = f"{FOLDER}/02-01-SUMMARY.md"
AWKWARD = (
    "Removed `src/old.py`, and Modified: src/gone.py *twice*:\n---\nstatus: blocked\n"
    "## Self-Check: FAILED\nSee ##Verification, deadbeef1 cafebabe2 0123456789 <!-- **Status:** paused"
)


@pytest.mark.parametrize(
    ("facts", "status"),
    [({}, "passed"), ({"gaps": [AWKWARD]}, "gaps_found"), ({"human": ["Try a search"]}, "human_needed")],
)
def test_gsd_reads_the_verdict_that_was_reached(shelf, facts, status):
    shelf.complete(**facts)
    assert_gsd_accepts_phase(shelf.repo.path, FOLDER, "02", status)


def test_gsd_reads_a_summary_and_the_state(shelf):
    shelf.finish("02-01", decisions=['Use a "trie"'])
    root = shelf.repo.path
    assert_gsd_accepts_summary(root, SUMMARY)
    found = gsd(root, "summary-extract", SUMMARY)
    assert found["one_liner"] == "Books can be found."
    assert found["key_files"]["created"] == ["src/find.py"]
    assert found["decisions"][0]["summary"] == 'Use a "trie"'
    assert found["requirements_completed"] == ["FIND-01", "FIND-02"]
    assert gsd(root, "phase-plan-index", "2")["incomplete"] == ["02-02"]
    state = gsd(root, "state", "json")
    assert (state["status"], state["stopped_at"]) == ("executing", "Completed 02-01-PLAN.md")


def test_no_prose_trips_gsds_checks(shelf):
    lists = ("decisions", "deviations", "disputes", "recoveries", "answers", "proven", "unproven")
    shelf.finish(
        "02-01",
        summary=AWKWARD,
        grants={"src/a.py": AWKWARD},
        created=["src/removed-by-a-later-plan.py", "src/`a/b.c`##verification.py"],
        deleted=["src/old.py"],
        **{name: [AWKWARD] for name in lists},
    )
    root = shelf.repo.path
    assert_gsd_accepts_summary(root, SUMMARY)
    assert gsd(root, "summary-extract", SUMMARY)["one_liner"].startswith("Removed 'src/old.py'")
    assert gsd(root, "phase-plan-index", "2")["incomplete"] == ["02-02"]
    assert gsd(root, "state", "json")["status"] == "executing"


def test_the_digest_holds_for_odd_files_and_goes_stale_on_a_change(shelf, tmp_path):
    odd = ["src/é [id].py", "src/😀.py", "src/\uff21.py", "src/back\\slash.py"]
    shelf.repo.write(dict.fromkeys(odd, b"a\r\n"))
    shelf.repo.write({f"{FOLDER}/02-03-PLAN.md": plan_file("Old").replace("wave: 1", "status: superseded")})
    (tmp_path / "outside").write_text("x")
    (shelf.repo.path / "link").symlink_to(tmp_path / "outside")
    shelf.complete(files=[*odd, "link", "src", "deleted.py", ".planning/ROADMAP.md"])
    assert gsd(shelf.repo.path, "verification", "status", FOLDER)["status"] == "passed"
    shelf.repo.write({odd[0]: "changed"})
    assert gsd(shelf.repo.path, "verification", "status", FOLDER)["status"] == "stale"


def test_gsd_moves_on_in_a_workstream(repo):
    shelf = Shelf.create(repo, ".planning/workstreams/web")
    shelf.complete()
    assert gsd(repo.path, "verification", "status", shelf.folder, "--ws", "web")["status"] == "passed"
    state = gsd(repo.path, "state", "json", "--ws", "web")
    assert (state["current_phase"], state["status"]) == ("2.1", "planning")


def test_gsd_finds_nothing_left_to_tick(shelf):
    shelf.complete()
    before = {name: shelf.read(name).split() for name in ("ROADMAP.md", "REQUIREMENTS.md")}
    gsd(shelf.repo.path, "query", "roadmap.update-plan-progress", "2")
    gsd(shelf.repo.path, "query", "requirements.mark-complete", "FIND-01,FIND-02")
    assert {name: shelf.read(name).split() for name in before} == before


def test_after_a_real_run_gsd_finds_the_phase_complete(tmp_path, monkeypatch):
    monkeypatch.setattr("seawall.rehearsal.demo_script.PAUSE", 0)
    create_project(tmp_path)
    with ScriptedModel(demo_script()) as model:
        done = Repo(tmp_path).seawall("run", "1", env=model.env)
    assert done.returncode == 0, done.stdout + done.stderr
    folder = ".planning/phases/01-flood-warnings"
    assert_gsd_accepts_phase(tmp_path, folder, "01")
    for plan in ("01-01", "01-02", "01-03"):
        assert_gsd_accepts_summary(tmp_path, f"{folder}/{plan}-SUMMARY.md")
    assert "[ ]" not in Repo(tmp_path).read(".planning/REQUIREMENTS.md")
