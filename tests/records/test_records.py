import re

import frontmatter
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from seawall.records.document import LIMIT, Document
from seawall.records.facts import PhaseFacts, PlanFacts
from seawall.records.prose import quoted
from seawall.records.summary import DIGEST_SIZE, summary_digest, summary_text
from seawall.records.update import phase_records, plan_records
from tests.records.shelf import FOLDER, LIVING, NOON, ROADMAP, STATE, Shelf, plan_file
from tests.repo import Repo

SUMMARY = "phases/02-search/02-01-SUMMARY.md"
TRICKS = [
    "\n",
    "\r",
    "\u2028",
    "---",
    "## ",
    "Self-Check: FAILED",
    "status: blocked",
    "```",
    "<!--",
    "**",
    '"',
    "\\",
]
PROSE = st.lists(st.sampled_from(TRICKS) | st.text(max_size=4), max_size=10).map("".join)


def test_a_summary_holds_the_facts_and_the_agents_words(shelf):
    shelf.finish(
        "02-01",
        summary="Books are indexed by title. Accents are folded.\n- Stop words are kept",
        grants={"src/util.py": "it holds the tokenizer"},
        recoveries=["The import was renamed"],
        unproven=["Task 1 has no command"],
        cost_usd=0.126,
    )
    summary = frontmatter.loads(shelf.read(SUMMARY))
    assert [summary[name] for name in ("phase", "plan", "status", "duration", "completed")] == [
        *("02-search", "01", "complete", "3min", "2026-03-01"),
    ]
    assert summary.content.startswith("# Phase 2 Plan 01: Index Summary\n\n**Books are indexed by title.**\n")
    sha = shelf.repo.git("rev-parse", "HEAD")[:10]
    for part in (
        "- Accents are folded.\n- Stop words",
        sha,
        "`src/find.py` (new)",
        "$0.13",
        "Granted src/util.py",
    ):
        assert part in summary.content
    assert "## Not Proven by Running\n\n- Task 1 has no command\n\n## Self-Check: PASSED" in summary.content


@pytest.mark.parametrize(
    ("plan", "summary"),
    [
        ("05-01-plan-view-PLAN.md", "05-01-plan-view-SUMMARY.md"),
        ("05-PLAN.md", "05-SUMMARY.md"),
        ("PLAN.md", "SUMMARY.md"),
        ("plans/PLAN-01-view.md", "plans/SUMMARY-01-view.md"),
    ],
)
def test_a_summary_is_named_so_that_its_plan_reads_as_done(repo, plan, summary):
    shelf = Shelf(repo, ".planning/phases/05-views")
    repo.write({f"{shelf.folder}/{plan}": plan_file("View")})
    (plan_id,) = shelf.phase.plans
    assert [*shelf.finish(plan_id)] == [repo.path / shelf.folder / summary]
    assert shelf.phase.plans[plan_id].done


def test_a_blocked_summary_counts_as_unfinished_and_is_replaced(shelf):
    shelf.write(SUMMARY, "---\nstatus: blocked\n---\n")
    shelf.finish("02-02")
    assert "| 1/2 |" in shelf.read("ROADMAP.md")
    shelf.finish("02-01")
    assert shelf.phase.plans["02-01"].done


def test_a_phase_with_an_unfinished_plan_cannot_pass(shelf):
    shelf.finish("02-01")
    shelf.verify()
    report = frontmatter.loads(shelf.read("phases/02-search/02-VERIFICATION.md"))
    assert (report["status"], report["gaps"][0]["truth"]) == ("gaps_found", "Plan 02-02 is not finished")


def test_records_go_by_the_disk_and_not_by_the_phase_as_it_was_first_read(shelf):
    phase = shelf.phase
    shelf.finish("02-01")
    records = plan_records(shelf.repo.path, phase, PlanFacts(phase.plans["02-02"]))
    assert "| 2/2 |" in records[phase.planning / "ROADMAP.md"]
    assert not (phase.folder / "02-02-SUMMARY.md").exists()


def test_writing_any_record_again_changes_nothing(shelf):
    steps = [lambda: shelf.finish("02-01", decisions=["A trie"]), lambda: shelf.finish("02-02"), shelf.verify]
    for step in steps:
        step()
        once = shelf.snapshot()
        step()
        assert shelf.snapshot() == once
    steps[0]()
    assert shelf.snapshot() == once


