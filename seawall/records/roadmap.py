"""Edits to ROADMAP.md: plan boxes, counts, the progress row and the phase's own box."""

import re

from seawall.plans.model import Phase, Plan
from seawall.records.document import BOX, Document, Line
from seawall.records.outline import PLANS_COLUMN, phase_box, phase_rows, phase_section
from seawall.records.prose import day, plain
from seawall.records.standing import NUMBER, Standing, key, plan_number

_PLAN = re.compile(rf"[\W_]*(?P<word>(?i:plan)[\s-]+)?(?P<number>{NUMBER})")
_COUNT = re.compile(
    r"[-* ]*Plans\**:\**\s+"
    r"(?P<count>\[To be planned\]|(?:TBD|~?\d+(?:[/-]\d+)?)\b(?: plans?\b)?(?: executed| completed?\b)?)"
)
_STATUS = re.compile(
    r"(?i)[-* ]*Status\**:\**\s+"
    r"(?P<status>[^\w\s]* ?(?:not started|pending|planned|in progress|complete))\s*$"
)
_FRACTION = re.compile(r"\((?P<count>\d+/(?:\d+|TBD|\?)) plans?\b")
_DATE_COLUMN = r"completed( on| date)?"
_STAMP = re.compile(r" \(completed \d{4}-\d\d-\d\d\)")


def update_roadmap(roadmap: Document, standing: Standing, undone: str = "") -> None:
    phase = standing.phase
    section = phase_section(roadmap, phase)
    box = phase_box(roadmap, phase)
    _plan_boxes(roadmap, section, standing, undone)
    for line in section:
        if found := _COUNT.match(line.text):
            line.put(
                found,
                "count",
                f"{_fraction(standing)} plans {'complete' if standing.complete else 'executed'}",
            )
        elif found := _STATUS.match(line.text):
            line.put(found, "status", _status(standing))
    if box:
        _phase_box(box, standing)
    for row in phase_rows(roadmap, phase):
        if re.fullmatch(r"(\d+ ?/ ?(\d+|TBD|\?))?[-—\u2013]?|TBD", row.get(PLANS_COLUMN)):
            row.set(PLANS_COLUMN, _fraction(standing))
        row.set("status", _status(standing))
        if standing.complete and re.fullmatch(r"\W*|TBD", row.get(_DATE_COLUMN)):
            row.set(_DATE_COLUMN, day(standing.when))
        elif not standing.complete and re.match(r"\d{4}-", row.get(_DATE_COLUMN)):
            row.set(_DATE_COLUMN, "-")


def _fraction(standing: Standing) -> str:
    return f"{len(standing.done)}/{standing.total}"


def _status(standing: Standing) -> str:
    return "Complete" if standing.complete else "In Progress" if standing.done else "Planned"


def _phase_box(box: Line, standing: Standing) -> None:
    box.tick(standing.complete)
    if found := _FRACTION.search(box.text):
        box.put(found, "count", _fraction(standing))
    if not standing.complete:
        box.text = _STAMP.sub("", box.text)
    elif not re.search(r"(?i)completed:? \d{4}", box.text):
        text = box.text.rstrip()
        box.text = f"{text} (completed {day(standing.when)}){box.text[len(text) :]}"


def _plan_boxes(roadmap: Document, section: list[Line], standing: Standing, undone: str) -> None:
    """A box is cleared only for a plan being undone: any other tick may be the user's own."""
    phase = standing.phase
    boxes = _find_boxes(section, phase, in_section=True) or _find_boxes(
        [line for line in roadmap.lines if not line.folded], phase, in_section=False
    )
    for line, plan in boxes.items():
        if plan.id in standing.done or plan.id == undone:
            line.tick(plan.id in standing.done)
    if not boxes:
        return
    # Plans that close gaps are often written after the list was.
    listed = {plan.id for plan in boxes.values()}
    last = [*boxes][-1]
    bullet = last.text.partition("[")[0]
    if missing := [plan for plan in phase.plans.values() if plan.id in standing.done - listed]:
        lines = [f"{bullet}[x] {plan.path.name} — {plain(plan.title, 120)}" for plan in missing]
        roadmap.add(roadmap.item_end(last), *lines)


def _find_boxes(lines: list[Line], phase: Phase, in_section: bool) -> dict[Line, Plan]:
    """`05-04` means the plan anywhere; `Plan 4` and `PLAN.md` only under its phase's heading."""
    by_id = {key(plan.id): plan for plan in phase.plans.values() if "-" in key(plan.id)}
    by_number = {key(plan_number(phase, plan.id)): plan for plan in phase.plans.values() if in_section}
    by_file = {plan.path.name: plan for plan in phase.plans.values() if in_section}
    boxes = {}
    for line in lines:
        if line.kind != "text" or not (box := BOX.match(line.text)):
            continue
        name = re.search(r"^\W*(?:[\w.-]+/)*([\w.-]+\.md)", box["text"])
        plan = by_file.get(name[1]) if name else None
        if not plan and (found := _PLAN.match(box["text"])):
            number = key(found["number"])
            plan = by_id.get(number) or (by_number.get(number) if found["word"] else None)
        if plan:
            boxes[line] = plan
    return boxes
