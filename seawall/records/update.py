"""The records of a plan or a phase, as {path: new text, or None to delete}. Nothing is written here.

Each function goes by what is on disk, so write one's records before asking for the next.
"""

import time
from dataclasses import replace
from pathlib import Path

from seawall.plans.model import Phase, Plan
from seawall.records import metrics
from seawall.records.decisions import add_decisions, remove_decisions
from seawall.records.document import Document
from seawall.records.facts import PhaseFacts, PlanFacts
from seawall.records.outline import other_open_sections, phase_section
from seawall.records.prose import sentences
from seawall.records.requirements import ids_in, listed_under, mark_requirements
from seawall.records.roadmap import update_roadmap
from seawall.records.standing import Standing, short
from seawall.records.state import update_state
from seawall.records.summary import recorded_decisions, summary_path, summary_text
from seawall.records.survey import open_requirements, plans_done, survey_milestone
from seawall.records.verification import SIGNATURE, verdict, verification_path, verification_text

Records = dict[Path, str | None]


def plan_records(root: Path, phase: Phase, facts: PlanFacts) -> Records:
    plan = facts.plan
    path, text = summary_path(phase, plan), summary_text(root, phase, facts)
    # Recording a plan again must not reopen a phase that has since been verified with it.
    if Document.read(path).text == text and f"/{path.name}" in Document.read(verification_path(phase)).text:
        return {path: text}
    standing = Standing(phase, _done(phase) | {plan.id}, facts.finished, f"Completed {plan.path.name}")
    books = _Books(standing)
    books.move()
    books.tick(ids_in(plan.requirements))
    metrics.add_metrics(books.state, standing, facts)
    add_decisions(books.state, plan.id, sentences(facts.decisions))
    return {path: text, **books.changes()}


def phase_records(root: Path, phase: Phase, facts: PhaseFacts) -> Records:
    done = _done(phase)
    unfinished = [f"Plan {plan_id} is not finished" for plan_id in phase.plans if plan_id not in done]
    facts = replace(facts, gaps=[*facts.gaps, *unfinished])
    activity = f"Phase {short(phase.number)} verification: {verdict(facts).replace('_', ' ')}"
    standing = Standing(phase, done, facts.verified, activity, verdict(facts))
    books = _Books(standing)
    books.move()
    if standing.complete:
        books.tick(books.phase_requirements())
    return {verification_path(phase): verification_text(root, phase, facts), **books.changes()}


def undo_records(phase: Phase, plan: Plan) -> Records:
    summary, report = summary_path(phase, plan), verification_path(phase)
    if not summary.exists():
        return {}
    standing = Standing(phase, _done(phase) - {plan.id}, time.time(), f"Reverted {plan.path.name}")
    books = _Books(standing)
    books.move(undone=plan.id)
    named = any(each.requirements for each in phase.plans.values())
    mark_requirements(
        books.requirements, ids_in(plan.requirements) if named else books.phase_requirements(), False
    )
    metrics.remove_metrics(books.state, standing, plan.id)
    remove_decisions(books.state, plan.id, recorded_decisions(summary))
    # Someone else's report is kept. Without the SUMMARY, GSD no longer takes the phase for complete.
    ours = {report: None} if SIGNATURE in Document.read(report).text else {}
    return {**books.changes(), **ours, summary: None}


def _done(phase: Phase) -> frozenset[str]:
    return frozenset(name for name, done in plans_done(phase.folder).items() if done and name in phase.plans)


class _Books:
    """The three files that are edited in place."""

    def __init__(self, standing: Standing) -> None:
        self.standing = standing
        self.paths = _paths(standing.phase)
        self.roadmap, self.requirements, self.state = map(Document.read, self.paths)

    def move(self, undone: str = "") -> None:
        update_roadmap(self.roadmap, self.standing, undone)
        if self.state.lines:
            update_state(self.state, self.standing, survey_milestone(self.roadmap, self.standing))

    def tick(self, ids: set[str]) -> None:
        if ids and self.requirements.lines:
            mark_requirements(self.requirements, ids - open_requirements(self.standing), True)

    def phase_requirements(self) -> set[str]:
        """Older plans name no requirements. The roadmap's list then stands for them, less what is shared."""
        phase = self.standing.phase
        named = ids_in(name for plan in phase.plans.values() for name in plan.requirements)
        shared = listed_under(other_open_sections(self.roadmap, phase))
        return named or listed_under(phase_section(self.roadmap, phase)) - shared

    def changes(self) -> Records:
        documents = zip(self.paths, (self.roadmap, self.requirements, self.state), strict=True)
        return {path: document.text for path, document in documents if document.text != document.original}


def _paths(phase: Phase) -> list[Path]:
    """An archived milestone has its own roadmap and requirements, and the project's state has moved on."""
    home, prefix = phase.folder.parent.parent, phase.folder.parent.name.removesuffix("phases")
    if not (home.name == "milestones" and (home / f"{prefix}ROADMAP.md").is_file()):
        home, prefix = phase.planning, ""
    return [home / f"{prefix}{name}.md" for name in ("ROADMAP", "REQUIREMENTS", "STATE")]
