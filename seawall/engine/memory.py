"""What earlier runs taught: why attempts failed, what fixed them, what reviewers said, and what work cost."""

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
_LIMIT = 2000
_ENTRY = 360
_IN_FULL = 4
# Dollars for a task, validation included, until this project has figures of its own.
_FIRST_GUESS = (0.2, 1.0)


def remember(ledger: Ledger, kind: Kind, plan: Plan, text: str) -> None:
    line = " ".join(redact(text).split())[:_ENTRY]
    ledger.store.remember({"kind": kind, "plan": plan.id, "files": plan.files[:40], "text": line})


def remember_cost(ledger: Ledger, plan: Plan) -> None:
    usd = sum(span.usd for span in ledger.spans if span.plan == plan.id)
    ledger.store.remember({"kind": "cost", "usd": usd / len(plan.tasks)})


def recall(store: Store, files: Sequence[str] | None = None, but: str = "") -> str:
    """The latest entries in full and the older ones as counts; only those about `files`, if given."""
    entries = [
        entry
        for entry in store.memories()
        if entry["kind"] != "cost"
        and entry["plan"] != but
        and (files is None or overlap(files, entry["files"]))
    ]
    lines = [f"- {entry['plan']} {entry['kind']}: {entry['text']}" for entry in entries[:_IN_FULL]]
    if older := entries[_IN_FULL:]:
        lines.append(_digest(older))
    return "\n".join(lines).encode(errors="replace")[:_LIMIT].decode(errors="ignore")


def estimate(store: Store, tasks: int) -> str:
    costs = [entry["usd"] for entry in store.memories() if entry["kind"] == "cost"]
    if len(costs) < 2:
        (low, high), source = _FIRST_GUESS, "a first guess, as this project has no history yet"
    else:
        deciles = statistics.quantiles(costs, n=10, method="inclusive")
        low, high, source = deciles[0], deciles[-1], f"from {len(costs)} earlier plans in this project"
    return f"${low * tasks:.2f} to ${high * tasks:.2f} ({source})"


def _digest(entries: list[dict[str, Any]]) -> str:
    kinds = Counter(entry["kind"] for entry in entries)
    files = Counter(file for entry in entries for file in entry["files"])
    counts = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    return f"- Earlier: {counts}. Most often in: " + ", ".join(f"{f} ({n})" for f, n in files.most_common(6))
