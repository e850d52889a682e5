"""Small things that are done to text in every layer."""

import hashlib
from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def one_line(text: str, width: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def fingerprint(text: str) -> str:
    """Blind to white space, which editors and formatters change by themselves."""
    return hashlib.sha256("".join(text.split()).encode()).hexdigest()[:12]
