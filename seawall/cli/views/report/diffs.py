"""Each job's changes, read from git in one go, redacted, and cut to a size that a browser can show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from seawall.engine.snapshot import Snapshot
from seawall.engine.state import Job
from seawall.guard.kinds import is_secret_path
from seawall.guard.secrets import redact
from seawall.workspace.git import Git

_PAGE_CHARACTERS = 3_000_000  # shared among the jobs
_FILE_CHARACTERS = 60_000
_MOST_FILES = 200  # of one job
_KINDS = {"+": "added", "-": "removed", "@": "hunk"}
_PATH = re.compile(r'(?m)^(?:rename to "?|\+\+\+ "?b/)(.*?)"?\t?$|^diff --git "?a/(.*?)"? "?b/\2"?$')


@dataclass(frozen=True)
class File:
    path: str
    added: int
    removed: int
    note: str  # what happened to it, or why not all of it is here
    blocks: list[tuple[str, str]]  # runs of lines of one kind


@dataclass(frozen=True)
class Diff:
    commits: tuple[str, str]  # before, after
    landed: bool
    files: list[File] | None  # None if git no longer has the commits
    more: int = 0  # files that are left out


def read_diffs(git: Git, seen: Snapshot) -> dict[str, list[Diff]]:
    ranges = {job.id: list(_ranges(seen, job)) for job in seen.jobs.values()}
    patches = _patches(git, [pair for found in ranges.values() for pair, _ in found])
    room = _PAGE_CHARACTERS // max(len(patches), 1)
    return {
        id: [_diff(pair, landed, patches.get(pair), room) for pair, landed in found]
        for id, found in ranges.items()
    }


def _ranges(seen: Snapshot, job: Job) -> Iterator[tuple[tuple[str, str], bool]]:
    for landing in seen.run.landings_of(job.id):
        yield (landing["before"], landing["after"]), True
    if job.is_plan and job.state != "landed" and job.work.head != job.work.base:
        yield (job.work.base, job.work.head), False


def _patches(git: Git, pairs: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    names = "".join(f"{commit}\n" for pair in pairs for commit in pair)
    present = set(git("cat-file", "--batch-check=%(objectname)", feed=names.encode()).splitlines())
    pairs = [pair for pair in dict.fromkeys(pairs) if present.issuperset(pair)]
    feed = "".join(f"{after} {before}\n" for before, after in pairs).encode()
    options = ("diff-tree", "--stdin", "--always", "-r", "-p", "-M")
    output = git.run("-c", "core.bigFileThreshold=2m", *options, feed=feed).stdout.decode(errors="replace")
    # Each patch comes after its commit's name. No line of a patch can look like one, as all have a prefix.
    return dict(zip(pairs, re.split(r"\n[0-9a-f]{40,64}(?=\n)", f"\n{output}")[1:], strict=False))


def _diff(pair: tuple[str, str], landed: bool, patch: str | None, room: int) -> Diff:
    if patch is None:
        return Diff(pair, landed, None)
    parts = [f"diff --git {part}" for part in patch.split("\ndiff --git ")[1:]]
    listed, files = parts[:_MOST_FILES], []
    # The shortest first, so that a lockfile takes only the room that the others leave.
    for index, part in enumerate(sorted(listed, key=len)):
        share = min(room // (len(listed) - index), _FILE_CHARACTERS)
        files.append(_file(part, share))
        room -= min(len(part), share)
    return Diff(pair, landed, sorted(files, key=lambda file: file.path), len(parts) - len(listed))


def _file(part: str, room: int) -> File:
    header, marker, hunks = part.partition("\n@@")
    body = f"{marker}{hunks}"
    path = re.sub(r'\\(["\\])', r"\1", "".join(_PATH.findall(header)[-1]))
    notes = [word for word in ("new", "deleted") if f"\n{word} file" in header]
    notes += [f"renamed from {old}" for old in re.findall(r"\nrename from (.*)", header)]
    notes += ["binary, or over 2 MB"] * ("\nBinary files" in header)
    if is_secret_path(path):
        notes, shown = [*notes, "not shown, as such files hold secrets"], []
    else:
        # Cut at the end of a line, so that no key is cut into something that is not recognised.
        kept = body if len(body) <= room else body[:room].rpartition("\n")[0]
        notes += ["cut short"] * (kept != body)
        shown = _redacted(kept.strip("\n").split("\n")) if kept else []
    runs = groupby(shown, lambda line: _KINDS.get(line[:1], "same"))
    blocks = [(kind, "\n".join(lines)) for kind, lines in runs]
    return File(path, body.count("\n+"), body.count("\n-"), ", ".join(notes), blocks)


def _redacted(lines: list[str]) -> list[str]:
    """A key of several lines is recognised only without the marks that a diff puts before them."""
    text = "\n".join(line[1:] for line in lines)
    if (clean := redact(text)) == text:
        return lines
    rests = clean.split("\n")
    if len(rests) != len(lines):
        return ["@@ Not shown, as it holds a key @@"]
    return [line[:1] + rest for line, rest in zip(lines, rests, strict=True)]
