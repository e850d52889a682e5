"""What a linter finds in a task's files that it did not find before."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from seawall.checks.toolrun import Runner, arguments, read_bytes
from seawall.patterns.tools import Tool

_RUFF = "ruff check --force-exclude --no-fix --no-fix-only --output-format=json"
_ESLINT = "eslint --format=json"
_BIOME = "biome lint --reporter=github --max-diagnostics=none --no-errors-on-unmatched"
# For each tool: how it lints many files, and how it lints stdin as if it were the file {0}.
# Biome reports nothing for stdin, so the text is put beside the file for a moment, as {1}.
_COMMANDS = {
    "ruff": (_RUFF, f"{_RUFF} --stdin-filename {{0}} -"),
    "eslint": (_ESLINT, f"{_ESLINT} --stdin --stdin-filename {{0}}"),
    "biome": (_BIOME, f"cat >{{1}} && {_BIOME} {{1}}"),
}
_ANNOTATION = re.compile(r"^::error title=(.*?),file=(.*),line=(\d+),.*?::(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Lint:
    file: Path
    line: int
    rule: str
    message: str


async def new_lints(runner: Runner, tool: Tool, olds: Mapping[Path, bytes]) -> list[Lint]:
    """A tool that is missing or broken finds nothing here. The checkpoint runs it on the whole project."""
    found = await _lint(runner, tool, f"{_COMMANDS[tool.name][0]} {arguments(tool, list(olds))}") or []
    fresh = []
    for file, old in olds.items():
        now = [lint for lint in found if lint.file.resolve() == file.resolve()]
        before = await _lint_text(runner, tool, file, old) if now and old else []
        if before is not None:
            fresh += _without(now, read_bytes(file), before, old)
    return fresh


def _without(now: list[Lint], text: bytes, before: list[Lint], old: bytes) -> list[Lint]:
    """Each old finding excuses one like it. Those on lines that the old text had are excused first."""
    excuses = Counter(map(_likeness, before))
    lines, old_lines = text.splitlines(), old.splitlines()
    known = {line for lint in before for line in old_lines[lint.line - 1 : lint.line]}
    fresh = []
    for lint in sorted(now, key=lambda lint: known.isdisjoint(lines[lint.line - 1 : lint.line])):
        excuses[_likeness(lint)] -= 1
        if excuses[_likeness(lint)] < 0:
            fresh.append(lint)
    return sorted(fresh, key=lambda lint: lint.line)


def _likeness(lint: Lint) -> tuple[str, str]:
    # A message may hold a line's number or length, which any edit can change.
    return lint.rule, re.sub(r"\b\d+\b", "", lint.message)


async def _lint_text(runner: Runner, tool: Tool, file: Path, text: bytes) -> list[Lint] | None:
    beside = file.with_name(f"seawall-before-{file.name}")
    command = _COMMANDS[tool.name][1].format(arguments(tool, [file]), arguments(tool, [beside]))
    try:
        return await _lint(runner, tool, command, text)
    finally:
        beside.unlink(missing_ok=True)


async def _lint(runner: Runner, tool: Tool, command: str, feed: bytes = b"") -> list[Lint] | None:
    code, output = await runner.run(tool, command, feed)
    try:
        return list(_parse(tool, output.decode(errors="replace"))) if code in (0, 1) else None
    except (ValueError, LookupError, TypeError):
        return None


def _parse(tool: Tool, output: str) -> Iterator[Lint]:
    """Errors only. A warning does not fail the project's own lint, so it must not hold up a task."""
    if tool.name == "biome":
        for rule, file, line, message in _ANNOTATION.findall(output):
            yield Lint(tool.folder / unquote(file), int(line), rule, unquote(message))
    elif tool.name == "ruff":
        for one in json.loads(output or "[]"):
            yield Lint(
                tool.folder / one["filename"], one["location"]["row"], one["code"] or "", one["message"]
            )
    else:
        for report in json.loads(output):
            for one in report["messages"]:
                if one["severity"] == 2:
                    yield Lint(
                        Path(report["filePath"]), one.get("line", 1), one["ruleId"] or "", one["message"]
                    )
