"""From what each file shows to what the project does. Weak or mixed evidence gives None."""

import re
from collections import Counter
from collections.abc import Iterable

Value = str | int | bool
Tally = Counter[Value]

_ENOUGH = 3  # observations
_MAJORITY = 0.8
_FILE_WEIGHT = 10  # so that one long file can't outvote the rest

# One lower-case word is at home in several styles, so it chooses between none of them.
_PLAIN = "lowercase"
_FITS_PLAIN = ("snake_case", "kebab-case", "camelCase")
_CASES = {
    _PLAIN: re.compile(r"[a-z][a-z\d]*"),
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


def verdict(tallies: Iterable[Tally], enough: int = _ENOUGH) -> Value | None:
    weights: dict[Value, float] = {}
    for tally in tallies:
        for value, count in tally.items():
            weights[value] = weights.get(value, 0) + count * min(1, _FILE_WEIGHT / tally.total())
    plain = weights.pop(_PLAIN, 0)
    if not weights:
        return _PLAIN if plain >= 3 * enough else None
    best = max(weights, key=weights.__getitem__)
    total = sum(weights.values())
    if best in _FITS_PLAIN:
        strong = total + min(plain, 1) >= enough and weights[best] >= _MAJORITY * total
    else:
        strong = total >= enough and weights[best] >= _MAJORITY * (total + plain)
    return best if strong and best != "other" else None
