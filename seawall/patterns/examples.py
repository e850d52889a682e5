"""Choosing one short, typical piece of real code of each kind."""

import re
from collections.abc import Sequence

from seawall.guard.secrets import find_secrets, redact
from seawall.patterns.source import Example, Source

KINDS = ("component", "route", "function", "test")

_IDEAL, _LONGEST = 300, 520  # characters
# A file of this name may hold a secret of a shape that no scan knows.
_PRIVATE = re.compile(r"secret|credential|passw|api_?keys?|(?<![a-z])(?:keys|env|local_settings)\.", re.I)


def best_examples(sources: Sequence[Source]) -> dict[str, Example]:
    chosen = {}
    for kind in KINDS:
        offered = [(example, source) for source in sources for example in source.examples[kind]]
        offered.sort(key=lambda pair: (_misfit(pair[0].code), pair[0].path))
        safe = (example for example, source in offered[:20] if _is_safe(example, source))
        if example := next(safe, None):
            chosen[kind] = Example(example.path, _shorten(example.code))
    return chosen


def _misfit(code: str) -> int:
    is_mostly_prose = len(re.findall(r'"""|/\*\*|^\s*(?://|\*|#\s)', code, re.MULTILINE)) > 4
    return abs(len(code) - _IDEAL) + 200 * (code.count("\n") < 2) + 200 * is_mostly_prose


def _is_safe(example: Example, source: Source) -> bool:
    if _PRIVATE.search(example.path) or "```" in example.code or not example.path.isprintable():
        return False
    return redact(example.code) == example.code and not find_secrets(source.path, source.text)


def _shorten(code: str) -> str:
    return code if len(code) <= _LONGEST else code[:_LONGEST].rsplit("\n", 1)[0] + "\n..."
