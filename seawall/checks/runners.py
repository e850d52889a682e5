"""Reading what test runners print: how many tests ran, which failed, and whether that is all of them.

A name is `file::test`, or the file alone when it could not be loaded. Every reader sees all of the output,
so it does not matter what started the runner, or how many runners there were.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_NO_TESTS = re.compile(r"^(Error: )?No tests? (files )?found", re.M)


class Report(NamedTuple):
    runners: tuple[str, ...]
    tests: int | None
    failing: list[str]
    whole: bool  # the runner reached its end, and every failure that it counted is named


def read_tests(output: str) -> Report:
    text = bounded_lines(output)
    readers = (_pytest, _unittest, _node, _jest, _vitest, _mocha, _go, _cargo)
    reports = [report for read in readers if (report := read(text))]
    if not reports:
        nothing = bool(_NO_TESTS.search(text))
        return Report((), 0 if nothing else None, [], whole=nothing)
    return Report(
        tuple(name for report in reports for name in report.runners),
        total([report.tests for report in reports]),
        numbered(name for report in reports for name in report.failing),
        all(report.whole for report in reports),
    )


def total(counts: list[int | None]) -> int | None:
    """At least this many. It is zero only if every count is known."""
    return sum(count or 0 for count in counts) or (None if None in counts else 0)


def bounded_lines(output: str) -> str:
    """With short lines, no pattern here can take more than linear time."""
    return "\n".join(line[:500].rstrip() for line in output.splitlines())


def numbered(names: Iterable[str]) -> list[str]:
    """Sorted, with repeats told apart: a second failure of the same name is a new one."""
    counts = sorted(Counter(names).items())
    return [name if nth == 1 else f"{name} #{nth}" for name, count in counts for nth in range(1, count + 1)]


def _all(pattern: str, text: str) -> list[str]:
    return re.findall(pattern, text, re.M)


def _count(words: str, summaries: list[str]) -> int:
    return sum(int(count) for count in _all(rf"\b(\d{{1,9}}) (?:{words})\b", "\n".join(summaries)))


def _pytest(text: str) -> Report | None:
    summaries = _all(r"^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in [\d.]+ ?s", text)
    kinds = "passed|failed|skipped|deselected|errors?|warnings?|xfailed|xpassed|no tests ran"
    summaries = [summary for summary in summaries if re.search(rf"\b({kinds})\b", summary)]
    listed = text.partition(" short test summary info ")[2]
    marks = "".join(_all(r"^([.sxXFE]+) +\[ *\d+%\]$", text))
    if not (summaries or listed or marks):
        return None
    entries = re.findall(
        r"^(?:FAILED|ERROR|SUBFAIL(?:ED)?(.*?)) (\S+\.\w+(?:::.*)?(?: - .*)?)$", listed, re.M
    )
    failing = [_pytest_name(entry) + sub for sub, entry in entries]
    # Under -qq there are no counts, only marks; but the list is printed at the very end.
    stopped = not (summaries or listed) or _all(r"^!{3,} |^INTERNALERROR", text)
    whole = len(failing) >= _count("failed|errors?", summaries) and not stopped
    failing += ["coverage"] * len(_all(r"^FAIL Required test coverage", text))
    broken = sum("::" in name for name in _all(r"^ERROR (\S+)", listed))
    counted = _count("passed|failed|xfailed|xpassed", summaries) + broken
    return Report(("pytest",), counted if summaries else len(marks.replace("s", "")), failing, whole)


def _pytest_name(entry: str) -> str:
    # A parameter may itself hold " - ", which otherwise starts the message.
    match = re.match(r"[^\[ ]+\[.*?\](?= - |$)", entry)
    return match[0] if match else entry.partition(" - ")[0]


def _unittest(text: str) -> Report | None:
    ran = _all(r"^Ran (\d{1,9}) tests? in [\d.]+s$", text)
    if not ran:
        return None
    verdicts = "\n".join(_all(r"^(?:OK|FAILED|NO TESTS RAN) \((.*)\)$", text))
    entries = re.findall(r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)(.*)", text, re.M)
    failing = [_unittest_name(name, place) + sub for name, place, sub in entries]
    skipped = sum(map(int, _all(r"skipped=(\d{1,9})", verdicts)))
    failed = sum(map(int, _all(r"(?:(?<!expected )failures|errors|successes)=(\d{1,9})", verdicts)))
    unloaded = sum("_FailedTest" in place for _, place, _ in entries)
    tests = max(sum(map(int, ran)) - skipped - unloaded, 0)
    return Report(("unittest", "manage.py test"), tests, failing, len(failing) >= failed)


def _unittest_name(name: str, place: str) -> str:
    if "_FailedTest" in place:
        return name
    if name == "setUpModule":
        return place
    module, _, case = place.removesuffix(f".{name}").rpartition(".")
    return f"{module}::{case}.{name}"


def _node(text: str) -> Report | None:
    totals = re.findall(r"^[#\u2139] (pass|fail|cancelled) +(\d{1,9})$", text, re.M)
    if not totals:
        return None
    listed = text.partition("✖ failing tests:")[2]
    entries = re.findall(r"^(?:test at (.*):\d+:\d+\n)?✖ (.*) \([\d.]+ms\)$", listed, re.M)
    failing = [*_tap_failures(text), *(_in_file(file, name) for file, name in entries)]
    # Its count includes a test that failed only through its subtests, which is not among the names.
    seen = max(len(failing), len(_all(r"^ *(?:not ok \d+|✖ .*ms\)$)", text.removesuffix(listed))))
    failed = sum(int(count) for kind, count in totals if kind != "pass")
    unloaded = sum("::" not in name and name.endswith(("js", "ts")) for name in failing)
    tests = max(sum(int(count) for _, count in totals) - unloaded, 0)
    return Report(("node", "tsx"), tests, failing, seen >= failed)


def _tap_failures(text: str) -> Iterator[str]:
    parents: list[str] = []
    for indent, started, name, details in re.findall(
        r"^( *)(?:# Subtest: (.*)|not ok \d+ (?:- )?(.*)((?:\n\1  .*)*))", text, re.M
    ):
        depth = len(indent) // 4
        if started:
            parents[depth:] = [started]
        elif "'subtestsFailed'" not in details and not re.search(r" # (TODO|SKIP)\b", name):
            file = re.search(r"location: '(.*):\d+:\d+'", details)
            yield _in_file(file[1] if file else "", " > ".join([*parents[:depth], name]))


def _in_file(file: str, name: str) -> str:
    return name if not file or name == file else f"{file}::{name}"


def _jest(text: str) -> Report | None:
    summaries = _all(r"^Tests: +(.*\d+ total)$", text)
    if not summaries:
        return None
    found, file = [], ""
    # With many files, jest prints every failure a second time.
    listed = re.sub(r"(?s)\nSummary of all failing tests\n.*?(\nTest Suites: |\Z)", "\n", text)
    for verdict, header, name in re.findall(r"^ ?(FAIL|PASS) +(.*)|^  ● (.*)", listed, re.M):
        if verdict:
            file = re.sub(r" \([\d.]+ m?s.*\)$", "", header).removeprefix("./") if verdict == "FAIL" else ""
        elif file and name != "Console":
            found.append(file if name == "Test suite failed to run" else f"{file}::{name}")
    suites = _all(r"^Test Suites: +(.*)", text)
    left_out = sum(int(found) - int(ran) for ran, found in re.findall(r"(\d{1,9}) of (\d{1,9})", str(suites)))
    whole = len(found) >= _count("failed", summaries) and left_out <= _count("skipped", suites)
    found += ["coverage"] * len(_all(r"^Jest: .* threshold .* not met", text))
    return Report(("jest", "react-scripts"), _count("passed|failed", summaries), found, whole)


def _vitest(text: str) -> Report | None:
    summaries = _all(r"^ +Tests  (no tests|\d+ .*\(\d+\))$", text)
    if not summaries:
        return None
    names = _all(r"^ FAIL  (.*?)(?: \[ .* \])?$", text)
    failing = [name.replace(" > ", "::", 1) for name in names]
    whole = len(failing) >= _count("failed", summaries)
    failing += ["an unhandled error"] * _count("errors?", _all(r"^ +Errors  (.*)", text))
    return Report(("vitest",), _count("passed|failed", summaries), failing, whole)


def _mocha(text: str) -> Report | None:
    summaries = _all(r"^  (\d+ passing \(\w+\)|\d+ failing)$", text)
    if not _all(r"^  \d+ passing \(\w+\)$", text):
        return None
    listed = re.split(r"(?m)^  \d+ failing$", text, maxsplit=1)[1:]
    titles = _all(r"^  \d+\) ((?:.*[^:\n]\n {7}){0,12}.*):$", "".join(listed))
    failing = [" > ".join(part.strip() for part in title.split("\n")) for title in titles]
    whole = len(failing) >= _count("failing", summaries)
    return Report(("mocha",), _count("passing|failing", summaries), failing, whole)


def _go(text: str) -> Report | None:
    failing, waiting, packages, silent = [], [], 0, False
    pattern = r"^ *--- FAIL: (\S+)|^(ok|FAIL|\?) *\t(\S+)[\t ](.*)"
    for test, verdict, package, rest in re.findall(pattern, text, re.M):
        if test:
            waiting.append(test)
            continue
        packages += 1
        silent |= verdict == "ok" and "[no tests to run]" not in rest
        if verdict == "FAIL":
            parents = {
                name.rsplit("/", depth)[0] for name in waiting for depth in range(1, name.count("/") + 1)
            }
            failing += [f"{package}::{name}" for name in waiting if name not in parents] or [package]
        waiting = []
    if not packages:
        return None
    # Without -v, a package that passes does not say how many tests it has.
    tests = None if silent and "=== RUN" not in text else len(_all(r"^--- (?:PASS|FAIL): ", text))
    died = _all(r"^(?:panic: |fatal error: |exit status |signal: )", text)
    return Report(("go test",), tests, failing, not died and not waiting)


def _cargo(text: str) -> Report | None:
    summaries = _all(r"^test result: (?:ok|FAILED)\. (.*)", text)
    if not summaries:
        return None
    failing, waiting = [], []
    pattern = r"^failures:((?:\n    .*)+)|^error: (?:doc)?test failed, to rerun pass `(.*)`"
    for names, target in re.findall(pattern, text, re.M):
        if names:
            waiting = [re.sub(r" \(line \d+\)", "", name.strip()) for name in names.strip().split("\n")]
        else:
            failing += [f"{target.replace('--', '')}::{name}" for name in waiting]
            waiting = []
    # Only --no-fail-fast goes on to the other targets, and it ends with this line.
    went_on = not failing or bool(_all(r"^error: \d+ targets? failed", text))
    whole = went_on and len(failing) >= _count("failed", summaries) and "didn't exit successfully" not in text
    return Report(("cargo test",), _count("passed|failed", summaries), failing, whole)
