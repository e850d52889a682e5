"""A user's Markdown file, edited line by line so that every other byte stays as it was."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

LIMIT = 2_000_000
BOX = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[(?P<mark>[ xX~>/-])\]\s+(?P<text>.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_RULE = re.compile(r"[\s|]*+:?-++:?\s*+\|[\s:|-]*+")
_BAR = re.compile(r"(?<!\\)\|")


@dataclass(eq=False)
class Line:
    text: str
    end: str
    kind: str = "text"  # or "front" (frontmatter), "code" or "comment"
    folded: bool = False  # inside a closed <details>, where shipped milestones go

    @property
    def heading(self) -> tuple[int, str]:
        """Its level and title; level 0 if it is no heading."""
        found = _HEADING.match(self.text) if self.kind == "text" else None
        return (len(found[1]), found[2].strip()) if found else (0, "")

    def put(self, found: re.Match[str], group: str, text: str) -> None:
        self.text = self.text[: found.start(group)] + text + self.text[found.end(group) :]

    def tick(self, done: bool) -> None:
        found = BOX.match(self.text)
        if found and (found["mark"] in "xX") != done:
            self.put(found, "mark", "x" if done else " ")


@dataclass(frozen=True)
class Row:
    line: Line
    columns: list[str]  # the table's headings, in lower case

    def get(self, column: str) -> str:
        """The cell under the first heading that matches this pattern."""
        at = self._index(column)
        return "" if at is None else _BAR.split(self.line.text)[at].strip()

    def set(self, column: str, text: str) -> None:
        if (at := self._index(column)) is None or self.get(column) == text:
            return
        cells = _BAR.split(self.line.text)
        aligned = cells[at].endswith("  ")
        cells[at] = f" {text} ".ljust(len(cells[at]) if aligned else 0)
        self.line.text = "|".join(cells)

    def _index(self, column: str) -> int | None:
        names = self.columns[: len(_BAR.split(self.line.text))]
        return next((at for at, name in enumerate(names) if name and re.fullmatch(column, name)), None)


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[Row]
    last: Line

    def has(self, *columns: str) -> bool:
        return all(any(re.fullmatch(column, name) for name in self.columns) for column in columns)


class Document:
    def __init__(self, text: str) -> None:
        self.original = text
        self._mark = "\ufeff" if text.startswith("\ufeff") else ""
        parts = re.split(r"(\r?\n)", text.removeprefix(self._mark))
        self.lines = [Line(*pair) for pair in zip(parts[::2], [*parts[1::2], ""], strict=True) if any(pair)]
        self._newline = parts[1] if len(parts) > 1 else "\n"
        _classify(self.lines)

    @classmethod
    def read(cls, path: Path) -> "Document":
        """Empty if the file is missing, unreadable or huge: then nothing in it is edited."""
        try:
            usable = path.is_file() and path.stat().st_size <= LIMIT
            return cls(path.read_bytes().decode(errors="surrogateescape") if usable else "")
        except OSError:
            return cls("")

    @property
    def text(self) -> str:
        return self._mark + "".join(line.text + line.end for line in self.lines)

    def of_kind(self, *kinds: str) -> list[Line]:
        return [line for line in self.lines if line.kind in kinds]

    def under(self, heading: Line, stop: Callable[[Line], object] = lambda line: False) -> list[Line]:
        """A heading and its lines, up to the next heading of its rank or the first line to `stop` at."""
        lines = [heading]
        for line in self.lines[self.lines.index(heading) + 1 :]:
            if 0 < line.heading[0] <= heading.heading[0] or stop(line):
                break
            if line.kind != "comment":
                lines.append(line)
        return lines

    def section(self, title: str) -> list[Line]:
        """The first section whose title matches this pattern, emoji and emphasis aside."""
        for line in self.lines:
            if line.heading[0] and re.fullmatch(rf"\W*(?:{title})\W*", line.heading[1], re.IGNORECASE):
                return self.under(line)
        return []

    def own_text(self, title: str) -> list[Line]:
        """A section's heading and text, without blank lines, rules or subsections."""
        section = self.section(title)
        lines = self.under(section[0], stop=lambda line: line.heading[0]) if section else []
        return [line for line in lines if line.text.strip("- \t")]

    def add(self, after: Line, *texts: str) -> Line:
        """Insert lines and return the last. A file with no final newline stays so."""
        new = [Line(text, after.end or self._newline, folded=after.folded) for text in texts]
        after.end, new[-1].end = new[-1].end, after.end
        at = self.lines.index(after) + 1
        self.lines[at:at] = new
        return new[-1]

    def remove(self, line: Line) -> None:
        self.lines.remove(line)
        if not line.end and self.lines:
            self.lines[-1].end = ""

    def item_end(self, item: Line) -> Line:
        """The last line of a list item, which may be wrapped or have items of its own."""
        last = item
        for line in self.lines[self.lines.index(item) + 1 :]:
            if not line.text.strip() or _indent(line) <= _indent(item):
                break
            last = line
        return last


def tables(lines: list[Line]) -> Iterator[Table]:
    for at, rule in enumerate(lines):
        if at and rule.kind == "text" and _RULE.fullmatch(rule.text):
            columns = [cell.strip(" \t*_").lower() for cell in _BAR.split(lines[at - 1].text)]
            end = at + 1
            while end < len(lines) and "|" in lines[end].text and not _RULE.fullmatch(lines[end].text):
                end += 1
            yield Table(columns, [Row(line, columns) for line in lines[at + 1 : end]], lines[end - 1])


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _classify(lines: list[Line]) -> None:
    rules = [at for at, line in enumerate(lines) if line.text.rstrip() == "---"]
    body = rules[1] + 1 if len(rules) > 1 and rules[0] == 0 else 0
    for line in lines[:body]:
        line.kind = "front"
    fence, comment, depth = "", False, 0
    for line in lines[body:]:
        opening = _FENCE.match(line.text)
        if fence:
            line.kind = "code"
            fence = "" if opening and opening[1].startswith(fence) else fence
        elif comment or line.text.lstrip().startswith("<!--"):
            line.kind, comment = "comment", "-->" not in line.text
        elif opening:
            line.kind, fence = "code", opening[1]
        elif re.match(r"\s*</?details(?! open)", line.text):
            depth = max(0, depth + line.text.count("<details") - line.text.count("</details"))
        line.folded = depth > 0
