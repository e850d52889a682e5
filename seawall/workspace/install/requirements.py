"""What a Python project says that it needs, and which of that an environment lacks."""

import contextlib
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from seawall.data import dig, table_at
from seawall.workspace.install.job import content

_FOR_DEVELOPMENT = ("dev", "develop", "development", "test", "tests", "testing", "lint", "typing")
_CONDITIONS = {"optional", "markers", "python"}
_LISTS = re.compile(
    r"(?:(?:dev|test)[-_])?requirements(?:[-_./](?:base|common|dev|development|tests?))?\.txt"
)


@dataclass(frozen=True)
class Needs:
    runtime: list[str]
    development: list[str]
    lists: dict[str, list[str]]  # requirements files, and their lines
    extras: list[str]  # those for development
    scripts: list[str]
    is_project: bool
    is_built: bool
    is_opaque: bool  # only building it tells what it needs
    is_poetry: bool


def requirement_lists(folder: Path) -> list[str]:
    files = (*folder.glob("*requirements*.txt"), *folder.glob("requirements/*.txt"))
    return sorted(file.relative_to(folder).as_posix() for file in files)


def read_needs(folder: Path) -> Needs:
    toml: dict[str, Any] = {}
    with contextlib.suppress(ValueError):  # the project's own checks report a broken one
        toml = tomllib.loads(content(folder / "pyproject.toml").decode("utf-8-sig"))
    project, poetry = table_at(toml, "project"), table_at(toml, "tool.poetry")
    extras = table_at(project, "optional-dependencies")
    tables = (extras, table_at(toml, "dependency-groups"))
    groups = [table.get(name) for table in tables for name in _FOR_DEVELOPMENT]
    groups += [dig(toml, "tool.uv.dev-dependencies"), table_at(poetry, "dev-dependencies")]
    groups += [table_at(poetry, f"group.{name}.dependencies") for name in _FOR_DEVELOPMENT]
    legacy = (folder / "setup.py").exists() or b"[options]" in content(folder / "setup.cfg")
    return Needs(
        runtime=[*_names(project.get("dependencies")), *_names(poetry.get("dependencies"))],
        development=[line for group in groups for line in _names(group)],
        lists={
            name: list(_lines(folder / name)) for name in requirement_lists(folder) if _LISTS.fullmatch(name)
        },
        extras=[name for name in _FOR_DEVELOPMENT if name in extras],
        scripts=[*table_at(project, "scripts"), *table_at(poetry, "scripts")],
        is_project=bool(project or poetry or legacy or table_at(toml, "tool.uv.workspace")),
        is_built=legacy or "build-system" in toml,
        is_opaque=(legacy and not project) or "dependencies" in _names(project.get("dynamic")),
        is_poetry=bool(poetry) or (folder / "poetry.lock").exists(),
    )


def lacking(lines: Iterable[str], installed: Mapping[str, str], python: str) -> list[str]:
    """The requirements that these versions do not meet. Options, paths and URLs are passed over."""
    versions = {canonicalize_name(name): version for name, version in installed.items()}
    facts = {"python_full_version": python, "python_version": python.rpartition(".")[0], "extra": ""}
    missing = []
    for line in lines:
        with contextlib.suppress(InvalidRequirement, ValueError):
            wanted = Requirement(line)
            version = versions.get(canonicalize_name(wanted.name))
            applies = not wanted.marker or wanted.marker.evaluate(facts)
            if applies and not (version and wanted.specifier.contains(version, prereleases=True)):
                missing.append(line)
    return missing


def _names(group: object) -> list[str]:
    """From a list of requirements, or from Poetry's table, whose versions are left to Poetry."""
    if isinstance(group, dict):
        return [
            name
            for name, rule in group.items()
            if name != "python" and not (isinstance(rule, dict) and rule.keys() & _CONDITIONS)
        ]
    return [line for line in group if isinstance(line, str)] if isinstance(group, list) else []


def _lines(file: Path, depth: int = 3) -> Iterator[str]:
    for raw in content(file).decode("utf-8-sig", "replace").splitlines():
        line = re.split(r"(?:^|\s)#|\s--hash|\\$", raw.strip())[0].strip()
        if (included := re.match(r"(?:-r|--requirement)[ =]*(.+)", line)) and depth:
            yield from _lines(file.parent / included[1], depth - 1)
        elif line:
            yield line
