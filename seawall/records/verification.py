"""A phase's VERIFICATION, with the digest by which GSD tells that it has gone stale."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from seawall.plans.model import Phase
from seawall.records.facts import PhaseFacts
from seawall.records.prose import page, section, sentences, timestamp
from seawall.records.standing import short, title

SIGNATURE = "Seawall wrote this report."
# These change with every plan, so a digest that covered one would be stale at once.
_LIVING = re.compile(r"(?:^|/)\.planning/.*(?:ROADMAP|STATE|REQUIREMENTS|VERIFICATION|UAT)\.md$")


def verification_path(phase: Phase) -> Path:
    return phase.folder / f"{phase.number}-VERIFICATION.md"


def verdict(facts: PhaseFacts) -> str:
    return "gaps_found" if facts.gaps else "human_needed" if facts.human else "passed"


def verification_text(root: Path, phase: Phase, facts: PhaseFacts) -> str:
    truths, gaps, human = sentences(facts.truths), sentences(facts.gaps), sentences(facts.human)
    held = [truth for truth in truths if truth not in (*gaps, *human)]
    score = f"{len(held)}/{len(held) + len(gaps) + len(human)} must-haves verified"
    hashes = _hashes(root, [*_plans_and_summaries(phase), *(root / path for path in facts.files)])
    front = {
        "phase": phase.folder.name,
        "verified": timestamp(facts.verified),
        "status": verdict(facts),
        "score": score,
        "gaps": [
            {"truth": gap, "status": "failed", "reason": "It was open when the run ended"} for gap in gaps
        ],
        "human_verification": [
            {"test": test, "expected": "It works as described", "why_human": "No command proves it"}
            for test in human
        ],
        "covered_files": [*hashes],
        "covered_digest": _digest(hashes),
    }
    review = "An integration review then read" if facts.reviewed else "No integration review read"
    return page(
        front,
        f"# Phase {short(phase.number)}: {title(phase)} Verification Report",
        f"**Status:** {verdict(facts)}\n**Score:** {score}",
        section("Truths", held),
        section("Gaps", gaps),
        section("Human Verification Required", human),
        section("Checks", sentences(facts.checks), "The project has no checks to run."),
        "## Method",
        f"{SIGNATURE} For each plan that it ran, code ran the verify commands and the checks, and a model "
        f"judged the truths from the diff. {review} the phase as a whole.",
    )


def _plans_and_summaries(phase: Phase) -> list[Path]:
    """GSD wants superseded plans and stray summaries covered too, so go by name."""
    files = [*phase.folder.glob("*"), *phase.folder.glob("plans/*")]
    return [path for path in files if re.search(r"(?i)(PLAN|SUMMARY).*\.md$", path.name)]


def _hashes(root: Path, paths: Iterable[Path]) -> dict[str, str]:
    """Of the files that GSD can hash: one that it cannot makes the whole report stale."""
    hashes = {}
    top = root.resolve()
    for path in paths:
        name = os.path.relpath(path, root)
        if _LIVING.search(name) or re.search(r"[\\\x00-\x1f\ud800-\udfff]|^\s|\s$", name):
            continue
        try:
            if path.is_file() and path.resolve().is_relative_to(top):
                with path.open("rb") as file:
                    hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            continue
    return {name: hashes[name] for name in sorted(hashes, key=lambda name: name.encode("utf-16-be"))}


def _digest(hashes: dict[str, str]) -> str:
    listing = "v1\n" + "".join(f"{name}\n{digest}\n" for name, digest in hashes.items())
    return f"v1:sha256:{hashlib.sha256(listing.encode()).hexdigest()}"
