"""What earlier runs taught: why attempts failed, what fixed them, what reviewers said, and what work cost."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from seawall.engine.ledger import Ledger
from seawall.engine.store import Store
from seawall.guard.secrets import redact
from seawall.plans.model import Plan
from seawall.plans.paths import overlap

Kind = Literal["failed", "fixed", "reviewed"]
_LIMIT = 2000  # bytes, like the next two
_ENTRY = 300
_DIGEST = 400
_TELLING = re.compile(r"error|fail|assert|expected|panic", re.IGNORECASE)
# Dollars for a task, validation included, until this project has figures of its own.
_FIRST_GUESS = (0.2, 1.0)


def remember(ledger: Ledger, kind: Kind, plan: Plan, text: str) -> None:
    ledger.store.remember({"kind": kind, "plan": plan.id, "files": plan.files[:40], "text": _gist(text)})


def remember_cost(ledger: Ledger, plan: Plan) -> None:
    if usd := sum(span.usd for span in ledger.spans if span.plan == plan.id):
        ledger.store.remember({"kind": "cost", "usd": usd / max(len(plan.tasks), 1)})


def recall(store: Store, files: Sequence[str] | None = None, but: str = "") -> str:
    """The latest entries in full and the older ones as counts; only those about `files`, if given.

    `but` is what the brief says elsewhere.
    """
    entries = [
        entry
        for entry in store.memories()
        if entry["kind"] != "cost"
        and entry["text"] != _gist(but)
        and (files is None or overlap(files, entry["files"]))
    ]
    lines: dict[str, None] = {}
    for position, entry in enumerate(entries):
        where = _cut(", ".join(entry["files"][:3]), 100)
        line = f"- {entry['plan']} ({where}) {entry['kind']}: {entry['text']}"
        if len("\n".join(lines | {line: None}).encode()) >= _LIMIT - _DIGEST:
            return "\n".join([*lines, _cut(_digest(entries[position:]), _DIGEST)])
        lines[line] = None
    return "\n".join(lines)


def estimate(store: Store, tasks: int) -> str:
    costs = [entry["usd"] for entry in store.memories() if entry["kind"] == "cost"]
    if len(costs) < 2:
        (low, high), source = _FIRST_GUESS, "a first guess, as this project has no history yet"
    else:
        deciles = statistics.quantiles(costs, n=10, method="inclusive")
        low, high, source = deciles[0], deciles[-1], f"from {len(costs)} earlier plans in this project"
    return f"${low * tasks:.2f} to ${high * tasks:.2f} ({source})"


def _gist(text: str) -> str:
    """The first line, and then the lines that name the trouble, as a check's output is mostly noise."""
    first, *rest = redact(text).strip().splitlines() or [""]
    rest.sort(key=lambda line: not _TELLING.search(line))
    return _cut(" ".join(" ".join([first, *rest]).split()), _ENTRY)


def _cut(text: str, size: int) -> str:
    return text.encode(errors="replace")[:size].decode(errors="ignore")


def _digest(entries: list[dict[str, Any]]) -> str:
    kinds = Counter(entry["kind"] for entry in entries)
    files = Counter(file for entry in entries for file in entry["files"])
    counts = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    return f"- Earlier: {counts}. Most often in: " + ", ".join(f"{f} ({n})" for f, n in files.most_common(6))
