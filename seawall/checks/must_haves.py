"""A plan's `must_haves`, held against the files.

Taken literally they would fail half of all good work. So only an artifact that is plainly missing goes
back to the executor; the rest is evidence for the validator to weigh.
"""

import math
import os
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import regex

from seawall.guard.kinds import is_secret_path
from seawall.guard.secrets import redact
from seawall.plans.model import Artifact, Link, Plan
from seawall.plans.paths import overlap, scope_regex

MOST_CHARACTERS = 6000  # of evidence
MOST_FILES = 40  # for one folder or glob
MOST_BYTES = 500_000  # of one file
LONGEST_PATTERN = 500
SEARCH_SECONDS = 0.2
ALL_SECONDS = 2.0

_NOTE = re.compile(
    r"(\s+(\(|[-\u2013\u2014#] |→|->).*|::.*|:\d+(-\d+)?|#\w.*|(?<=\.\w\w):\w+|(?<=\.\w{3}):\w+)$"
)
_GONE = re.compile(r"\b(delet|remov|optional\b|if needed|must not exist|no longer exist|absent\b)", re.I)
_PLACEHOLDER = re.compile(
    r"\{[^{}]*\}|<[^<>]*>|\$\w+|\.\.\.|…|Y{4}[-_MDHS]*|(?<![A-Za-z])[XN]{2,}(?![A-Za-z])"
)
_UNSEARCHED = {".git", "node_modules", ".venv", "__pycache__"}


def missing_artifacts(plan: Plan, folder: Path) -> list[str]:
    return [
        artifact.path
        for artifact in plan.must_haves.artifacts
        if _is_owed(artifact, plan) and not _locate(artifact.path, folder)
    ]


def evidence(plan: Plan, folder: Path) -> str:
    """A line for each artifact and key link. What was not found comes first, so that a cut can't hide it."""
    reader = _Reader(folder)
    lines = [reader.artifact(artifact) for artifact in plan.must_haves.artifacts]
    lines += [reader.link(link) for link in plan.must_haves.links]
    kept: list[str] = []
    room = MOST_CHARACTERS - 40
    for line in sorted(lines, key=lambda line: "NOT " not in line):
        line = "- " + " ".join(redact(line).split())[:600]
        if (room := room - len(line) - 1) < 0:
            return "\n".join([*kept, f"- and {len(lines) - len(kept)} more"])
        kept.append(line)
    return "\n".join(kept)


def _bare(path: str) -> str:
    """The path without quotes or the author's note on it."""
    return _NOTE.sub("", path[:500].strip()).strip("`'\" ").replace("\\", "/").removeprefix("./")


def _is_owed(artifact: Artifact, plan: Plan) -> bool:
    """Whether it names a file that the executor must leave in the project, beyond doubt."""
    path = _bare(artifact.path)
    return not (
        _is_outside(path)
        or re.search(r"[\s,|]", path)  # a sentence, or several paths
        or not re.search(r"[./]|file$|^(LICEN[CS]E|NOTICE|README)$", path)  # a table, a route's name, a class
        or path.startswith((".planning/", ".git/"))  # the records are written afterwards
        or is_secret_path(path)
        or _GONE.search(artifact.path.replace(path, ""))
        or re.match(r"\W*(deleted|removed)\b", artifact.provides, re.I)
        or overlap([path], plan.deletes)
    )


def _is_outside(path: str) -> bool:
    return not path or path.startswith(("/", "~", "$", "%")) or ":" in path or ".." in path.split("/")


def _locate(entry: str, folder: Path) -> list[Path]:
    """The files and folders that an entry can mean."""
    path = _bare(entry)
    if _is_outside(path):
        return []
    if os.path.lexists(folder / path):
        return [folder / path]
    pattern = _PLACEHOLDER.sub("*", path)
    # Migrations get their number or time when they are generated.
    pattern = re.sub(r"(?<=/)\d{3,}(?=_)", "*", pattern) if "migrat" in pattern else pattern
    if not re.search(r"[*?]", pattern):
        return []
    fixed = re.split(r"[*?]", pattern)[0].rpartition("/")[0]
    covers = re.compile(scope_regex([pattern]))
    found = (file for file in _files(folder / fixed) if covers.fullmatch(file.relative_to(folder).as_posix()))
    return list(islice(found, MOST_FILES))


