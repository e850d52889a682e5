"""Telling a program's options from its operands."""

from __future__ import annotations


def split(args: list[str], valued: str = "") -> tuple[dict[str, str], list[str]]:
    """Options, with `-ab` as `-a` and `-b`, and operands. `valued` lists the options that take a value."""
    options: dict[str, str] = {}
    operands: list[str] = []
    takers, at = valued.split(), 0
    while at < len(args):
        if args[at] == "--":
            return options, operands + args[at + 1 :]
        if _is_option(args[at]):
            at += _read_option(args, at, takers, options)
        else:
            operands.append(args[at])
            at += 1
    return options, operands


def leading(args: list[str], valued: str = "") -> tuple[dict[str, str], list[str]]:
    """The options before the first operand, and all that follows as it is."""
    options: dict[str, str] = {}
    takers, at = valued.split(), 0
    while at < len(args) and _is_option(args[at]):
        if args[at] == "--":
            return options, args[at + 1 :]
        at += _read_option(args, at, takers, options)
    return options, args[at:]


def given(options: dict[str, str], names: str) -> list[str]:
    """The values of those of these options that are there. A flag's value is empty."""
    return [options[name] for name in names.split() if name in options]


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _read_option(args: list[str], at: int, takers: list[str], options: dict[str, str]) -> int:
    """Returns how many words it took."""
    word, following = args[at], "".join(args[at + 1 : at + 2])
    if word.startswith("--") or word in takers:
        name, equals, value = word.partition("=")
        takes_next = not equals and name in takers
        options[name] = following if takes_next else value
        return 1 + takes_next
    for place, letter in enumerate(word[1:], 2):
        if f"-{letter}" in takers:
            options[f"-{letter}"] = word[place:] or following
            return 1 if word[place:] else 2
        options[f"-{letter}"] = ""
    return 1
