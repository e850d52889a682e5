import re

import pytest

from seawall.errors import SeawallError
from seawall.plans.find import find_phases, find_plan, next_phase_folder
from seawall.plans.paths import overlap, scope_regex


def test_ids_come_from_file_names(phase):
    names = ["05-00", "05-02-a-slug", "05-04b", "05-09.1", "05-10-404-page", "plans/PLAN-11-x.md", "PLAN.md"]
    others = ["05-PLAN-CHECK.md", "05-PLAN-SUMMARY.md", "FIX_PLAN.md"]
    read = phase(dict.fromkeys(names + others, ""))
    assert list(read.plans) == ["05", "05-00", "05-02", "05-04b", "05-09.1", "05-10", "05-11"]
    assert read.warnings[0].startswith("FIX_PLAN.md, line 1: this is not run")


@pytest.mark.parametrize(
    ("folder", "selector"),
    [
        *(("phases/05-shop", one) for one in ("5", "05", "05-shop", ".planning/phases/05-shop/")),
        ("phases/02.1-fix", "2.1"),
        ("phases/003-a", "3"),
        ("phases/03A-a", "3a"),
        ("phases/CK-04-a", "4"),
        ("phases/05-01-a", "05-01"),
        ("milestones/v1.0-phases/07-a", "7"),
        ("workstreams/web/phases/08-a", "8"),
    ],
)
def test_a_phase_is_selected(phase, tmp_path, folder, selector):
    written = phase({"01": ""}, folder).folder
    assert find_phases(tmp_path, selector) == [written]


def test_ranges_the_next_phase_and_mistakes(phase, tmp_path):
    folders = [phase({f"{n}-01": ""}, f"phases/{n}-a").folder for n in ("03", "03.1", "04", "10")]
    (folders[0] / "03-01-SUMMARY.md").write_text("Done")
    assert find_phases(tmp_path, "3-4") == folders[:3]
    assert find_phases(tmp_path, None) == [folders[1]]
    assert find_plan(tmp_path, "4-1")[1].id == "04-01"
    assert next_phase_folder(tmp_path, "Café: menus!").name == "11-cafe-menus"
    phase({"04-01": ""}, "phases/04-b")
    for selector, message in [("4", "matches"), ("9", "no phase 9"), ("10-3", "backwards"), ("../", "not a")]:
        with pytest.raises(SeawallError, match=message):
            find_phases(tmp_path, selector)


def test_phases_without_plans_are_not_taken_for_done(tmp_path):
    (tmp_path / ".planning/phases/01-a").mkdir(parents=True)
    with pytest.raises(SeawallError, match="has plans"):
        find_phases(tmp_path, None)


def test_the_flag_wins_over_the_variable_which_wins_over_the_file(phase, tmp_path, monkeypatch):
    made = {name: phase({"05-01": ""}, f"workstreams/{name}/phases/05-a") for name in "abc"}
    (tmp_path / ".planning/active-workstream").write_text("a\n")
    assert find_phases(tmp_path, "5") == [made["a"].folder]
    monkeypatch.setenv("GSD_WORKSTREAM", "b")
    assert find_phases(tmp_path, "5") == [made["b"].folder]
    assert find_phases(tmp_path, "5", "c") == [made["c"].planning / "phases/05-a"]


@pytest.mark.parametrize(
    ("name", "text", "done"),
    [
        ("05-01-tea", "Fixed what failed", True),
        ("05-01", "---\nstatus: complete\n---\n## Tests\nStatus: failed", True),
        *(
            ("05-01", f'---\nstatus: "{word}"\n---', False)
            for word in ("blocked", "halted", "paused", "failed")
        ),
        ("05-01", "# Summary\n**Status:** BLOCKED on a key", False),
    ],
)
def test_a_summary_says_whether_a_plan_is_done(phase, name, text, done):
    assert phase({"05-01-tea": "", f"{name}-SUMMARY.md": text.encode()}).plans["05-01"].done is done


@pytest.mark.parametrize(
    "entry",
    [
        *("07", "7", "5-7", "05-07-slug", "05-shop/07", "05-07-PLAN", "05-07-plan.MD"),
        *(
            "05-shop-07",
            "05-shop:07",
            "05-shop-plan-07",
            "05_07",
            "P07",
            "05-P07",
            "05-07#2",
            "07-tea-PLAN.md",
        ),
        "{phase: 5, plan: 7}",
    ],
)
def test_a_dependency_is_found_however_it_is_spelled_and_wins_over_the_wave(phase, entry):
    read = phase({"05-01": f"wave: 1\ndepends_on: [{entry}]", "05-05": "wave: 3", "05-07-tea": "wave: 1"})
    assert (read.plans["05-01"].depends_on, read.waves) == (("05-07",), [["05-07"], ["05-01"], ["05-05"]])


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        *((entry, {"05-01", "05-03"}) for entry in ("05-01 and 05-03", "05-01 05-03")),
        *((entry, {"05-01", "05-02", "05-03"}) for entry in ("05-01..05-03", "05-01 through 05-03")),
        *((entry, set()) for entry in ("None - it is first", "AUTH-02", "v1.0", "quick-260101-abc")),
        *((entry, set()) for entry in ("05-CONTEXT.md", "05-shop", "{phase: 04-base, plan: 1}")),
    ],
)
def test_an_entry_may_name_several_plans_or_none(phase, entry, expected):
    read = phase({f"05-0{n}": "" for n in range(1, 6)} | {"05-06": f"depends_on: [{entry}]"})
    assert set(read.plans["05-06"].depends_on) == expected


