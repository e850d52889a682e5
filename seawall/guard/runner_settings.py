"""Edits to how the tests are run. In a file with many jobs, only the part about tests counts."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from seawall.guard.diff import Change

# These do nothing but set up a test runner.
_WHOLE_FILES = re.compile(
    r"\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|nextest\.toml|\.mocharc\.\w+|\.nycrc(?:\.\w+)?"
    r"|(?:jest|vitest|playwright|cypress|karma|ava)\.(?:config|conf|workspace)\.\w+"
    r"|(?:run[-_])?tests?\.sh"
)
_NARROWING = re.compile(
    r"ignore|exclude|deselect|skip|passWithNoTests|--co\b|--collect-only|['\" ]-[km] |\|\| *true|exit 0", re.I
)


def edited_settings(change: Change) -> str:
    name = change.path.rpartition("/")[2]
    read = str.split if _WHOLE_FILES.fullmatch(name) else _READERS.get(name)
    if read is None or change.link:
        return ""
    old, new = (_part(read, data) for data in (change.old, change.new))
    # Setting tests up for the first time weakens nothing, unless it leaves some out.
    if old == new or (not old and not _NARROWING.search(" ".join(map(str, new)))):
        return ""
    if name == "package.json" and old and set(old) <= set(new) and not _adds_configuration(old, new):
        return ""
    return edit_of(change)


def edit_of(change: Change) -> str:
    return f"{change.path}: the test script or its configuration was {'edited' if change.new else 'deleted'}."


def _adds_configuration(old: list[str], new: list[str]) -> bool:
    """A further script, such as `test:e2e`, takes nothing away."""
    return any(not entry.startswith("test:") for entry in set(new) - set(old))


def _part(read: Callable[[str], list[str]], data: bytes) -> list[str]:
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    try:
        return read(text) if text.strip() else []
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return [text]  # it can't be told which part changed


def _entries(table: dict[str, Any], wanted: str) -> list[str]:
    chosen = sorted(key for key in table if re.fullmatch(wanted, key))
    return [f"{key} {json.dumps(table[key], sort_keys=True, default=str)}" for key in chosen]


def _package_json(text: str) -> list[str]:
    package = json.loads(text)
    scripts = _entries(package.get("scripts", {}), "(?:pre|post)?test(?::.*)?")
    real = [script for script in scripts if "no test specified" not in script]  # what `npm init` writes
    return real + _entries(package, "jest|mocha|ava|vitest|nyc|c8")


def _pyproject(text: str) -> list[str]:
    return _entries(tomllib.loads(text).get("tool", {}), "pytest|coverage|tox")


def _setup_cfg(text: str) -> list[str]:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return _entries({name: dict(parser[name]) for name in parser.sections()}, "tool:pytest|coverage:.*")


def _cargo(text: str) -> list[str]:
    switches = re.findall(r"(?m)^[ \t]*(autotests|doctest|test|harness) *= *false", text)
    return [f"skip {switch}" for switch in switches]


def _makefile(text: str) -> list[str]:
    return re.findall(r"(?m)^(?:test|check)[\w-]* *:.*(?:\n[ \t].*)*", text)


def _vite(text: str) -> list[str]:
    block = re.search(r"(?ms)^([ \t]*)test: *\{(?:[^\n]*\},?$|.*?(?:^\1\}|\Z))", text)
    return block[0].split() if block else []


_READERS: dict[str, Callable[[str], list[str]]] = {
    "package.json": _package_json,
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "Cargo.toml": _cargo,
    **dict.fromkeys(("Makefile", "makefile", "GNUmakefile", "justfile", "Justfile"), _makefile),
    **{f"vite.config.{ending}": _vite for ending in ("js", "ts", "mjs", "mts")},
}