def _files(path: Path) -> Iterator[Path]:
    if os.path.isfile(path):
        yield path
    for here, folders, names in os.walk(path):
        folders[:] = sorted(set(folders) - _UNSEARCHED)
        yield from (Path(here, name) for name in sorted(names))


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.deadline = time.monotonic() + ALL_SECONDS

    def artifact(self, artifact: Artifact) -> str:
        texts, trouble = self._read(artifact.path)
        if trouble:
            return f"{artifact.path}: {trouble}"
        count = sum(len(text.splitlines()) for text in texts.values())
        facts = [f"{count} lines" + (f" in {len(texts)} files" if len(texts) > 1 else "")]
        if count < artifact.min_lines:
            facts[0] += f", NOT the {artifact.min_lines} expected"
        if artifact.contains:
            facts.append(self._search(artifact.contains, texts))
        words = {word for text in texts.values() for word in re.findall(r"[\w$]+", text)}
        # An export is often written with its signature, or as `Name (type)`.
        absent = [name for name in artifact.exports if words.isdisjoint(re.findall(r"[\w$]+", name)[:1])]
        if artifact.exports:
            facts.append(f"does NOT mention {', '.join(absent)}" if absent else "mentions every export")
        return f"{artifact.path}: {'; '.join(facts)}"

    def link(self, link: Link) -> str:
        texts, trouble = self._read(link.source)
        pattern = link.pattern or Path(_bare(link.target)).stem
        found = trouble or self._search(pattern, texts)
        if link.pattern and "NOT " in found:
            reverse = self._search(pattern, self._read(link.target)[0])
            found += "" if "NOT " in reverse else f"; in the target, {reverse}"
        return f"{link.source} -> {link.target}: {found}"

    def _read(self, entry: str) -> tuple[dict[str, str], str]:
        """The texts by path, or why there are none."""
        if _is_outside(_bare(entry)):
            return {}, "not a path in the project, so not read"
        if time.monotonic() > self.deadline:
            return {}, "NOT checked, as the time for searches ran out"
        if not (places := _locate(entry, self.folder)):
            return {}, "NOT found as a file or folder"
        texts = {}
        for file in islice((file for place in places for file in _files(place)), MOST_FILES):
            name, real = file.relative_to(self.folder).as_posix(), Path(os.path.realpath(file))
            if self._may_read(real) and not is_secret_path(name):
                with real.open("rb") as stream:
                    texts[name] = stream.read(MOST_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return texts, "" if texts else "exists; not read (empty, secret, or a link out of the project)"

    def _may_read(self, real: Path) -> bool:
        if not real.is_relative_to(self.folder) or not os.path.isfile(real) or not os.access(real, os.R_OK):
            return False
        inside = real.relative_to(self.folder)
        return ".git" not in inside.parts and not is_secret_path(inside.as_posix())

    def _search(self, pattern: str, texts: dict[str, str]) -> str:
        shown = f"`{pattern[:100]}`"
        for name, text in texts.items():
            try:
                at = self._find(pattern, text)
            except TimeoutError:
                return f"{shown} was NOT searched for: the pattern takes too long"
            if at >= 0:
                line = text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0]
                number = text.count("\n", 0, at) + 1
                where = f"{name}:{number}" if len(texts) > 1 else f"line {number}"
                return f"{shown} at {where}: {redact(line).strip()[:100]}"
        return f"{shown} NOT found"

    def _find(self, pattern: str, text: str) -> int:
        """Where the pattern is, as plain text or else as a regular expression; -1 if nowhere."""
        if (at := text.find(pattern)) >= 0:
            return at
        # Compiling has no time limit, and unrolls counted repeats.
        repeats = (int(count) + 1 for count in re.findall(r"\{(\d+)", pattern))
        if len(pattern) > LONGEST_PATTERN or math.prod(repeats) > 10_000 or time.monotonic() > self.deadline:
            raise TimeoutError
        try:
            match = regex.search(pattern, text, regex.M, timeout=SEARCH_SECONDS)
        except (regex.error, RecursionError, ValueError, KeyError, MemoryError):
            return -1
        return match.start() if match else -1
