"""What the names of phase folders and plan files say."""

import re
from pathlib import Path

from seawall.errors import SeawallError

MAX_PLANS = 2_000

_NUMBER = r"\d{1,14}[a-z]?(?:\.\d{1,6}[a-z]?){0,4}"
_CODE = r"(?:[a-z][a-z0-9]{0,9}-)?"  # a project's code, as in CK-04
_PHASE = re.compile(rf"(?:phase[-_ ]?)?({_CODE}{_NUMBER}(?:-\d\d)?)(?:[-_ ](.*))?", re.I)
_LEADING = re.compile(rf"{_CODE}({_NUMBER}(?:-{_NUMBER}){{0,3}})(?![^-_ ])", re.I)
_PLAN_LAST = re.compile(r"(?:(.+)-)?PLAN\.md", re.I)
_PLAN_FIRST = re.compile(rf"(?:{_NUMBER}-)?PLAN-({_NUMBER}(?:-{_NUMBER})?)(?:-.*)?\.md", re.I)
_ABOUT_A_PLAN = re.compile(r"-(?:SUMMARY|CHECK|OUTLINE|REVIEW)\.md$", re.I)

Key = tuple[str, ...]


def phase_name(name: str) -> tuple[str, str]:
    """A folder's number and slug. The number is empty if it has none."""
    found = _PHASE.fullmatch(name)
    return (found[1], found[2] or "") if found else ("", name)


def key(name: str) -> Key:
    """The numbers that a name starts with, spelled one way: `CK-04-01b-api` gives ("4", "1b")."""
    found = _LEADING.match(name)
    return tuple(re.sub(r"(?<!\d)0+(?=\d)", "", found[1].lower()).split("-")) if found else ()


def order(name: str) -> tuple[tuple[tuple[int, ...], ...], str]:
    """Sorts 2 before 10, and 04 before 04b, 04.1 and 05."""
    numbers = (re.findall(r"\d+|[a-z]", part) for part in key(name))
    return tuple(tuple(int(n) if n.isdigit() else ord(n) - 200 for n in part) for part in numbers), name


def stem(path: Path) -> str:
    """A plan's name with its slug: `05-01-api` for 05-01-api-PLAN.md."""
    return re.sub(r"(?i)^PLAN-?|-PLAN$", "", path.stem)


def plan_id(name: str, phase: str) -> str | None:
    """The id of the plan in a file of this name, or None if it is not a plan."""
    if (found := _PLAN_FIRST.fullmatch(name)) and not _ABOUT_A_PLAN.search(name):
        return found[1] if "-" in found[1] or not phase else f"{phase}-{found[1]}"
    if not (found := _PLAN_LAST.fullmatch(name)):
        return None
    if not found[1]:
        return phase or "01"
    if not (leading := _LEADING.match(found[1])):
        return None
    # A number after the plan's own starts its slug, as in 05-01-404-page.
    extra = max(0, len(key(found[1])) - max(len(key(phase)), 1) - 1)
    return leading[0].rsplit("-", extra)[0]


def documents(folder: Path) -> list[Path]:
    """The Markdown files of a phase."""
    places = [place for place in (folder, folder / "plans") if place.is_dir()]
    found = (path for place in places for path in place.iterdir())
    return sorted((path for path in found if path.suffix.lower() == ".md" and path.is_file()), key=str)


def plan_files(folder: Path) -> dict[str, Path]:
    """A phase's plans by id, in order. Files that would share an id keep their slugs."""
    phase = phase_name(folder.name)[0]
    by_id: dict[str, list[Path]] = {}
    for path in documents(folder):
        if found := plan_id(path.name, phase):
            by_id.setdefault(found, []).append(path)
    if (count := sum(map(len, by_id.values()))) > MAX_PLANS:
        raise SeawallError(f"{folder.name} has {count:,} plans; the limit is {MAX_PLANS:,}. Split the phase.")
    files: dict[str, Path] = {}
    for found, paths in by_id.items():
        for path in paths:
            name = found if len(paths) == 1 else re.sub(r"[^\w.]+", "-", stem(path)) or found
            if name in files:
                raise SeawallError(f"{files[name]} and {path} are both plan {name}. Rename or remove one.")
            files[name] = path
    return {name: files[name] for name in sorted(files, key=order)}
