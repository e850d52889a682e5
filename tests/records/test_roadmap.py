import pytest

from tests.records.shelf import FOLDER, REQUIREMENTS, ROADMAP, Shelf, new_lines, plan_file


def test_a_finished_plan_changes_only_its_own_lines(shelf):
    shelf.finish("02-01")
    assert shelf.read("ROADMAP.md") == (
        ROADMAP.replace("2 plans in", "1/2 plans executed in")
        .replace("[ ] 02-01", "[x] 02-01")
        .replace("0/2 | Planned", "1/2 | In Progress")
    )


def test_the_phase_is_ticked_once_verified(shelf):
    shelf.complete()
    assert new_lines(ROADMAP, shelf.read("ROADMAP.md")) == [
        "- [x] **Phase 2: Search** - Find books (completed 2026-03-01)",
        "**Plans**: 2/2 plans complete in 1 wave",
        "- [x] 02-01-PLAN.md — Index",
        "- [x] 02-02-PLAN.md — Query",
        "| 2. Search | 2/2 | Complete | 2026-03-01 |",
    ]


@pytest.mark.parametrize("facts", [{"gaps": ["No ranking"]}, {"human": ["Try it"]}])
def test_a_phase_with_something_open_is_not_ticked(shelf, facts):
    shelf.complete(**facts)
    assert "- [ ] **Phase 2: Search** - Find books\n" in shelf.read("ROADMAP.md")
    assert "| 2/2 | In Progress | - |" in shelf.read("ROADMAP.md")


@pytest.mark.parametrize(
    "label",
    [
        "02-01: Index",
        "**02-01** Index",
        "`02-01-PLAN.md`",
        "[02-01-PLAN.md](phases/02-search/02-01-PLAN.md)",
        "02-01-index-PLAN.md",
        "Plan 2-1: Index",
        "Plan 1: Index",
        "phases/02-search/02-01-PLAN.md",
    ],
)
def test_a_plans_box_is_found_however_it_is_written(shelf, label):
    others = (
        "* [ ] 02-010: x\n* [ ] 02-01b: x\n* [ ] 02-01.1: x\n* [ ] 02-02: after 02-01\n* [ ] 1 more thing\n"
    )
    shelf.write("ROADMAP.md", f"## 🔎 Phase 02 — Search\n\n* [ ] {label}\n{others}")
    shelf.finish("02-01")
    assert shelf.read("ROADMAP.md") == f"## 🔎 Phase 02 — Search\n\n* [x] {label}\n{others}"


@pytest.mark.parametrize(
    ("folder", "number", "plan"),
    [
        ("02.1-fix", "2.1", "02.1-01"),
        ("003-fix", "3", "003-01"),
        ("03A-fix", "3A", "03A-01"),
        ("CK-04-fix", "4", "04-01"),
    ],
)
def test_a_phase_is_found_however_it_is_numbered(repo, folder, number, plan):
    others = "".join(f"- [ ] Phase {other}: Fix\n" for other in (f"{number}0", f"{number}.5", f"1{number}"))
    repo.write({f".planning/phases/{folder}/{plan}-PLAN.md": plan_file("Fix")})
    shelf = Shelf(repo, f".planning/phases/{folder}")
    shelf.write("ROADMAP.md", f"- [ ] Phase {number}: Fix (0/1 plans)\n{others}")
    shelf.complete()
    assert (
        shelf.read("ROADMAP.md") == f"- [x] Phase {number}: Fix (1/1 plans) (completed 2026-03-01)\n{others}"
    )


def test_a_shipped_milestone_with_the_same_numbers_is_left_alone(shelf):
    shipped = (
        "<details>\n<summary>v1.0</summary>\n\n- [x] Phase 2: Import (5/5 plans)\n\n"
        "### Phase 2: Import\n**Plans**: 5 plans\n- [ ] 02-01: Dropped\n\n</details>\n\n"
    )
    table = "| Phase | Milestone | Plans | Status |\n|-|-|-|-|\n| 2. Import | v1.0 | 5/5 | Complete |\n"
    shelf.write(
        "ROADMAP.md", f"{shipped}### Phase 2: Search\n\n{table}| 2. Search | v2.0 | 0/? | ○ Pending     |"
    )
    shelf.finish("02-01")
    assert shelf.read("ROADMAP.md") == (
        f"{shipped}### Phase 2: Search\n\n{table}| 2. Search | v2.0 | 1/2 | In Progress   |"
    )


def test_a_milestone_in_open_details_is_current(shelf):
    shelf.write("ROADMAP.md", "<details open>\n\n- [ ] Phase 2: Renamed since\n\n</details>\n")
    shelf.complete()
    assert "[x] Phase 2" in shelf.read("ROADMAP.md")


