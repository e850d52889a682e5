import contextlib
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seawall.errors import SeawallError
from seawall.plans.model import Artifact, Link
from seawall.plans.phase import read_phase

HEAD = "---\nwave: 2\nfiles_modified: [café.py]\n"
BODY = "<objective>Sell tea.</objective>\n<task>\n<name>Brew</name>\n<verify>make</verify>\n</task>\n"


def test_every_real_plan_is_read_as_expected(real_plans):
    for expected in json.loads((real_plans / "expected.json").read_text()):
        root = real_plans / expected["project"]
        plans = read_phase(root, root / expected["phase"]).plans
        assert len(plans) == len(expected["plans"])
        for one in expected["plans"]:
            plan = plans[one["id"]]
            assert plan.declared_wave == one["wave"]
            declared = 1 if one["wave"] is None else one["wave"]
            assert (plan.path.name, len(plan.tasks)) == (one["file"], one["tasks"] or 1)
            assert set(plan.depends_on) == set(one["depends_on"])
            assert plan.wave == max([declared, *(plans[other].wave + 1 for other in plan.depends_on)])


@pytest.mark.parametrize(
    "text",
    [
        f"{HEAD}---\n{BODY}".replace("\n", "\r\n"),
        f"{HEAD}---\n{BODY}".replace(" ", "\xa0"),
        f"\ufeff{HEAD}---\n{BODY}",
        f"{HEAD}---\n{BODY}".replace("\n", "  \n"),
        f"# A heading\n\n{HEAD}---\n{BODY}",
        f"{HEAD}\n{BODY}",
        f"{HEAD}\n# Plan\n\nWords.\n\n---\n{BODY}",
        f"{HEAD}</must_haves>\n---\n{BODY}",
        f"---\ntype: execute\n wave: 2\nfiles-modified:\n\t- café.py\n---\n{BODY}",
    ],
)
def test_however_it_was_saved_a_plan_reads_the_same(phase, text):
    clean = phase({"05-01": f"{HEAD}---\n{BODY}".encode()}).plans["05-01"]
    read = phase({"05-01": text.encode()}).plans["05-01"]
    assert (read.wave, read.files, read.title) == (2, ("café.py",), "Sell tea")
    assert replace(read, body="", tasks=()) == replace(clean, body="", tasks=())
    assert read.tasks[0].verify.commands == ("make",)


@pytest.mark.parametrize(
    "typed",
    [
        "08",
        "1.10",
        "User sees: x",
        "Note: x",
        "fix #12",
        '"Save" is shown',
        "`a` works",
        "[x] done",
        "*.ts: ok",
    ],
)
def test_a_truth_is_the_text_as_typed(plan, typed):
    assert plan(f"must_haves:\n  truths:\n    - {typed}").must_haves.truths == (typed,)


def test_must_haves_that_are_not_yaml_are_read(plan):
    read = plan(r"""must_haves:
  truths:
    - "says "hi" twice"
    - goes on
      over two lines
  artifacts:
    - path: a.py
      exports: "one", "two"
      min_lines: 20
    - b.py
    - The docs are built
  key_links:
    - from: a.py
      to: b.py
      via: calls: run
      pattern: "b\.run\b"
  prohibitions:
    - statement: No globals""").must_haves
    assert read.truths == ('says "hi" twice', "goes on over two lines", "The docs are built")
    assert read.artifacts == (Artifact("a.py", exports=("one", "two"), min_lines=20), Artifact("b.py"))
    assert read.links == (Link("a.py", "b.py", "calls: run", r"b\.run\b"),)
    assert read.prohibitions == ("No globals",)


@pytest.mark.parametrize(
    "damage", ["depends_on: [01", 'files_modified: "a", "b"', "files_modified: [a, b", "wave: soon"]
)
def test_damage_in_a_scheduling_key_names_file_and_line(plan, damage):
    with pytest.raises(SeawallError, match=r"05-01-PLAN\.md, line 3: "):
        plan(damage + "\nautonomous: true")


def test_the_scope_is_every_path_that_the_plan_declares(plan):
    read = plan(
        "files_modified: [app/[id]/p.tsx, (shop)/a.ts, lib/, *.md, ./x.ts (new), docs/A B.md]\n"
        "files_deleted: [old]",
        "<task><files>a.py (new, small), `b.py`, src\\c.py:10\n"
        "- d.py — one, two\ne.py (DELETED)</files></task>"
        "<task><files>None (only checks)</files></task>",
    )
    assert read.files == (
        *("app/[id]/p.tsx", "(shop)/a.ts", "lib/", "*.md", "x.ts", "docs/A B.md"),
        *("a.py", "b.py", "src/c.py", "d.py", "e.py", "old"),
    )
    assert read.deletes == ("old", "e.py")


@pytest.mark.parametrize(
    "example",
    [
        '\n<task type="auto">\n<name>No</name><action>x</action><verify>false</verify>\n</task>\n',
        '\n```xml\n<task type="auto">\n```\n',
        "\n<task> tags are read.\n- <task type='auto'> is the usual kind.\n",
        "Write a `<task>` and its `</task>`, as in <task>x</task>, if a < b && c.",
    ],
)
def test_an_example_task_is_not_a_task(plan, example):
    body = f"<task>\n<action>{example}</action>\n<verify>make a &amp;&amp; make b</verify>\n</task>\n{BODY}"
    first, second = plan("", body).tasks
    assert (first.name, first.verify.commands, second.name) == ("Task 1", ("make a && make b",), "Brew")
    assert example in first.text


