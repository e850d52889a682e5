import hashlib

import frontmatter
import pytest

from tests.records.shelf import ROADMAP, STATE, Shelf, new_lines, plan_file


def test_a_finished_plan_moves_the_position_and_adds_metrics_and_decisions(shelf):
    shelf.finish("02-01", decisions=["Use a trie"])
    assert new_lines(STATE, shelf.read("STATE.md")) == [
        "status: executing",
        'stopped_at: "Completed 02-01-PLAN.md"',
        'last_updated: "2026-03-01T12:00:00Z"',
        "  completed_plans: 2",
        "Plan: 2 of 2 in current phase",
        "Status: Executing Phase 2",
        "Last activity: 2026-03-01 — Completed 02-01-PLAN.md",
        "- Total plans completed: 2",
        "| 2 | 1 | 3 min | 3 min |",
        "**Per-Plan Metrics:**",
        "| Plan | Duration | Tasks | Files |",
        "|---|---|---|---|",
        "| Phase 02 P01 | 3min | 1 task | 1 file |",
        "- [Phase 02-01]: Use a trie",
    ]
    assert "  one row each\n- [Phase 02-01]" in shelf.read("STATE.md")
    assert "Status: nothing blocks us" in shelf.read("STATE.md")


def test_a_verified_phase_moves_on_to_the_next(shelf):
    shelf.complete()
    state = frontmatter.loads(shelf.read("STATE.md"))
    assert (state["current_phase"], state["status"]) == ("2.1", "planning")
    assert (state["progress"]["completed_phases"], state["progress"]["percent"]) == (2, 50)
    assert "Phase: 2.1 of 4 (Typos)\nPlan: Not started\nStatus: Ready to plan\n" in state.content
    assert "Progress: [█████░░░░░] 50%" in state.content
    assert "**Current focus:** Phase 2.1 — Typos" in state.content
    assert "| 2 | 2 | 6 min | 3 min |" in state.content


def test_gaps_keep_the_position_in_the_phase(shelf):
    shelf.complete(gaps=["No ranking"])
    assert "(Search)\nPlan: 2 of 2 in current phase\nStatus: Verification found gaps\n" in shelf.read(
        "STATE.md"
    )


def test_progress_counts_the_current_milestone_only(shelf):
    shelf.write(
        "ROADMAP.md",
        "## v1.0 (shipped)\n### Phase 1: Storage\n## v2.0\n- [ ] Phase 2: Search\n### Phase 2: Search\n"
        "## Backlog\n### Phase 999.1: Some day\n",
    )
    shelf.complete()
    state = frontmatter.loads(shelf.read("STATE.md"))
    assert [*state["progress"].values()] == [1, 1, 2, 2, 100]
    assert state["status"] == "completed"


def test_a_backlog_phase_can_be_run(shelf):
    shelf.write("ROADMAP.md", f"{ROADMAP}### Phase 999.1: Some day\n")
    shelf.write("phases/999.1-some-day/999.1-01-PLAN.md", plan_file("Some day"))
    Shelf(shelf.repo, ".planning/phases/999.1-some-day").finish("999.1-01")
    assert "Phase: 999.1 of 4 (Some day)" in shelf.read("STATE.md")


def test_with_no_roadmap_progress_comes_from_the_folders(shelf):
    (shelf.repo.path / ".planning/ROADMAP.md").unlink()
    shelf.finish("02-01")
    assert [*frontmatter.loads(shelf.read("STATE.md"))["progress"].values()] == [2, 1, 3, 2, 50]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**Phase:** 1 of 4 (Storage)", "**Phase:** 2 of 4 (Search)"),
        ("- **Status**: Planning  ", "- **Status**: Executing Phase 2  "),
        ("**Current Phase:** 01\n**Current Plan:** 1", "**Current Phase:** 2\n**Current Plan:** 2"),
        ("| **Status** | Planning |", "| **Status** | Executing Phase 2 |"),
        ("```\nProgress: [........] 0% (1/9 plans)\n```", "```\nProgress: [██......] 25% (2/3 plans)\n```"),
        ("### Decisions\n\n_None yet._\n", "### Decisions\n\n- [Phase 02-01]: Use a trie\n"),
        (
            "## Key Decisions\n| a | b |\n\n---",
            "## Key Decisions\n| a | b |\n\n- [Phase 02-01]: Use a trie\n\n---",
        ),
        (
            "## Metrics\nTotal plans completed: 9 (v1) + 1 (v2) = 10\n| Phase | Plan | Duration |\n|-|-|-|\n",
            "## Metrics\nTotal plans completed: 9 (v1) + 1 (v2) = 10\n| Phase | Plan | Duration |\n|-|-|-|\n"
            "| 02 | 01 | 3min |\n",
        ),
        ("Progress: [##] 100% (v1) | [..] 0% (v2)",) * 2,
        ("# Notes\n## Blockers\nStatus: waiting for a key\n",) * 2,
        ("---\nstopped_at: >-\n  Two\n  lines\nother:\n  status: mine\n---\n",) * 2,
    ],
)
def test_other_shapes_of_state_keep_their_style(shelf, before, after):
    shelf.write("STATE.md", before)
    shelf.finish("02-01", decisions=["Use a trie"])
    assert shelf.read("STATE.md") == after


def test_an_arios_state_gets_a_checksum_that_matches(shelf):
    shelf.write(
        "STATE.md",
        '---\nphase: 1\nplanIndex: 1\ntotalPhases: 4\ntotalPlans: 1\nstatus: "in-progress"\n'
        'lastActivity: "2026-02-01"\nchecksum: "0"\nphaseName: "Storage"\n---\nPhase: 1 of 4 (Storage)\n',
    )
    shelf.complete()
    state = frontmatter.loads(shelf.read("STATE.md"))
    summed = b'{"phase":2,"planIndex":2,"totalPhases":4,"totalPlans":2,"status":"phase-complete"}'
    assert [*state.metadata.values()] == [
        *(2, 2, 4, 2, "phase-complete", "2026-03-01"),
        *(hashlib.md5(summed).hexdigest()[:8], "Search"),
    ]
    assert state.content == "Phase: 2 of 4 (Search)"


def test_undo_takes_back_one_plans_records_and_the_verification(shelf):
    shelf.finish("02-01", decisions=["Use a trie"])
    before = {name: shelf.read(name) for name in ("ROADMAP.md", "REQUIREMENTS.md", "STATE.md")}
    shelf.finish("02-02", decisions=["Rank by `title`"])
    shelf.verify()
    gone = {path.name for path, text in shelf.undo("02-02").items() if text is None}
    assert gone == {"02-02-SUMMARY.md", "02-VERIFICATION.md"}
    assert shelf.read("ROADMAP.md") == before["ROADMAP.md"]
    assert shelf.read("REQUIREMENTS.md") == before["REQUIREMENTS.md"]
    state, earlier = frontmatter.loads(shelf.read("STATE.md")), frontmatter.loads(before["STATE.md"])
    assert (state["status"], state["progress"]) == ("executing", earlier["progress"])
    assert "Phase: 2 of 4 (Search)\nPlan: 2 of 2" in state.content
    assert state.content.partition("Progress:")[2] == earlier.content.partition("Progress:")[2]
    shelf.undo("02-01")
    assert new_lines(ROADMAP, shelf.read("ROADMAP.md")) == ["**Plans**: 0/2 plans executed in 1 wave"]
