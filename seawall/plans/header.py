"""A plan's frontmatter: finding it wherever it is, and reading as much of it as can be trusted."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from seawall.errors import SeawallError
from seawall.plans.model import at
from seawall.plans.quoting import Quoter
from seawall.plans.safe_yaml import Damaged, load

SCHEDULING = ("wave", "depends_on", "files_modified", "files_deleted", "priority", "cohesion_group")

_KNOWN = re.compile(
    r"^[ \t]*+(?:phase|plan|wave|depends[-_]on|files[-_]modified|autonomous|must[-_]haves) ?:", re.M
)
_OPENER = re.compile(r"^[ \t]*+(?:---++|```ya?ml)[ \t]*+\n(?=(?:\s|#.*+){0,200}+[\w\"-]++ ?:)", re.M)
_CLOSER = re.compile(r"^(?: ?---++|\.\.\.|```)[ \t]*+$", re.M)
_BODY = re.compile(r"^<[a-z]|(?<=\n\n)(?:#++ |(?![\w-]++ ?:)[^\s#<-])", re.M)
_KEY = re.compile(r"( *+)\"?([\w-]++)\"? ?:(?: ++|$|(?=\[))(.*)")
_STRAY_TAG = re.compile(r"\s*+</?[\w:-]++>")


@dataclass
class Header:
    values: dict[str, Any] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_header(text: str, path: Path) -> tuple[Header | None, str]:
    """The frontmatter, and the text with blank lines in its place, so that line numbers still hold."""
    span = _locate(text)
    if not span:
        return None, text
    before, start, end, after = span
    body = text[:before] + "\n" * text.count("\n", before, after) + text[after:]
    return _parse(text[start:end], path, text.count("\n", 0, start) + 1), body


def _locate(text: str) -> tuple[int, int, int, int] | None:
    head = re.split(r"<(?:objective>|tasks?[ >])", text[:20_000], maxsplit=1)[0]
    starts = [(found.start(), found.end()) for found in _OPENER.finditer(head)]
    if _KNOWN.match(text):
        starts.insert(0, (0, 0))
    for before, start in starts[:5]:
        closer = _CLOSER.search(text, start)
        end, after = closer.span() if closer else (len(text), len(text))
        # If it was never closed, a later `---` is only a rule in the body.
        for body in _BODY.finditer(text, start, end):
            later = _KNOWN.search(text, body.start(), end)
            if not later or re.match(r"<(?:objective|task)", text[body.start() : body.start() + 10]):
                end = after = body.start()
            break
        if not text[:before].strip() or _KNOWN.search(text, start, end):
            return before, start, end, after
    return None


def _parse(text: str, path: Path, first_line: int) -> Header:
    header = Header()
    anchors: set[str] = set()
    blocks: dict[str, str] = {}
    for name, offset, lines in _blocks(text):
        line = first_line + offset
        block = "\n".join(Quoter(path, line, anchors, name in SCHEDULING).lines(lines))
        if name in SCHEDULING and name in blocks and blocks[name].strip() != block.strip():
            raise SeawallError(at(path, line, f"{name} is also on line {header.lines[name]}. Keep one."))
        header.lines[name], blocks[name] = line, block
    try:
        header.values = _mapping(load(_in_place(blocks, header.lines), path))
    except Damaged:
        for name, block in blocks.items():
            try:
                header.values |= _mapping(load(block, path, header.lines[name]))
            except Damaged as error:
                if name in SCHEDULING:
                    raise SeawallError(f"{error} The schedule depends on {name}.") from None
                if name == "must_haves":
                    header.values[name] = _salvage(block)
                    header.warnings.append(f"{error} Each line of must_haves is taken as a truth.")
    return header


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _in_place(blocks: dict[str, str], lines: dict[str, int]) -> str:
    """The blocks as one document, each on its own line of the file."""
    parts, line = [], 1
    for name in sorted(blocks, key=lines.__getitem__):
        parts.append("\n" * (lines[name] - line) + blocks[name])
        line = lines[name] + blocks[name].count("\n")
    return "".join(parts)


def _salvage(block: str) -> list[str]:
    lines = (line.strip().removeprefix("- ") for line in block.split("\n"))
    return [line.replace('"', "") for line in lines if line and not line.endswith(":")]


def _blocks(text: str) -> Iterator[tuple[str, int, list[str]]]:
    """Each top-level key, with its lines."""
    name, start, inline = "", 0, False
    block: list[str] = []
    for index, raw in enumerate(textwrap.dedent(text.replace("\xa0", " ")).split("\n")):
        indent = len(raw) - len(raw.lstrip())
        line = " " * len(raw[:indent].expandtabs(2)) + raw.strip().replace(":\t", ": ")
        found = _KEY.match(line)
        key = found[2].lower().replace("-", "_") if found else ""
        # A stray space must not turn a key that matters into part of the value above it.
        if found and (not indent or ((inline or indent == 1) and _KNOWN.match(line))):
            if name:
                yield name, start, block
            name, start, block = key, index, [f"{key}: {found[3]}"]
            inline = found[3][:1] not in ("", "|", ">", "#")
        else:
            ignored = _STRAY_TAG.fullmatch(line) or re.match(r" *+#(?: |$)|#", line)
            block.append("" if ignored else line)
    if name:
        yield name, start, block
