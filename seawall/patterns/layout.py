"""Indentation and line length, from the lines that the syntax tree shows to be code."""

import re
from collections import Counter
from collections.abc import Iterable

from seawall.patterns.source import Source

# Only the step into a block shows the unit. A continuation line is often aligned, or indented twice.
_BRACE = re.compile(r"\{$")
_KEYWORD = re.compile(r"(?:\{|\b(?:do|then))(?: \|.*\|)?$|^(?:def|class|module|(?:local )?function) .*[^,(]$")
_OPENS_BLOCK = {
    "python": re.compile(r"^(?:async|def|class|if|elif|else|for|while|with|try|except|finally|\)).*:$"),
    **dict.fromkeys(("ruby", "lua", "elixir", "bash"), _KEYWORD),
}
_COMMENT = ("//", "/*", "*", "#", "--")
_USUAL_LIMITS = (79, 80, 88, 90, 96, 99, 100, 110, 119, 120, 130, 140, 150, 160)
_WINDOW = 8


def read_indents(source: Source) -> None:
    opens = _OPENS_BLOCK.get(source.language, _BRACE)
    outer = None
    for number, line in enumerate(source.lines):
        code = line.strip()
        if not code or code.startswith(_COMMENT):
            continue
        margin = line[: len(line) - len(line.lstrip())]
        if outer is not None and margin.startswith(outer) and (step := margin[len(outer) :]):
            source.vote("indent", "tabs" if "\t" in step else f"{len(step)} spaces")
        outer = margin if number not in source.prose and opens.search(code[:200]) else None


def line_limit(sources: Iterable[Source]) -> int | None:
    """A limit shows as a cliff: many lines that end just short of it, and hardly any just past it."""
    lines = {line for one in sources for number, line in enumerate(one.lines) if number not in one.prose}
    # Formatters count a tab as 2 or 4 columns. The cliff is sharpest at the width that was used.
    cliffs = [_cliff(Counter(len(line.rstrip().expandtabs(tab)) for line in lines)) for tab in (2, 4)]
    return max(cliffs)[1] or None


def _cliff(widths: Counter[int]) -> tuple[int, int]:
    """How many lines end at the limit's very edge, and the limit."""

    def between(low: int, high: int) -> int:
        return sum(widths[width] for width in range(low + 1, high + 1))

    for limit in _USUAL_LIMITS:
        below, edge = between(limit - _WINDOW, limit), between(limit - 2, limit)
        drops = between(limit, limit + _WINDOW) <= below / 12 and between(limit, limit + 40) <= below / 5
        # 79 or 80? An empty column is telling only if many lines would have ended in it.
        exact = widths[limit + 1] <= below / 40 and (limit + 1 not in _USUAL_LIMITS or below >= 40)
        if below >= 16 and edge >= max(3, below / 10) and widths[limit] and drops and exact:
            return edge, limit
    return 0, 0
