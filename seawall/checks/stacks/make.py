"""Makefiles, by their conventional targets."""

import re
from collections.abc import Iterator
from pathlib import Path

from seawall.checks.stacks.common import Step, text_of

_TARGETS = {
    "build": ("build", "all"),
    "lint": ("lint",),
    "types": ("typecheck", "type-check", "types", "mypy"),
    "test": ("test", "tests", "check"),
}
_RULE = re.compile(r"^([\w./ -]+)::?(?![:=])(.*(?:\n(?:[\t#].*|$))*)", re.M)
# These need what a sandbox withholds, never end, or reach beyond the project.
_UNFIT = re.compile(r"\b(docker|podman|sudo|kubectl|terraform|ssh|deploy|publish|ptw)\b|--watch\b", re.I)


def find(folder: Path) -> Iterator[Step]:
    rules = {
        target: rule[2]
        for rule in _RULE.finditer(text_of(folder, "GNUmakefile", "makefile", "Makefile"))
        for target in rule[1].split()
    }
    for check, targets in _TARGETS.items():
        target = next((target for target in targets if target in rules), "")
        if target and not _UNFIT.search(_recipes(target, rules)):
            yield Step(check, f"make {target}", guessed=check in ("lint", "types"))


def _recipes(target: str, rules: dict[str, str]) -> str:
    """What making the target runs, prerequisites included, without comments."""
    waiting, found = [target], {}
    while waiting:
        if (name := waiting.pop()) in rules and name not in found:
            found[name] = re.sub("#.*", "", rules[name])
            waiting += found[name].partition("\n")[0].split()
    return "\n".join(found.values())
