"""Cutting a command's output down to what a model needs to fix it: the first error, and the summary."""

import re
from itertools import groupby

LONGEST_LINE = 400

_NOISE = re.compile(
    r"""
    [\#\s]*at\ .*(node:|node_modules/|/rustc/|<anonymous>\)$) # stack frames that are not the project's
    | \s*(\S+\ ){1,3}\(node:\S+\)$
    | \s*(✓|✔|√|PASS\ |ok\ \d+\ |---\ PASS|===\ (RUN|PAUSE|CONT|NAME)|\#\ Subtest:)
    | .*(\ PASSED\ +\[\ *\d+%\]|\ \.\.\.\ ok|\.{5}Passed)$
    | (\S+\ )?[.s]+\ +\[\ *\d+%\]$
    | \s*(Compiling|Downloading|Downloaded|Checking)\ \S+\ v\d | go:\ downloading
    | npm\ (notice|warn|WARN) | make(\[\d+\])?:\ (Entering|Leaving)
    | (platform\ \w+\ --|rootdir:|cachedir:|plugins:|configfile:|=+\ test\ session\ starts)
    | \s*(duration_ms:|---$|\.\.\.$)
    """,
    re.VERBOSE,
)
_ERROR = re.compile(
    r"^(Traceback|E {2,}|=+ (FAILURES|ERRORS)|\s*(not ok|●|✖|--- FAIL|\d+ failing)|\S+:\d+:\d+: (?!warning))"
    r"|\b(FAIL|FAILED|ERROR|panic|panicked)\b|Error\b|\berror(:|\[| TS|  )"
)
_RULE = re.compile(r"([-=_⎯─.~^ ])\1{19,}")


def trim(output: str, limit: int = 4000) -> str:
    lines = _without_noise(output)
    if len(whole := "\n".join(lines)) <= limit:
        return whole
    room = max(limit - 2 * len(_gap(len(lines))) - 2, 0)
    first = next((number for number, line in enumerate(lines) if _ERROR.search(line)), 0)
    start = first - _fitting(lines[max(first - 3, 0) : first][::-1], room // 8)
    # The summary gets a third, and whatever the first error leaves.
    tail = len(lines) - _fitting(lines[::-1], room // 3)
    end = start + _fitting(lines[start:tail], room - _size(lines[tail:]))
    if end >= tail:
        start = end = 0
    tail = len(lines) - _fitting(lines[end:][::-1], room - _size(lines[start:end]))
    if start == end and tail == len(lines):
        return lines[first][:limit]
    kept = [_gap(start), *lines[start:end], _gap(tail - end), *lines[tail:]]
    return "\n".join(kept).strip("\n")[:limit]


def _without_noise(output: str) -> list[str]:
    # A progress bar redraws its line after a carriage return: the last drawing is the one that counts.
    drawn = (line.rstrip().rpartition("\r")[2] for line in output.strip("\r\n").split("\n"))
    short = (_RULE.sub(r"\1" * 20, line) if line.endswith(tuple("-=_⎯─")) else line for line in drawn)
    cut = (line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "…" for line in short)
    lines = []
    for line, same in groupby(line for line in cut if not _NOISE.match(line)):
        times = sum(1 for _ in same)
        lines += [f"{line} [{times} times]"] if times > 2 and line else [line] * (times if line else 1)
    return lines


def _fitting(lines: list[str], room: int) -> int:
    """How many of the first lines fit."""
    for count, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            return count
    return len(lines)


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _gap(count: int) -> str:
    return f"[… {count} lines left out]" if count > 0 else ""
