"""The codebase's conventions, as a few lines for an agent's prompt."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from seawall.patterns.examples import KINDS
from seawall.patterns.languages import language_of
from seawall.patterns.sources import find_packages, list_files, package_of
from seawall.patterns.survey import TRAITS, Patterns, survey
from seawall.patterns.votes import Value

LIMIT = 2400  # bytes; with the approach and the marks, a definition's block stays under 3 KB

_HEADING = (
    "## This codebase's conventions\n"
    "New code should look as if the same people wrote it. Where nothing is said here, or a file differs, "
    "that file and its neighbours are the guide."
)

# A small project is listed anew each time, as a run may give it its first code. A large one is slow to
# list, and one run does not change its conventions.
_LARGE = 1000
_large_projects: dict[Path, tuple[str, ...]] = {}


def guidance(root: Path, files: Sequence[str] = ()) -> str:
    """For the packages that hold `files`, or the whole project. The same files always give the same bytes."""
    listed = _large_projects.get(root) or list_files(root)
    if len(listed) > _LARGE:
        _large_projects[root] = listed
    packages = find_packages(listed) if files else set()
    # A lock file or a page at the top does not make the top a package that the plan works in.
    telling = [path for path in files if language_of(path) or package_of(f"{path}/", packages)]
    touched = Counter(package_of(f"{path.rstrip('/')}/", packages) for path in telling)
    busiest = sorted(touched, key=lambda package: (-touched[package], package))[:3]
    return _guidance(root, listed, tuple(sorted(busiest)) if packages - {""} else ())


def describe(value: Value) -> str:
    return "yes" if value is True else "no" if value is False else str(value)


@lru_cache(maxsize=32)
def _guidance(root: Path, listed: tuple[str, ...], touched: tuple[str, ...]) -> str:
    """Kept until a file is added or removed, so that one run's agents share a cached prompt."""
    sections: dict[str, Patterns] = {}
    packages = find_packages(listed) if touched else set()
    for package in touched:
        own = [path for path in listed if path.startswith(package) and package_of(path, packages) == package]
        for language, patterns in survey(root, own).items():
            sections[f"{language} in {package}" if package else language] = patterns
    return _fit(sections or survey(root, listed))


def _fit(sections: dict[str, Patterns]) -> str:
    """Rules before examples, and the language with the most files before the others, until it is full."""
    ranked = sorted(sections.items(), key=lambda item: -item[1].files_read)
    rules = [f"\n- {title}: {said}." for title, patterns in ranked if (said := _rules(patterns))]
    examples = [
        f"\n\nA {kind}, from {example.path}:\n```\n{example.code}\n```"
        for kinds in (KINDS[:2], KINDS[2:])
        for _, patterns in ranked
        for kind, example in patterns.examples.items()
        if kind in kinds
    ]
    text = _HEADING
    for part in (*rules, *examples):
        if len((text + part).encode(errors="replace")) <= LIMIT:
            text += part
    return text.encode(errors="replace").decode()


def _rules(patterns: Patterns) -> str:
    known = ((trait, value) for trait, value in patterns.traits.items() if value is not None)
    return "; ".join(f"{TRAITS[trait]}: {describe(value)}" for trait, value in known)