def test_a_task_that_was_never_closed_ends_at_the_next(plan):
    assert [task.name for task in plan("", f"<task>\n<name>Open</name>\n{BODY}").tasks] == ["Open", "Brew"]


@pytest.mark.parametrize(
    "first",
    [
        "### One <task>\n<name>Boil</name> and then <verify>make</verify></task>",
        '<task><name>Boil</name><action>\n```ts\n"<name>"\n</action><verify>make</verify></task>',
    ],
)
def test_loose_markup_hides_no_task(plan, first):
    tasks = plan("", f"{first}\n{BODY}```\n").tasks
    assert [(task.name, task.verify.commands) for task in tasks] == [("Boil", ("make",)), ("Brew", ("make",))]


@pytest.mark.parametrize(
    "body",
    [
        f"<tasks>\n```xml\n{BODY}{BODY}```\n</tasks>",
        f"Each `<task>` follows.\n```xml\n{BODY}{BODY}```",
        f"<context>\n```ts\na\n```</context>\n<task>\n<action>\n```ts\nb\n```\n</action></task>\n{BODY}",
        '- <task id="1">Boil</task>\n### <task id="2">\nBrew\n</task>',
        '<task type="auto", needs=["0"]>\nBoil\n</task>\n<task name="a "big" pot">\nBrew\n</task>',
    ],
)
def test_tasks_are_found_in_code_blocks_in_lists_and_with_garbled_attributes(plan, body):
    assert len(plan("", body).tasks) == 2


def test_an_entry_indented_too_far_is_still_an_entry(plan):
    assert plan("files_modified:\n  - a.py\n    - b.py\n  - c.py").files == ("a.py", "b.py", "c.py")


def test_kinds_of_task_and_checkpoint(plan):
    tasks = plan(
        "autonomous: true",
        """<task type="tracer" tdd="true"><precondition>A key is set</precondition></task>
<task type="novel"></task>
<task type="checkpoint:human-verify"><how-to-verify>Open it</how-to-verify></task>
<task type="checkpoint:decision" gate="blocking-human"><decision>Which?</decision>
<options><option id="a"><name>A</name></option><option><name>Plan B</name></option></options></task>
<task type="checkpoint:human-action"><action>Log in</action></task>""",
    ).tasks
    assert [task.kind for task in tasks] == ["tracer", "auto", "human-verify", "decision", "human-action"]
    assert [task.needs_person for task in tasks] == [False, False, False, True, True]
    assert (tasks[0].tdd, tasks[0].precondition, tasks[1].tdd, tasks[1].line) == (
        True,
        "A key is set",
        False,
        6,
    )
    assert (tasks[2].text, tasks[3].options) == ("How to check: Open it", ("a", "Plan-B"))


def test_a_plan_without_tasks_is_one_task_and_its_brief_leaves_out_gsds_blocks(plan):
    read = plan(
        "type: tdd",
        "<execution_context>\n@~/gsd.md\n</execution_context>\n<context>\n@a/b.md\n@property\n</context>\n"
        "<feature><name>Sum</name><files>s.py</files></feature>\n"
        "<verification>`pytest`</verification>\n<output>Write a SUMMARY</output>",
    )
    assert [(task.name, task.files, task.tdd) for task in read.tasks] == [("Sum", ("s.py",), True)]
    assert (read.context, read.verification.commands) == (("a/b.md",), ("pytest",))
    assert "gsd.md" not in read.body and "SUMMARY" not in read.body


@pytest.mark.parametrize(
    ("command", "roots"),
    [
        ("cd /Users/ann/code/shop && make", ("/Users/ann/code/shop",)),
        ("cd /home/ann/src/tea/shop && make", ("/home/ann/src/tea",)),
        ('test -f "C:\\My Work\\tea\\shop\\a.py"', ("C:/My Work/tea",)),
        ("cd /tmp/scratch && cat /etc/hosts", ()),
    ],
)
def test_the_authors_project_folder_is_recognised(phase, command, roots):
    body = f"<task><files>shop/a.py</files><verify><automated>{command}</automated></verify></task>"
    assert phase({"05-01": ("", body)}).author_roots == roots


def test_absolute_files_become_relative_or_are_warned_about(phase):
    read = phase({"05-01": "files_modified: [/Users/ann/tea/src/a.py, /etc/hosts, ../b.py]"})
    assert read.plans["05-01"].files == ("src/a.py",)
    assert sum("is outside the project" in one for one in read.warnings) == 2


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (BOMB, "aliases"),
        ("a: " + "[" * 9999, "nested"),
        ("a:\n" + "- " * 9999, "nested"),
        ("#" * 2_000_001, "limit"),
    ],
    ids=range(4),
)
def test_input_past_a_limit_is_refused(plan, header, message):
    with pytest.raises(SeawallError, match=message):
        plan(header)


PIECES = [*"\n\n :-[]{}\"'`#&*|,/(\\a1", "---\n", "<task>", "</task>", "<files>", "<verify>", "<automated>"]


@given(st.lists(st.sampled_from([*PIECES, "\nmust_haves:", "\ndepends_on: ", "\nfiles_modified: "])))
def test_any_text_is_a_plan_or_a_clear_error(phase, pieces):
    with contextlib.suppress(SeawallError):
        assert phase({"05-01": ("---\nwave: 1\n" + "".join(pieces)).encode()}).plans["05-01"].tasks