def test_examples_comments_and_other_tables_are_left_alone(shelf):
    text = (
        "```\n- [ ] 02-01: x\n- [ ] Phase 2: Search\n```\n<!--\n- [ ] 02-01: x\n-->\n"
        "| Requirement | Phase | Status |\n|-|-|-|\n| FIND-01 | Phase 2 | Pending |\n\n"
        "| Phase | Plans | Completed |\n|-|-|-|\n| 2 | index, then query | 4 tasks |\n"
    )
    shelf.write("ROADMAP.md", text)
    shelf.complete()
    assert shelf.read("ROADMAP.md") == text


def test_a_plan_added_to_close_a_gap_gets_a_box_and_reopens_the_phase(shelf):
    shelf.complete()
    shelf.repo.write({f"{FOLDER}/02-03-PLAN.md": plan_file("Rank results")})
    shelf.finish("02-03")
    roadmap = shelf.read("ROADMAP.md")
    assert "— Query\n- [x] 02-03-PLAN.md — Rank results\n" in roadmap
    assert "- [ ] **Phase 2: Search** - Find books\n" in roadmap
    assert "| 2. Search | 3/3 | In Progress | - |" in roadmap


def test_an_archived_phase_is_recorded_in_its_own_milestones_roadmap(shelf):
    shelf.write("milestones/v1.0-phases/02-search/02-01-PLAN.md", plan_file("Old", "FIND-01"))
    shelf.write("milestones/v1.0-ROADMAP.md", "- [ ] 02-01: Old\n")
    written = Shelf(shelf.repo, ".planning/milestones/v1.0-phases/02-search").finish("02-01")
    assert {path.name for path in written} == {"02-01-SUMMARY.md", "v1.0-ROADMAP.md"}


def test_a_requirement_waits_for_every_plan_that_shares_it(shelf):
    shelf.finish("02-01")
    assert new_lines(REQUIREMENTS, shelf.read("REQUIREMENTS.md")) == [
        "- [x] **FIND-01**: Books are indexed",
        "| FIND-01 | Phase 2 | Complete |",
    ]
    shelf.finish("02-02")
    assert shelf.read("REQUIREMENTS.md").count("[x]") == shelf.read("REQUIREMENTS.md").count("Complete") == 2


def test_a_requirement_waits_for_a_plan_of_another_phase(shelf):
    shelf.write("phases/20-lending/20-01-PLAN.md", plan_file("Lend", "FIND-01"))
    shelf.complete()
    assert "- [ ] **FIND-01**" in shelf.read("REQUIREMENTS.md")
    assert "- [x] **FIND-02**" in shelf.read("REQUIREMENTS.md")


def test_a_row_of_several_requirements_waits_for_them_all(shelf):
    table = "\nID | Requirement | Status\n-|-|-\nFIND-01, FIND-02 | Y | Pending\nFIND-01 | X | Deferred\n"
    shelf.write("REQUIREMENTS.md", f"- [ ] FIND-01 Index\n- [ ] `FIND-02`\n{table}")
    shelf.finish("02-01")
    assert shelf.read("REQUIREMENTS.md").endswith(table)
    shelf.finish("02-02")
    assert shelf.read("REQUIREMENTS.md").replace("Complete ", "Pending").endswith(table)
    assert "Complete" in shelf.read("REQUIREMENTS.md")


def test_the_roadmaps_list_may_hold_remarks_ranges_and_what_a_later_phase_shares(shelf):
    shelf.repo.write({f"{FOLDER}/02-0{n}-PLAN.md": plan_file("Old style") for n in (1, 2)})
    shelf.write(
        "ROADMAP.md",
        "### Phase 2: Search\n**Requirements**: A-01 (basic), A-02, A-03..05\n**Plans:** [To be planned]\n"
        "### Phase 3: Rank\n**Requirements**: A-01 (full), A-06\n",
    )
    shelf.write("REQUIREMENTS.md", "".join(f"- [ ] A-0{n}\n" for n in range(1, 7)))
    shelf.complete()
    assert "".join(line[3] for line in shelf.read("REQUIREMENTS.md").splitlines()) == " xxxx "
    assert "**Plans:** 2/2 plans complete\n" in shelf.read("ROADMAP.md")


def test_where_plans_name_no_requirements_the_roadmaps_are_ticked_on_a_pass(shelf):
    shelf.repo.write({f"{FOLDER}/02-0{n}-PLAN.md": plan_file("Old style") for n in (1, 2)})
    shelf.complete(gaps=["No ranking"])
    assert shelf.read("REQUIREMENTS.md") == REQUIREMENTS
    shelf.verify()
    assert shelf.read("REQUIREMENTS.md").count("[x]") == 2
    shelf.undo("02-01")
    assert shelf.read("REQUIREMENTS.md") == REQUIREMENTS
