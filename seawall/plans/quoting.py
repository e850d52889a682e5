"""Turns frontmatter as people type it into YAML that means what they meant, line for line.

YAML rejects `"a\\.b"` and `[app/[id]/x.ts]`, and silently cuts `fix #12`. So every value is quoted first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from seawall.plans.safe_yaml import MAX_DEPTH, Damaged, load, quoted, too_deep

_ENTRY = re.compile(
    r"( *+(?:-(?: ++|$))*+)(?:([\w-]++|\"[\w-]++\") ?:(?: ++|$))?(?:&([\w-]++)(?: ++|$))?(.*)"
)
_DOUBLE, _SINGLE = r'"(?:[^"\\]|\\.)*+"', r"'(?:[^']|'')*+'"
_STRING = re.compile(rf"({_DOUBLE}|{_SINGLE})(?:\s++#.*)?")
_STRINGS = re.compile(rf"(?:{_DOUBLE}, *+)++{_DOUBLE}")
_MEANT_ESCAPES = re.compile(
    r'(?:[^\\\x00-\x1f\x7f-\x9f]|\\(?:["\\/nrt]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4}))*+'
)
_BLOCK_SCALAR = re.compile(r"[|>][-+\d]{0,2}(?: ++#.*)?")
_FLOW_TOKEN = re.compile(rf"(?<![^\s\[{{,])(?:{_DOUBLE}|{_SINGLE})|(?<=\s)#(?!\d).*|[^][{{}},\s]++|\s++|.")


@dataclass(frozen=True)
class Quoter:
    path: Path
    line: int
    anchors: set[str]
    strict: bool  # for a scheduling key: broken quotes and brackets are left to fail, never guessed at

    def lines(self, lines: list[str]) -> Iterator[str]:
        index = 0
        while index < len(lines):
            entry = _ENTRY.match(lines[index])
            assert entry
            lead, name, anchor, value = entry.groups("")
            self.anchors.add(anchor)
            head = lead + (f"{name}: " if name else "") + (f"&{anchor} " if anchor else "")
            if not value or (value.startswith("#") and not value[1:2].isdigit()):
                yield head
                index += 1
                continue
            column = len(lead) if name else lead.rfind("-") if "-" in lead else len(lead) - 1
            is_entry = self.strict and "-" in lead and not name
            end = _value_end(lines, index + 1, column, is_entry)
            # An entry that is indented too far is still an entry, where YAML would join it to this one.
            if is_entry and end < len(lines) and lines[end].startswith(" " * (column + 1)):
                lines[end] = " " * column + lines[end].lstrip()
            if _BLOCK_SCALAR.fullmatch(value):
                yield from lines[index:end]
            else:
                text = "\n".join([value, *(line.strip() for line in lines[index + 1 : end])]).strip()
                yield head + self._value(text, name, listed="-" in lead and not name)
                yield from [""] * (end - index - 1)
            index = end

    def _value(self, text: str, name: str, listed: bool) -> str:
        if text.startswith("[") and name not in ("pattern", "via"):
            items = self._flow_items(text)
            if items is not None and not listed:
                return f"[{', '.join(self._scalar(item) for item in items)}]"
            if self.strict and not listed:
                return "[" + quoted(text)
        text = text.replace("\n", " ")
        if name == "exports" and _STRINGS.fullmatch(text):
            return self._value(f"[{text}]", name, listed)
        # In a sentence, `#` is more often a number sign than a comment.
        comment = r"\s#" if self.strict else r"  # " if listed else r"\s# "
        return self._scalar(text if text[0] in "\"'" else re.split(comment, text, maxsplit=1)[0].strip())

    def _scalar(self, text: str) -> str:
        if text[:1] == "*" and text[1:] and text[1:] in self.anchors:
            return text
        if text[:1] == "{" and (":" in text or text == "{}") and self._is_mapping(text):
            return text
        if string := _STRING.fullmatch(text):
            if text[0] == "'":
                return quoted(string[1][1:-1].replace("''", "'"))
            return string[1] if _MEANT_ESCAPES.fullmatch(string[1]) else _as_typed(string[1][1:-1])
        if text[:1] in ('"', "'") and self.strict:
            return "[" + quoted(text)
        if len(text) > 1 and text[0] == text[-1] == '"' and not _STRINGS.fullmatch(text):
            return _as_typed(text[1:-1])
        return quoted(text)

    def _is_mapping(self, text: str) -> bool:
        try:
            return isinstance(load(text, self.path, self.line), dict)
        except Damaged:
            return False

    def _flow_items(self, text: str) -> list[str] | None:
        """The items of `[a, b]`, with inner brackets as text. None if it is not one whole list."""
        items: list[list[str]] = [[]]
        depth = 0
        tokens = (found[0] for found in _FLOW_TOKEN.finditer(text))
        for token in tokens:
            depth += (token in ("[", "{")) - (token in ("]", "}"))
            if depth > MAX_DEPTH:
                raise too_deep(self.path, self.line)
            if depth == 0:
                rest = "".join(tokens).strip()
                whole = ("".join(item).replace("\n", " ").strip() for item in items)
                return None if rest[:1] not in ("", "#") else [item for item in whole if item]
            if depth == 1 and token in ("[", ","):
                items.append([])
            elif not token.startswith("#") or token[1:2].isdigit():
                items[-1].append(token)
        return None


def _as_typed(inner: str) -> str:
    return quoted(re.sub(r'\\(["\\])', r"\1", inner))


def _value_end(lines: list[str], index: int, column: int, is_entry: bool) -> int:
    """A value goes on over the lines that are indented further, and a closing bracket."""
    while index < len(lines):
        text = lines[index].lstrip()
        if is_entry and text.startswith("- "):
            break
        if text and len(lines[index]) - len(text) <= column and text[0] not in "]}":
            break
        index += 1
    return index
