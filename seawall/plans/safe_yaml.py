"""YAML in which every scalar is text, within limits on depth and on what aliases expand to."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from seawall.errors import SeawallError
from seawall.plans.model import at

MAX_DEPTH = 40
MAX_VALUES = 100_000
MAX_CHARACTERS = 10_000_000

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_UNPRINTABLE = re.compile("[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]")
NOTHING = ("", "~", "null", "none", "n/a")


class Damaged(SeawallError):
    """The text is not YAML."""


def load(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        _check_limits(text, path, first_line)
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None)
        if not mark or "block" in getattr(error, "context", ""):
            mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "a control character"
        message = f"this is not valid YAML ({problem}). Check its brackets, quotes and indentation."
        raise Damaged(at(path, first_line + (mark.line if mark else 0), message)) from None


def too_deep(path: Path, line: int) -> SeawallError:
    return SeawallError(at(path, line, f"the YAML is nested more than {MAX_DEPTH} deep. Flatten it."))


def _check_limits(text: str, path: Path, first_line: int) -> None:
    """Walks the parser's events, which costs neither recursion nor any expansion."""
    sizes: dict[str | None, tuple[int, int]] = {}
    opened: list[tuple[str | None, int, int]] = []
    values = characters = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1, len(event.value)
            values, characters = values + 1, characters + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, (0, 0))
            values, characters = values + size[0], characters + size[1]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = opened.pop()
            sizes[anchor] = values - values_before, characters - characters_before
        line = first_line + (event.start_mark.line if event.start_mark else 0)
        if len(opened) > MAX_DEPTH:
            raise too_deep(path, line)
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            limit = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            message = f"the YAML, with its aliases expanded, passes the limit of {limit}. Shorten it."
            raise SeawallError(at(path, line, message))


def quoted(text: str) -> str:
    """A one-line YAML scalar that means exactly this text."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def as_text(value: Any) -> str:
    """Any value as words. A sentence with a colon in it, which YAML takes for a mapping, comes back whole."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {as_text(item)}".strip() for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    return str(value or "").strip()


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [item for item in value if item]
    return [] if as_text(value).lower() in NOTHING else [value]


def as_words(value: Any) -> tuple[str, ...]:
    """Names given as a list, or as one text with commas."""
    parts = (part.strip() for item in as_list(value) for part in as_text(item).split(","))
    return tuple(dict.fromkeys(part for part in parts if part.lower() not in NOTHING))
