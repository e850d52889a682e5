"""From what each file shows to what the project does. Weak or mixed evidence gives None."""

import re
from collections import Counter
from collections.abc import Iterable

Value = str | int | bool
Tally = Counter[Value]

_MAJORITY = 0.8
_FILE_WEIGHT = 10  # so that one long file can't outvote the rest

# One lower-case word is at home in several styles, so it chooses between none of them.
PLAIN = "lowercase"
_FITS_PLAIN = ("snake_case", "kebab-case", "camelCase")
_CASES = {
    PLAIN: re.compile(r"[a-z][a-z\d]*"),
    "snake_case": re.compile(r"[a-z][a-z\d_]*"),
    "kebab-case": re.compile(r"[a-z][a-z\d-]*"),
    "UPPER_SNAKE_CASE": re.compile(r"[A-Z][A-Z\d_]*"),
    "camelCase": re.compile(r"[a-z][a-zA-Z\d]*"),
    "PascalCase": re.compile(r"[A-Z][a-zA-Z\d]*"),
}


def case_of(name: str) -> str | None:
    """None for a name that the language dictates, or that is too short to tell."""
    word = name.strip("_$#?!=")
    if len(word) < 2 or not word.isascii() or (name.startswith("__") and name.endswith("__")):
        return None
    return next((case for case, shape in _CASES.items() if shape.fullmatch(word)), "other")


def verdict(tallies: Iterable[Tally], enough: int) -> Value | None:
    """The value of a clear majority, given one tally a file and at least `enough` observations in all."""
    weights: dict[Value, float] = {}
    for tally in tallies:
        for value, count in tally.items():
            weights[value] = weights.get(value, 0) + count * min(1, _FILE_WEIGHT / tally.total())
    plain = weights.pop(PLAIN, 0)
    if not weights:
        return PLAIN if plain >= 4 * enough else None
    best = max(weights, key=weights.__getitem__)
    total = sum(weights.values())
    against = 0 if best in _FITS_PLAIN else plain
    strong = total >= enough and weights[best] >= _MAJORITY * (total + against)
    return best if strong and best != "other" else None
