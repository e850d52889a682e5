"""Formatting a task's files, without rewriting what the task did not touch."""

import shlex
from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path

from seawall.checks.toolrun import Runner, arguments, read_bytes
from seawall.patterns.tools import Tool

# For each tool: how it formats many files in place, and how it formats stdin as if it were the file {}.
# Given a path, rustfmt would follow `mod` into other files.
_COMMANDS = {
    "ruff": ("ruff format --force-exclude", "ruff format --force-exclude --stdin-filename {} -"),
    "black": ("black --quiet --workers=1", "black --quiet --stdin-filename {} -"),
    "prettier": ("prettier --write --ignore-unknown", "prettier --stdin-filepath {}"),
    "biome": ("biome format --write --no-errors-on-unmatched", "biome format --stdin-file-path {}"),
    "gofmt": ("gofmt -w", "gofmt"),
    "rustfmt": (None, "rustfmt"),
}
_MOST_LINES = 4000  # to compare; it can take the square of this


async def format_files(runner: Runner, tool: Tool, olds: Mapping[Path, bytes]) -> None:
    """`olds` holds each file's text before the task. A missing or failing tool changes nothing."""
    written = {file: read_bytes(file) for file in olds}
    in_place, code = _COMMANDS[tool.name][0], 0
    if in_place:
        code, _ = await runner.run(
            tool, f"{in_place} {shlex.join(tool.options)} {arguments(tool, list(olds))}"
        )
    for file, old in olds.items():
        present, new = read_bytes(file), written[file]
        formatted = (present if in_place else await _formatted(runner, tool, file, new)) or new
        # A tool that was stopped may have written half a file.
        wanted = new if code >= 124 else await _least_change(runner, tool, file, old, new, formatted)
        if wanted != present:
            await runner.write(tool, file, wanted)


async def _least_change(
    runner: Runner, tool: Tool, file: Path, old: bytes, new: bytes, formatted: bytes
) -> bytes:
    if formatted == new or not old.strip():
        return formatted
    partly = _within_changes(old, new, formatted)
    if partly == formatted or (await _formatted(runner, tool, file, old)).splitlines() == old.splitlines():
        return formatted
    # Half of a formatter's work can change what code means. It has not if the other half gives the same.
    if partly != new and await _formatted(runner, tool, file, partly) == formatted:
        return partly
    return new


def _within_changes(old: bytes, new: bytes, formatted: bytes) -> bytes:
    """The new text, with only those of the formatter's edits that fall on lines that the task wrote."""
    if b"\r\n" in new and b"\r\n" not in formatted:
        formatted = formatted.replace(b"\n", b"\r\n")
    lines, tidy = new.splitlines(keepends=True), formatted.splitlines(keepends=True)
    if len(lines) > _MOST_LINES:
        return new
    untouched = _untouched(old.splitlines(), new.splitlines())
    result = []
    for _, start, end, tidy_start, tidy_end in SequenceMatcher(None, lines, tidy).get_opcodes():
        # An insertion has no lines of its own, so it goes by the line that follows it.
        is_ours = untouched.isdisjoint(range(start, max(end, start + 1)))
        result += tidy[tidy_start:tidy_end] if is_ours else lines[start:end]
    return b"".join(result)


def _untouched(old: list[bytes], new: list[bytes]) -> set[int]:
    # The matcher passes over lines that are very common, so the shared ending is counted apart.
    ending = len(list(takewhile(bool, map(bytes.__eq__, reversed(old), reversed(new)))))
    blocks = SequenceMatcher(None, old[: len(old) - ending], new[: len(new) - ending]).get_matching_blocks()
    spans = [range(start, start + size) for _, start, size in blocks]
    return set(range(len(new) - ending, len(new))).union(*spans)


async def _formatted(runner: Runner, tool: Tool, file: Path, text: bytes) -> bytes:
    command = _COMMANDS[tool.name][1].format(arguments(tool, [file]))
    code, output = await runner.run(tool, f"{command} {shlex.join(tool.options)}", text)
    return b"" if code else output
