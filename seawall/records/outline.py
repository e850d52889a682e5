"""Finding a phase in a ROADMAP, where its number may also belong to a milestone long shipped."""

import re
from dataclasses import dataclass
from typing import TypeVar

from seawall.plans.model import Phase
from seawall.plans.names import order
from seawall.records.document import BOX, Document, Line, Row, tables
from seawall.records.standing import NUMBER, key

PHASE_COLUMN = r"phases?( ?#| name)?|#"
PLANS_COLUMN = r"plans?\b.*|progress"
_PHASE = re.compile(rf"[\W_]*(?i:phase)\s+(?P<number>{NUMBER})(?P<rest>.*)")
_CELL = re.compile(rf"[\W_]*(?:(?i:phase)\s+)?(?P<number>{NUMBER})")
_MILESTONE = re.compile(r"(?i)\bv\d|\bmilestone\b")

Found = TypeVar("Found")


@dataclass(frozen=True)
class Entry:
    """A phase of the milestone, as the roadmap has it."""

    number: str
    name: str
    complete: bool


def phase_in(line: Line) -> re.Match[str] | None:
    """The phase that this heading or checkbox is about."""
    box = BOX.match(line.text) if line.kind == "text" else None
    return _PHASE.match(box["text"] if box else line.heading[1])


def phase_section(roadmap: Document, phase: Phase) -> list[Line]:
    found = _best(phase, [(line, line) for line in _about(roadmap, phase) if line.heading[0]])
    return lines_under(roadmap, found[-1]) if found else []


def other_open_sections(roadmap: Document, phase: Phase) -> list[Line]:
    """The lines about the milestone's other phases that are not complete."""
    wanted = {key(each.number) for each in milestone(roadmap, phase) if not each.complete} - {
        key(phase.number)
    }
    headings = (line for line in roadmap.lines if line.heading[0] and not line.folded)
    theirs = (line for line in headings if (found := phase_in(line)) and key(found["number"]) in wanted)
    return [line for heading in theirs for line in lines_under(roadmap, heading)]


def lines_under(roadmap: Document, heading: Line) -> list[Line]:
    def elsewhere(line: Line) -> bool:
        return bool(line.heading[0] and phase_in(line)) or line.folded != heading.folded

    return roadmap.under(heading, stop=elsewhere)


def phase_box(roadmap: Document, phase: Phase) -> Line | None:
    found = _best(phase, [(line, line) for line in _about(roadmap, phase) if not line.heading[0]])
    return found[-1] if found else None


def phase_rows(document: Document, phase: Phase) -> list[Row]:
    """Its row in each table of phases. A table of requirements has a Phase column too, and is not one."""
    rows = []
    for table in tables(document.lines):
        if table.has(PHASE_COLUMN) and not re.match(r"req|id\b", next(filter(None, table.columns))):
            ours = [(row.line, row) for row in table.rows if _row_key(row) == key(phase.number)]
            rows += _best(phase, ours)[-1:]
    return _best(phase, [(row.line, row) for row in rows])


def milestone(roadmap: Document, phase: Phase) -> list[Entry]:
    """The phases that are listed with this one, in order. Shipped milestones and the backlog are not."""
    anchor = next(iter(phase_section(roadmap, phase)), None) or phase_box(roadmap, phase)
    if not anchor:
        return []
    groups = _groups(roadmap)
    peers = [line for line, group in groups.items() if group is groups[anchor]]
    complete = _complete(roadmap)
    entries: dict[str, Entry] = {}
    for line in peers:
        found = phase_in(line)
        if not found or bool(line.heading[0]) != bool(anchor.heading[0]):
            continue
        if line is anchor or not found["number"].startswith("999"):
            name = re.split(r"\*\*| [-\u2013—]+ ", found["rest"].lstrip(":.*-\u2013— "))[0].strip()
            entries[key(found["number"])] = Entry(found["number"], name, key(found["number"]) in complete)
    return sorted(entries.values(), key=lambda entry: order(entry.number))


def _groups(roadmap: Document) -> dict[Line, Line | None]:
    """Each line's milestone: the <details> or the version's heading that it is under."""
    groups: dict[Line, Line | None] = {}
    heading = fold = None
    for line in roadmap.lines:
        level, title = line.heading
        if line.folded and line.text.lstrip().startswith("<details"):
            fold = line
        elif level > 1 and not line.folded and not phase_in(line):
            if _MILESTONE.search(title):
                heading = line
            elif heading and level < heading.heading[0]:
                heading = None
        groups[line] = fold if line.folded else heading
    return groups


def _complete(roadmap: Document) -> set[str]:
    """By its box, or else its row. Where a number is used twice, the later one is the current one."""
    rows = [row for table in tables(roadmap.lines) for row in table.rows if not row.get("req.*")]
    states = {
        _row_key(row): bool(re.match(r"(?i)\W*(complete|done|shipped)", row.get("status"))) for row in rows
    }
    for line in sorted(roadmap.lines, key=lambda line: not line.folded):
        if (box := BOX.match(line.text)) and (found := phase_in(line)):
            states[key(found["number"])] = box["mark"] in "xX"
    return {number for number, complete in states.items() if complete}


def _row_key(row: Row) -> str:
    found = _CELL.match(row.get(PHASE_COLUMN))
    return key(found["number"]) if found else ""


def _about(roadmap: Document, phase: Phase) -> list[Line]:
    wanted = key(phase.number)
    return [line for line in roadmap.lines if (found := phase_in(line)) and key(found["number"]) == wanted]


def _best(phase: Phase, candidates: list[tuple[Line, Found]]) -> list[Found]:
    """Those that best match the folder's name, unfolded ones first. A folded one must match it."""
    slug = set(re.findall(r"\w{3,}", phase.slug.lower())) - {"and", "the", "for"}

    def fit(line: Line) -> tuple[bool, bool]:
        shared = slug & set(re.findall(r"\w+", line.text.lower()))
        return (2 * len(shared) > len(slug), not line.folded)

    top = max((fit(line) for line, _ in candidates), default=(False, False))
    return [found for line, found in candidates if fit(line) == top and any(top)]
