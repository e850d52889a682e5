"""Whether a plan is done, as its SUMMARY tells."""

import re
from pathlib import Path

from seawall.plans.names import documents

_STATUS = re.compile(r"^(?:- |#{1,4} )?\**status\**[ \t]?:[^\w\n]*+(.{0,80})", re.I | re.M)
_UNFINISHED = re.compile(r"(?:\w+[-_ ])??(blocked|halted|paused|failed)(?![a-z])", re.I)
_FINISHED = re.compile(r"complete|done|pass|success|no[t ]|0", re.I)
_FAILED_CHECK = re.compile(r"^#+ Self-Check:\W{0,6}FAILED", re.I | re.M)


def find_summaries(folder: Path, plans: dict[str, Path]) -> dict[str, Path]:
    """Each plan's SUMMARY: named as the plan is, with or without its slug."""
    present = {path.name.lower(): path for path in documents(folder)}
    found = {}
    for plan_id, path in plans.items():
        name = path.name.lower()
        if name.endswith("plan.md"):
            names = [name.removesuffix("plan.md") + "summary.md"]
        else:
            same = name.replace("plan", "summary", 1)
            names = [same, re.sub(r"(summary-[\d.-]*\d[a-z]?)-.*", r"\1.md", same)]
        names.append(f"{plan_id.lower()}-summary.md")
        if summary := next((present[one] for one in names if one in present), None):
            found[plan_id] = summary
    return found


def setback(summary: Path) -> str:
    """The word by which a SUMMARY says that its plan is unfinished, or "" if the plan is done."""
    with summary.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(1_000_000)
    # Further down, a status is about one task or one test.
    head = re.split(r"\n##+ (?![Ss]tatus)", text, maxsplit=1)[0]
    if status := _STATUS.search(head):
        word = _UNFINISHED.match(status[1])
        if word and not _FINISHED.match(status[1]):
            return word[1].lower()
    return "failed" if _FAILED_CHECK.search(text) else ""
