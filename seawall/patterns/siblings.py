"""The existing file that a new one should most resemble."""

import re
from collections.abc import Sequence
from itertools import takewhile

from seawall.guard.kinds import is_lockfile, is_secret_path, is_test_path
from seawall.patterns.languages import is_foreign

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PLENTY = 200
_SHELLS = ("__init__", "index", "mod", "conftest")  # they seldom show what a module looks like


def closest_sibling(path: str, tracked: Sequence[str]) -> str | None:
    """A file of the same type and the same side (test or source), near by and named alike."""
    folders, stem, words = _parts(path)
    suffix = path.rpartition("/")[2].rpartition(".")[2]
    if not stem or is_lockfile(path):
        return None

    def likeness(other: str) -> tuple[int, int]:
        its_folders, its_stem, its_words = _parts(other)
        shared = len(list(takewhile(bool, map(str.__eq__, folders, its_folders))))
        distance = len(folders) + len(its_folders) - 2 * shared
        # The last word of a name is usually its kind: user.service, UserCard, page, route.
        same_kind = bool(words) and words[-1:] == its_words[-1:]
        score = 5 * same_kind + len(set(words) & set(its_words)) + shared - distance
        score += 2 * (folders[-1:] == its_folders[-1:]) - 6 * (its_stem != stem and its_stem in _SHELLS)
        return score, -distance

    alike = sorted(other for other in tracked if other.endswith(f".{suffix}") and other != path)
    for depth in range(1, len(folders) + 1):  # in a large project, there is plenty to choose from near by
        place = "/".join(folders[:depth]) + "/"
        near = [other for other in alike if other.startswith(place)]
        alike = near if len(near) >= _PLENTY else alike
    is_test, foreign = is_test_path(path), is_foreign(path)
    for other in sorted(alike, key=likeness, reverse=True):
        fits = is_test_path(other) == is_test and is_foreign(other) == foreign
        if fits and not is_lockfile(other) and not is_secret_path(other):
            return other
    return None


def _parts(path: str) -> tuple[list[str], str, list[str]]:
    *folders, name = path.split("/")
    stem = name.rpartition(".")[0]
    words = [word.lower() for word in _WORDS.findall(stem)]
    return folders, stem, [word for word in words if word not in ("test", "spec")]