def test_crlf_a_byte_order_mark_other_encodings_and_no_final_newline_survive(shelf, tmp_path):
    def as_saved(text):
        return b"\xef\xbb\xbf" + text.rstrip("\n").replace("\n", "\r\n").encode().replace(
            "é".encode(), b"\xe9"
        )

    other = Shelf.create(Repo.create(tmp_path / "windows"))
    for name, text in LIVING.items():
        other.write(name, as_saved(text))
    for each in (shelf, other):
        each.finish("02-01", decisions=["Use a trie"])
        each.finish("02-02")
    for name in LIVING:
        assert (other.repo.path / ".planning" / name).read_bytes() == as_saved(shelf.read(name))


@pytest.mark.parametrize(
    "content",
    [None, "", "Just notes.\n", ROADMAP.encode("utf-16"), bytes(range(256)), ROADMAP + "x" * LIMIT],
    ids=["missing", "empty", "prose", "utf-16", "binary", "huge"],
)
def test_files_that_are_not_recognised_are_left_alone(shelf, content):
    for name in LIVING:
        (shelf.repo.path / ".planning" / name).unlink() if content is None else shelf.write(name, content)
    written = shelf.finish("02-01") | shelf.finish("02-02") | shelf.verify() | shelf.undo("02-01")
    assert {path.parent for path in written} == {shelf.repo.path / FOLDER}


def test_no_jumble_of_lines_fails_a_run(shelf):
    phase, root = shelf.phase, shelf.repo.path
    lines = [
        *"".join(LIVING.values()).split("\n"),
        "|-|",
        "||",
        "<details>",
        "</details>",
        "```",
        "planIndex: x",
    ]
    jumble = st.lists(st.tuples(st.integers(0, 120), st.sampled_from(lines)), max_size=12)

    @settings(max_examples=60)
    @given(jumble)
    def check(changes):
        for name, text in LIVING.items():
            edited = text.split("\n")
            for at, line in changes:
                edited[at % len(edited)] = line
            shelf.write(name, "\n".join(edited))
        assert plan_records(root, phase, PlanFacts(phase.plans["02-01"], decisions=["A trie"]))
        assert phase_records(root, phase, PhaseFacts(NOON))

    check()


def test_very_long_lines_do_not_stall_a_run(shelf):
    runs = [" ", "-", "| ", "*", "1-", "█", "a ", "(1", "`"]
    starts = ["", "- [ ] ", "Progress: ", "### Phase 2: ", "| ", "Plans: "]
    noise = "\n" + "".join(
        f"{start}{run * 12_000}!\n" for start in starts for run in runs if "`" not in start + run
    )
    shelf.write("ROADMAP.md", ROADMAP + noise)
    shelf.write("STATE.md", STATE + noise)
    shelf.finish("02-01")
    assert "[x] 02-01" in shelf.read("ROADMAP.md")


def test_prose_cannot_change_a_summarys_shape(shelf):
    phase = shelf.phase

    def shape(text):
        facts = PlanFacts(
            phase.plans["02-01"], summary=f"A\nb\nc{text}", decisions=[f"{text}d"], disputes=[text]
        )
        written = summary_text(shelf.repo.path, phase, facts)
        written.encode()
        assert written.count("Self-Check:") == 1
        post = frontmatter.loads(written)
        return [*post.metadata], post["status"], re.findall(r"(?m)^[- ]*(#+ .*|```|<!--)", post.content)

    @given(PROSE)
    def check(text):
        assert shape(text) == shape("plain")

    check()


@given(PROSE | st.text())
def test_any_text_survives_frontmatter_and_a_document(text):
    assert yaml.safe_load(f"key: {quoted(text)}") == {"key": text}
    assert Document(text).text == text


def test_a_key_in_an_agents_words_reaches_no_record(shelf):
    secret = "sk-ant-" + "api03-" + "Qx7Lm2Vb9Rt4" * 7
    written = shelf.finish("02-01", summary=f"Used {secret}", decisions=[secret])
    assert not any(secret in text for text in written.values())


def test_a_digest_keeps_what_a_dependent_plan_needs(shelf):
    shelf.finish("02-01", decisions=["Use a trie"], proven=["noise " * 300])
    digest = summary_digest(shelf.repo.path / ".planning" / SUMMARY)
    assert all(part in digest for part in ("Books can be found.", "Use a trie", "src/find.py"))
    assert "noise" not in digest and "Duration" not in digest


def test_a_digest_of_any_summary_is_short(shelf):
    shelf.write(SUMMARY, "---\nbroken: [\n---\nFree text.\n" + "".join(f"Line {n}\n" for n in range(999)))
    digest = summary_digest(shelf.repo.path / ".planning" / SUMMARY)
    assert digest.startswith("Free text.\nLine 0\nLine 1") and len(digest) <= DIGEST_SIZE
    assert summary_digest(shelf.repo.path / "missing.md") == ""
