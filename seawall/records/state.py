"""Edits to STATE.md: the current position, in its body and in its frontmatter."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile

from seawall.records.document import Document, Line
from seawall.records.outline import Entry
from seawall.records.prose import day, quoted, timestamp
from seawall.records.standing import NUMBER, Standing, key, short, title

Value = str | Callable[[str], str]

_FIELD = re.compile(r"[-* ]*(?P<name>[A-Za-z][A-Za-z ]*)\**:(?:\*\*)?[ \t]*(?P<value>.*\S|)")
_CELLS = re.compile(r"\|[ *]*+(?P<name>[A-Za-z][A-Za-z ]*+)[ *:]*+\| *+(?P<value>[^|]*[^| ]) *\|\s*$")
_KEY = re.compile(r"(?P<indent> *)(?P<name>\w+):[ \t]+(?P<value>.*\S)")
_BAR = re.compile(r"(?<=\[)[█▓■#=░▒□·. -]{3,}(?=\])|[█▓░]{3,}")
_AFTER_EXECUTION = {
    "": "Phase executed — ready for verification",
    "gaps_found": "Verification found gaps",
    "human_needed": "Waiting for human verification",
}


@dataclass(frozen=True)
class Milestone:
    phases: list[Entry]
    plans: Mapping[str, tuple[int, int]]  # by phase key: how many are done, of how many

    @property
    def counts(self) -> dict[str, int]:
        done, total = (
            sum(self.plans.get(key(each.number), (0, 0))[at] for each in self.phases) for at in (0, 1)
        )
        complete = sum(each.complete for each in self.phases)
        # As GSD has it: phases that are not planned yet hold the figure down.
        share = min(done / (total or 1), complete / len(self.phases))
        return {
            "total_phases": len(self.phases),
            "completed_phases": complete,
            "total_plans": total,
            "completed_plans": done,
            "percent": int(100 * share + 0.5),
        }


@dataclass(frozen=True)
class _Position:
    number: str
    name: str
    plan: int  # the one to run next; 0 if the phase has none yet
    plans: int
    status: str
    keyword: str  # the status, as frontmatter has it


def update_state(state: Document, standing: Standing, milestone: Milestone) -> None:
    arios = "planIndex" in _keys(state)
    position = _position(standing, milestone, move_on=not arios)
    counts = milestone.counts
    body = state.of_kind("text", "code")
    here = state.section(r"(current )?position") or state.section(r"(current )?(status|state)")
    top = takewhile(lambda line: line.heading[0] < 2, body)
    _set_fields(here or top, _position_fields(position, standing))
    _set_fields(
        body,
        {
            "current focus": _unless_about(position, f"Phase {position.number} — {position.name}"),
            "progress": lambda old: _progress(old, counts),
            "last session": timestamp(standing.when),
            "stopped at": standing.activity,
        },
    )
    if arios:
        _set_arios_keys(state, standing, position)
    else:
        _set_keys(state, {**counts, **_gsd_keys(standing, position)})


def _position(standing: Standing, milestone: Milestone, move_on: bool) -> _Position:
    numbers = [key(each.number) for each in milestone.phases]
    at = numbers.index(key(standing.phase.number))
    here = milestone.phases[at]
    ahead = [each for each in milestone.phases[at + 1 :] + milestone.phases[:at] if not each.complete]
    if standing.complete and ahead and move_on:
        done, total = milestone.plans.get(key(ahead[0].number), (0, 0))
        status = ("Ready to execute", "executing") if total else ("Ready to plan", "planning")
        return _Position(ahead[0].number, ahead[0].name, min(done + 1, total), total, *status)
    if standing.complete:
        status = ("Phase complete", "completed")
    elif standing.executed:
        status = (_AFTER_EXECUTION[standing.verdict], "verifying")
    else:
        status = (f"Executing Phase {short(here.number)}", "executing")
    plan = min(len(standing.done) + 1, standing.total)
    return _Position(here.number, here.name or title(standing.phase), plan, standing.total, *status)


def _position_fields(position: _Position, standing: Standing) -> dict[str, Value]:
    def phase(old: str) -> str:
        if _is_about(position, old):
            return old if position.keyword == "executing" else re.sub(r" [—\u2013-]+ EXECUTING$", "", old)
        if re.fullmatch(NUMBER, old):
            return position.number
        total = re.match(rf"{NUMBER}( of \d+)", old)
        return f"{position.number}{total[1] if total else ''} ({position.name})"

    def plan(old: str) -> str:
        if not position.plan:
            return "Not started"
        suffix = " in current phase" if "in current phase" in old else ""
        return f"{position.plan} of {position.plans}{suffix}"

    return {
        "phase": phase,
        "current phase": phase,
        "current phase name": position.name,
        "plan": plan,
        "current plan": lambda old: str(position.plan) if old.isdigit() else plan(old),
        "total plans in phase": str(position.plans),
        "status": position.status,
        "last activity": lambda old: (
            day(standing.when) + ("" if re.fullmatch(r"[\dTZ:.-]+", old) else f" — {standing.activity}")
        ),
        "last activity description": standing.activity,
    }


def _is_about(position: _Position, text: str) -> bool:
    found = re.match(rf"\W*(?:Phase )?({NUMBER})", text)
    return bool(found and key(found[1]) == key(position.number))


def _unless_about(position: _Position, new: str) -> Value:
    return lambda old: old if _is_about(position, old) else new


def _progress(old: str, counts: dict[str, int]) -> str:
    """Redraw the bar at its own width, in its own characters."""
    if old.count("%") > 1:
        return old  # a figure for each milestone, and no telling which is this one's

    def bar(found: re.Match[str]) -> str:
        full = next((char for char in found[0] if char in "█▓■#="), "█")
        empty = next((char for char in found[0] if char not in "█▓■#="), "░")
        return (full * int(len(found[0]) * counts["percent"] / 100 + 0.5)).ljust(len(found[0]), empty)

    new = re.sub(r"\b\d{1,3}(?:\.\d+)?%", f"{counts['percent']}%", _BAR.sub(bar, old, count=1), count=1)
    for unit in ("plans", "phases"):
        fraction = f"{counts[f'completed_{unit}']}/{counts[f'total_{unit}']}"
        new = re.sub(rf"\b\d+/\d+(?= {unit})", fraction, new, count=1)
    return new


def _set_fields(lines: Iterable[Line], values: dict[str, Value]) -> None:
    """Only the first of each name, and only those that the file already has."""
    for line in lines:
        found = _FIELD.match(line.text) or _CELLS.match(line.text)
        if found and found["value"] and (value := values.pop(found["name"].strip().lower(), None)):
            line.put(found, "value", value if isinstance(value, str) else value(found["value"]))


def _gsd_keys(standing: Standing, position: _Position) -> dict[str, str | int]:
    return {
        "current_phase": position.number,
        "current_phase_name": position.name,
        "current_plan": position.plan or "Not started",
        "status": position.keyword,
        "stopped_at": standing.activity,
        "last_updated": timestamp(standing.when),
        "last_activity": day(standing.when),
        "last_activity_desc": standing.activity,
    }


def _set_arios_keys(state: Document, standing: Standing, position: _Position) -> None:
    """ARIOS takes a stale checksum of these five keys, in this order, for tampering."""
    number, phases = key(position.number), _keys(state).get("totalPhases", "1")
    if not (re.fullmatch(r"\d+(\.\d+)?", number) and re.fullmatch(r"\d{1,9}", phases)):
        return
    summed = {
        "phase": json.loads(number),
        "planIndex": max(1, len(standing.done)),
        "totalPhases": int(phases),
        "totalPlans": standing.total,
        "status": "phase-complete" if standing.complete else "in-progress",
    }
    checksum = hashlib.md5(json.dumps(summed, separators=(",", ":")).encode(), usedforsecurity=False)
    others = {
        "checksum": checksum.hexdigest()[:8],
        "lastActivity": day(standing.when),
        "phaseName": position.name,
    }
    _set_keys(state, {**summed, **others})


def _keys(state: Document) -> dict[str, str]:
    matches = (_KEY.match(line.text) for line in state.of_kind("front"))
    return {found["name"]: found["value"] for found in matches if found}


def _set_keys(state: Document, values: Mapping[str, str | int]) -> None:
    """Top-level keys, and the counts under `progress`. A value that runs over several lines is left."""
    parent = ""
    for line in state.of_kind("front"):
        parent = parent if line.text.startswith(" ") else line.text.partition(":")[0]
        found = _KEY.match(line.text)
        if not found or found["name"] not in values or state.item_end(line) is not line:
            continue
        value = values[found["name"]]
        if (found["indent"] and parent != "progress") or found["value"].strip("\"'") == str(value):
            continue
        bare = re.fullmatch(r"[a-z]+|\d+|\d{4}-\d\d-\d\d", str(value)) and found["value"][0] not in "\"'"
        line.put(found, "value", str(value) if bare or not isinstance(value, str) else quoted(value))
