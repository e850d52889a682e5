"""Writing Markdown and frontmatter in which text from agents and plans stays text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from seawall.guard.secrets import redact
from seawall.plans import safe_yaml

_UNPRINTABLE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
# GSD scans a whole SUMMARY, frontmatter too: a path in backticks or after one of these labels must
# exist, and two hashes anywhere in a line can open its self-check.
_LABEL = r"(?i)(created|modified|added|updated|edited|self-check):"
_DEFUSED = (
    (re.compile("`"), "'"),
    (re.compile(_LABEL), r"\1 -"),
    (re.compile(r"\*|#(?=#)|(?<=#)#|(?<=!)\[|^[#>\[+~-]"), r"\\\g<0>"),
    (re.compile(r"<(?=[A-Za-z/!?])"), "&lt;"),
)
_ESCAPED_IN_YAML = re.compile(r"`|#(?=#)|:(?=\s*[\w.-]*/)")


def plain(text: str, limit: int = 2000) -> str:
    """One line with no secret in it, which no reader takes for a heading, field, tag or file claim."""
    line = " ".join(_UNPRINTABLE.sub(" ", redact(text)).split())
    line = line if len(line) <= limit else line[:limit].rstrip() + "…"
    for pattern, replacement in _DEFUSED:
        line = pattern.sub(replacement, line)
    return line


def sentences(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(plain, texts))))


def section(title: str, items: Sequence[str], otherwise: str = "") -> str:
    """A heading over a list. With no items and nothing to say otherwise, it is left out."""
    body = "\n".join(f"- {item}" for item in items) or otherwise
    return body and f"## {title}\n\n{body}"


def page(front: Mapping[str, object], *blocks: str) -> str:
    return "\n\n".join(["\n".join(["---", *_yaml(front), "---"]), *filter(None, blocks)]) + "\n"


def quoted(text: str) -> str:
    """A YAML scalar on one line, in which not even a file's name can trip that scan."""
    return _ESCAPED_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", safe_yaml.quoted(text))


def _yaml(mapping: Mapping[str, object]) -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, Mapping):
            yield f"{key}:"
            yield from (f"  {line}" for line in _yaml(value))
        elif isinstance(value, list):
            yield f"{key}:" if value else f"{key}: []"
            for item in value:
                first, *rest = _yaml(item) if isinstance(item, Mapping) else [quoted(item)]
                yield f"  - {first}"
                yield from (f"    {line}" for line in rest)
        else:
            # Bare where it can be, since GSD's prompts read `status:` with grep and cut.
            yield f"{key}: {value if key == 'status' else quoted(str(value))}"


def timestamp(when: float) -> str:
    return datetime.fromtimestamp(when, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def day(when: float) -> str:
    return timestamp(when)[:10]
