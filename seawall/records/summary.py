"""A plan's SUMMARY: writing ours, and reading anyone's."""

import os
import re
from pathlib import Path

from seawall.errors import SeawallError
from seawall.guard.secrets import redact
from seawall.plans.model import Phase, Plan
from seawall.plans.safe_yaml import as_list, as_text, load
from seawall.plans.summaries import find_summaries
from seawall.records.document import Document
from seawall.records.facts import PlanFacts
from seawall.records.prose import day, page, plain, section, sentences, timestamp
from seawall.records.standing import plan_number, short
from seawall.text import count

DIGEST_SIZE = 1500
# What the author of a dependent plan most needs comes first.
_USEFUL = ("accomplish|what was|provides", "decision", "files", "deviation", "next phase|readiness")


def summary_path(phase: Phase, plan: Plan) -> Path:
    """A SUMMARY that says its plan is blocked is replaced, so that the plan never has two."""
    name = re.sub(r"(?i)PLAN(?=\.md$)|^PLAN|(?<=\d-)PLAN(?=-\d)", "SUMMARY", plan.path.name, count=1)
    return find_summaries(phase.folder, {plan.id: plan.path}).get(plan.id) or plan.path.with_name(name)


def summary_text(root: Path, phase: Phase, facts: PlanFacts) -> str:
    plan = facts.plan
    headline, *story = _story(facts)
    return page(
        _frontmatter(phase, facts),
        f"# Phase {short(phase.number)} Plan {plan_number(phase, plan.id)}: {plain(plan.title)} Summary",
        # GSD finds no one-liner in one that holds an asterisk or ends in a colon.
        "**" + (headline.replace("\\*", "&#42;").rstrip(":\\ ") or f"Plan {plan.id}") + "**",
        section("Performance", _performance(facts)),
        section("Accomplishments", story),
        section("Task Commits", _commits(facts), "None: this plan changed no file."),
        section("Files Created/Modified", _files(root, facts)),
        section("Decisions Made", sentences(facts.decisions)),
        section("Deviations from Plan", _deviations(facts), "None."),
        section("Repairs", sentences(facts.recoveries)),
        section("Answers from the User", sentences(facts.answers)),
        section("Proven by Running", sentences(facts.proven)),
        section("Not Proven by Running", sentences(facts.unproven)),
        # Last, because GSD reads all that follows this heading for words of failure.
        "## Self-Check: PASSED",
        "Seawall took the commits and files above from git. The summary and decisions are the agent's words.",
    )


def _frontmatter(phase: Phase, facts: PlanFacts) -> dict[str, object]:
    return {
        # First, because GSD looks up only the first three words that resemble a commit.
        **({"last_commit": facts.commits[-1].sha} if facts.commits else {}),
        "phase": phase.folder.name,
        "plan": plan_number(phase, facts.plan.id),
        "subsystem": plain(facts.plan.cohesion_group) or phase.slug or phase.number,
        "tags": sorted({Path(path).suffix[1:] for path in (*facts.created, *facts.modified)} - {""}),
        "status": "complete",
        "duration": f"{facts.minutes}min",
        "completed": day(facts.finished),
        "key-files": {
            "created": [*facts.created],
            "modified": [*facts.modified],
            "deleted": [*facts.deleted],
        },
        "key-decisions": sentences(facts.decisions),
        "requirements-completed": [*facts.plan.requirements],
    }


def _story(facts: PlanFacts) -> list[str]:
    """The agent's first sentence, then the rest of what it said, line by line."""
    lines = [re.sub(r"^\s*(?:[-*+]|#+)\s+", "", line) for line in redact(facts.summary).strip().splitlines()]
    lines[:1] = re.split(r"(?<=[a-z)]{3}[.!?])\s+(?=[A-Z])", lines[0], maxsplit=1) if lines else []
    return sentences(lines[:40]) or [plain(facts.plan.title)]


def _performance(facts: PlanFacts) -> list[str]:
    return [
        f"**Duration:** {facts.minutes} min",
        f"**Started:** {timestamp(facts.started)}",
        f"**Completed:** {timestamp(facts.finished)}",
        f"**Work:** {count(len(facts.plan.tasks), 'task')}, {count(facts.file_count, 'file')}",
        f"**Cost:** ${facts.cost_usd:.2f}",
    ]


def _commits(facts: PlanFacts) -> list[str]:
    names = {task.number: f"**Task {task.number}: {plain(task.name)}** - " for task in facts.plan.tasks}
    return [
        f"{names.get(commit.task or 0, '')}`{commit.sha[:10]}` {plain(commit.subject)}"
        for commit in facts.commits
    ]


def _files(root: Path, facts: PlanFacts) -> list[str]:
    def shown(path: str) -> str:
        # GSD insists that a path in backticks exists, and a later plan may have removed this one.
        return f"`{path}`" if plain(path) == path and os.path.exists(root / path) else plain(path)

    kinds = {"new": facts.created, "changed": facts.modified, "deleted": facts.deleted}
    return [f"{shown(path)} ({kind})" for kind, paths in kinds.items() for path in paths]


def _deviations(facts: PlanFacts) -> list[str]:
    return sentences(
        [
            *facts.deviations,
            *(f"Granted {path}, which the plan does not name: {why}" for path, why in facts.grants.items()),
            *facts.disputes,
        ]
    )


def recorded_decisions(path: Path) -> list[str]:
    try:
        values = load("\n".join(line.text for line in Document.read(path).of_kind("front")[1:-1]), path)
    except SeawallError:
        return []
    return [*map(as_text, as_list(values.get("key-decisions")))] if isinstance(values, dict) else []


def summary_digest(path: Path) -> str:
    """What a plan that depends on this one should know, whoever wrote the SUMMARY."""
    document = Document.read(path)
    body = [line for line in document.of_kind("text") if line.text.strip()]
    chosen = body[:2]
    for pattern in _USEFUL:
        for line in body:
            if line.heading[0] == 2 and re.search(pattern, line.heading[1], re.IGNORECASE):
                chosen += [
                    each for each in document.under(line) if each.kind == "text" and each.text.strip()
                ][:9]
                break
    lines = dict.fromkeys(chosen if len(chosen) > 2 else body)
    text = redact("\n".join(line.text for line in lines).encode(errors="replace").decode())
    text = "\n".join(line.rstrip()[:240] for line in text.splitlines())
    return text if len(text) <= DIGEST_SIZE else text[:DIGEST_SIZE].rpartition("\n")[0]