def test_a_number_with_the_projects_code_is_a_phase(phase):
    phase({"CK-01-01": ""}, "phases/CK-01-base")
    read = phase({"CK-02-01": "", "CK-02-02": "depends_on: [CK-01]"}, "phases/CK-02-shop")
    assert read.plans["CK-02-02"].depends_on == ()
    assert any("CK-01, outside this phase, which is not done" in one for one in read.warnings)


@pytest.mark.parametrize("entry", ["Phase 3", "phase-03", "03-01", "03-base"])
def test_another_phase_is_no_edge_and_is_warned_about_until_done(phase, entry):
    other = phase({"03-01": ""}, "phases/03-base").folder
    plans = {"05-01": f"depends_on: [{entry}]\nfiles_modified: [a]"}
    assert phase(plans).plans["05-01"].depends_on == ()
    assert "is not done" in phase(plans).warnings[0]
    (other / "03-01-SUMMARY.md").write_text("Done")
    assert phase(plans).warnings == ()


@pytest.mark.parametrize(
    ("entry", "message"), [("05-09", "not in this phase"), ("09", "not in"), ("02", "cycle")]
)
def test_an_unknown_plan_or_a_cycle_is_an_error(phase, entry, message):
    with pytest.raises(SeawallError, match=rf"PLAN\.md, line 3: .*{message}"):
        phase({"05-01": f"depends_on: [{entry}]", "05-02": "depends_on: [05-01]"})


def test_plans_need_their_dependencies_and_take_turns_at_a_file(phase):
    read = phase(
        {
            "05-01": "files_modified: [src]",
            "05-02": "files_modified: [src/a.py]",
            "05-03": "wave: 2\ndepends_on: [01, 05]",
            "05-04": "wave: 2",
            "05-05": "status: superseded",
        }
    )
    both = {"05-01", "05-02"}
    assert read.needs == {"05-01": set(), "05-02": set(), "05-03": {"05-01"}, "05-04": both}
    assert read.waits_for == {"05-01": set(), "05-02": {"05-01"}, "05-03": both, "05-04": both}
    assert (read.shares["05-01"], read.complexity) == ({"05-02"}, "moderate")


def test_wave_zero_goes_first_and_a_plan_without_frontmatter_runs_alone(phase):
    read = phase({"05-01": "wave: 1", "05-02": "wave: 0", "05-03": b"# Do it", "05-04": "wave: 1"})
    assert (read.waves, read.complexity) == ([["05-02"], ["05-01"], ["05-03"], ["05-04"]], "complex")
    assert any(one.startswith("05-03-PLAN.md, line 1: there is no frontmatter") for one in read.warnings)


@pytest.mark.parametrize(("count", "expected"), [(2, "simple"), (5, "simple"), (6, "complex")])
def test_complexity_of_one_wave(phase, count, expected):
    assert phase({f"05-0{n}": "" for n in range(count)}).complexity == expected


def test_the_review_names_file_and_line(phase):
    body = "<task><verify>make || true</verify></task>\n<task><verify>It looks right</verify></task>"
    warnings = phase({"05-01": ("files_modified: [a]\nuser_setup: [Stripe]", body)}).warnings
    expected = ["line 4: you have to", "line 6: .*always exits 0", "line 7: task 2 is checked only in words"]
    assert all(re.search(pattern, one) for pattern, one in zip(expected, warnings, strict=True))


@pytest.mark.parametrize(
    ("entry", "inside", "outside"),
    [
        ("app/[id]/p.tsx", "app/[id]/p.tsx", "app/i/p.tsx"),
        ("app/[id]/*.tsx", "app/[id]/p.tsx", "app/d/p.tsx"),
        ("src", "src/a/b.py", "src2/a.py"),
        ("src/", "src/.env", "a/src/b"),
        ("src/**/*.{ts,js}", "src/a.js", "src/a.py"),
        ("*.md", "a.md", "docs/a.md"),
    ],
)
def test_what_a_scope_entry_covers(entry, inside, outside):
    assert re.fullmatch(scope_regex([entry, "z"]), inside) and not re.fullmatch(scope_regex([entry]), outside)
    assert (overlap([entry], [inside]), overlap([outside], [entry])) == ([inside], [])
    assert not re.fullmatch(scope_regex([]), "")
