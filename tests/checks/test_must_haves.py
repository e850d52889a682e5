import os
from pathlib import Path

import pytest

from seawall.checks.must_haves import MOST_CHARACTERS, evidence, missing_artifacts
from seawall.plans.model import Artifact, Link, MustHaves, Plan

CART = "\ufeffimport tax\r\n\r\ndef total(items):\r\n    return tax.add(items[0])\r\n"


def plan(*artifacts, links=(), deletes=()):
    must_haves = MustHaves(artifacts=tuple(artifacts), links=tuple(links))
    return Plan("01-01", Path("01-01-PLAN.md"), "", "", (), deletes=deletes, must_haves=must_haves)


@pytest.fixture
def folder(tmp_path):
    files = {
        "src/cart.py": CART,
        "app/[id]/(shop)/page.tsx": "",
        "migrations/0007_tax.sql": "",
        ".env": "A=hunter2",
    }
    for name, text in files.items():
        (tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "shop" / name).write_bytes(text.encode())
    return tmp_path / "shop"


@pytest.mark.parametrize(
    "path",
    [
        "src/cart.py",
        "./src/",
        "src/*.py",
        "**/*.tsx",
        "app/[id]/(shop)/page.tsx",
        "`src/cart.py` (modified)",
        "src/cart.py - the totals",
        "src/cart.py::total",
        "src/cart.py:12",
        "src/{cart,tax}.py",
        "migrations/<timestamp>_tax.sql",
        "migrations/XXXX_tax.sql",
        "migrations/0003_tax.sql",
        "src/old.py (deleted)",
        "src/legacy/old.py",
        "~/.config/shop.toml",
        "/api/cart",
        "../other/a.py",
        "https://example.com/a",
        "users table in the database",
        ".env.local",
        ".planning/phases/01-a/01-01-SUMMARY.md",
    ],
)
def test_an_artifact_is_not_sent_back_on_a_doubt(folder, path):
    assert missing_artifacts(plan(Artifact(path), deletes=("src/legacy/",)), folder) == []


@pytest.mark.parametrize(
    "path", ["src/tax.py", "src/tax.py (new)", "src/*.ts", "docs/", "Dockerfile", "src/delete.py"]
)
def test_a_plainly_missing_artifact_is(folder, path):
    assert missing_artifacts(plan(Artifact(path)), folder) == [path]


def test_evidence_says_what_was_found_and_where_with_the_gaps_first(folder):
    artifacts = (
        Artifact("src/cart.py", contains="items[0]", exports=("total(items)",)),
        Artifact("src/", contains="class Cart", exports=("total", "empty"), min_lines=10),
    )
    links = (Link("src/cart.py", "src/tax.py", pattern=r"tax\.\w+\("), Link("src/cart.py", "src/tax.py"))
    assert evidence(plan(*artifacts, links=links), folder).split("\n") == [
        "- src/: 4 lines, NOT the 10 expected; `class Cart` NOT found; does NOT mention empty",
        "- src/cart.py: 4 lines; `items[0]` at line 4: return tax.add(items[0]); mentions every export",
        r"- src/cart.py -> src/tax.py: `tax\.\w+\(` at line 4: return tax.add(items[0])",
        "- src/cart.py -> src/tax.py: `tax` at line 1: import tax",
    ]


@pytest.mark.parametrize("pattern", [r"(a|aa)+$", r"((a{999}){999}){999}", "(" * 5000])
def test_a_runaway_pattern_is_cut_off(folder, pattern):
    (folder / "long.txt").write_text("a" * 5000 + "!")
    assert "takes too long" in evidence(plan(Artifact("long.txt", contains=pattern)), folder)


def test_a_broken_pattern_is_plain_text(folder):
    assert "at line 3" in evidence(plan(Artifact("src/cart.py", contains="total(")), folder)
    assert "NOT found" in evidence(plan(Artifact("src/cart.py", contains="other(")), folder)


def test_secrets_and_files_outside_are_never_read(folder):
    (folder.parent / "outside.txt").write_text("A=hunter2")
    (folder / "out.txt").symlink_to(folder.parent / "outside.txt")
    (folder / "up").symlink_to(folder.parent)
    (folder / "alias.txt").symlink_to(".env")
    os.mkfifo(folder / "pipe")
    paths = (
        ".env",
        "../outside.txt",
        str(folder.parent / "outside.txt"),
        "out.txt",
        "up/*.txt",
        "alias.txt",
        "pipe",
        "*",
    )
    assert "hunter2" not in evidence(plan(*(Artifact(path, contains="A=") for path in paths)), folder)


def test_evidence_is_bounded(folder):
    text = evidence(plan(*(Artifact(f"src/part{number}.py") for number in range(2000))), folder)
    assert len(text) <= MOST_CHARACTERS
    assert text.endswith("more")
