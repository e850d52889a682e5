"""The metrics in STATE.md: a row for each plan, a row for each phase, and the total."""

import re

from seawall.plans.model import Phase
from seawall.records.document import Document, Row, Table, tables
from seawall.records.facts import PlanFacts
from seawall.records.outline import phase_rows
from seawall.records.standing import Standing, key, plan_number, short
from seawall.text import count

_METRICS = r"(performance )?metrics"
# Not the first figure of a sum, or one that belongs to a named milestone.
_TOTAL = re.compile(r"(?i)[-* ]*Total plans completed\**:\**\s+(?P<count>\d{1,9})\b(?! \+| \(v\d)")
_LABEL = re.compile(r"Phase (\S+) P(\S+)")


def add_metrics(state: Document, standing: Standing, facts: PlanFacts) -> None:
    if not state.section(_METRICS):
        return
    phase, plan = standing.phase, facts.plan
    row = _plan_rows(state, phase).get(key(plan_number(phase, plan.id)))
    if not row:
        row = _new_row(state, _plan_table(state) or _new_table(state))
        number = plan_number(phase, plan.id)
        row.set("phase", phase.number)
        row.set("plan", number if "phase" in row.columns else f"Phase {phase.number} P{number}")
        _count(state, +1)
    row.set("duration", f"{facts.minutes}min")
    row.set("tasks", count(len(plan.tasks), "task"))
    row.set("files", count(facts.file_count, "file"))
    _sum_up(state, standing)


def remove_metrics(state: Document, standing: Standing, plan_id: str) -> None:
    if row := _plan_rows(state, standing.phase).get(key(plan_number(standing.phase, plan_id))):
        state.remove(row.line)
        _count(state, -1)
        _sum_up(state, standing)


def _plan_table(state: Document) -> Table | None:
    return next((table for table in tables(state.section(_METRICS)) if table.has("plan", "duration")), None)


def _new_table(state: Document) -> Table:
    heading = ["", "**Per-Plan Metrics:**", "", "| Plan | Duration | Tasks | Files |", "|---|---|---|---|"]
    rule = state.add(state.own_text(_METRICS)[-1], *heading)
    return Table(["", "plan", "duration", "tasks", "files", ""], [], rule)


def _new_row(state: Document, table: Table) -> Row:
    """The row of dashes that stands for an empty table, or else a new one."""
    blank = next((row for row in table.rows if not row.line.text.strip("|-—\u2013 ")), None)
    text = "|".join(" - " if name else "" for name in table.columns)
    return blank or Row(state.add(table.last, text), table.columns)


def _plan_rows(state: Document, phase: Phase) -> dict[str, Row]:
    table = _plan_table(state)
    rows = {}
    for row in table.rows if table else []:
        label = _LABEL.fullmatch(row.get("plan"))
        its_phase, number = label.groups() if label else (row.get("phase"), row.get("plan"))
        if key(its_phase) == key(phase.number):
            rows[key(number)] = row
    return rows


def _count(state: Document, step: int) -> None:
    """This total may span milestones that are no longer on disk, so it is stepped and not recounted."""
    for line in state.section(_METRICS):
        if found := _TOTAL.match(line.text):
            line.put(found, "count", str(max(0, int(found["count"]) + step)))
            return


def _sum_up(state: Document, standing: Standing) -> None:
    """The phase's row in the table by phase. Its times are given only if every finished plan has one."""
    table = next(
        (each for each in tables(state.section(_METRICS)) if each.has("phase", "plans", "total")), None
    )
    if not table:
        return
    lines = {row.line for row in table.rows}
    row = next((row for row in phase_rows(state, standing.phase) if row.line in lines), None)
    if not row:
        row = _new_row(state, table)
        row.set("phase", short(standing.phase.number))
    done = len(standing.done)
    row.set("plans", f"{done}/{standing.total}" if "/" in row.get("plans") else str(done))
    times = [
        re.fullmatch(r"(\d{1,9}) ?m(in)?", each.get("duration"))
        for each in _plan_rows(state, standing.phase).values()
    ]
    minutes = [int(found[1]) for found in times if found]
    known = 0 < done == len(minutes)
    row.set("total", f"{sum(minutes)} min" if known else "-")
    row.set("av.*", f"{sum(minutes) / done:.0f} min" if known else "-")
