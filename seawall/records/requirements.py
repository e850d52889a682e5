"""Edits to REQUIREMENTS.md: a requirement's box, and its row in the traceability table."""

import re
from collections.abc import Iterable

from seawall.records.document import BOX, Document, Line, tables

_ID = re.compile(r"[A-Za-z][A-Za-z0-9_]*+(?:[-.][A-Za-z0-9_]++)*+")
_RANGE = re.compile(r"\b([A-Za-z]\w{0,30}-)(\d{1,3}) ?(?:\.\.\.?|\u2013|to|through) ?\1?(\d{1,3})\b")
_OPEN = re.compile(r"(?i)\W*(|pending|planned|mapped|open|todo|not started|in progress|gaps found)\W*")


def ids_in(texts: Iterable[str]) -> set[str]:
    words = (word for text in texts for word in _ID.findall(_RANGE.sub(_spelled_out, text)))
    return {word.upper() for word in words if re.search(r"[\d-]", word)}


def _spelled_out(span: re.Match[str]) -> str:
    """`FIND-01..03` as its three ids."""
    prefix, first, last = span.groups()
    return " ".join(f"{prefix}{number:0{len(first)}}" for number in range(int(first), int(last) + 1))


def listed_under(section: list[Line]) -> set[str]:
    """The requirements that a roadmap gives for a phase."""
    found = (re.match(r"[-* ]*Requirements\**:(.*)", line.text) for line in section)
    return ids_in(re.sub(r"\([^()]*\)", " ", each[1]) for each in found if each)


def mark_requirements(document: Document, ids: set[str], met: bool) -> None:
    ticked = set(ids) if met else set()
    for line in document.of_kind("text"):
        if (box := BOX.match(line.text)) and (name := _ID.match(box["text"].lstrip("*_`[ "))):
            if name[0].upper() in ids:
                line.tick(met)
            elif box["mark"] in "xX":
                ticked.add(name[0].upper())
    for table in tables(document.lines):
        for row in table.rows:
            # One row may stand for several requirements, and is complete when they all are.
            named = ids_in([row.get(r"(req\w*[ -]?)?id") or row.get(r"req.*")])
            if not named & ids:
                continue
            if met and named <= ticked and _OPEN.fullmatch(row.get("status")):
                row.set("status", "Complete")
            elif not met and re.match(r"(?i)\W*complete", row.get("status")):
                row.set("status", "Pending")
