"""Where the project was on its authors' machines, judged from the absolute paths in its plans.

A folder is a root if what follows it, in some path, is a file or folder of this project. Failing that,
it is where the verify commands `cd` to.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from seawall.plans.entries import is_outside
from seawall.plans.model import Plan
from seawall.plans.paths import ancestors

MAX_ROOTS = 20

_START = r"(?:/|~/|\$\{?HOME\}?/|[A-Za-z]:[/\\])"
_QUOTED = rf""""({_START}[^"\n]{{1,400}}+)"|'({_START}[^'\n]{{1,400}}+)'"""
_PATH = rf"""(?:{_QUOTED}|({_START}(?:\\ |[^\s"'`;&|<>,)]){{1,400}}+))"""
_ENTERED = re.compile(rf"(?:\b(?:cd|pushd)|\s-C|--(?:prefix|cwd|dir|directory|project))[ =]{{1,9}}{_PATH}")
_ANYWHERE = re.compile(rf"(?<![^\s`(=@>\"']){_PATH}")
_PLANNING = re.compile(rf"^[ \t]*+@({_START}.{{1,300}}?)[/\\]\.planning\b", re.M)
_HOME = re.compile(r"~|/root|(?:[A-Za-z]:|(?:/mnt)?/[a-z])?/(?:Users|home)/[^/]+|[A-Za-z]:|(?:/mnt)?/[a-z]")
_PERSONAL = re.compile(rf"(?:{_HOME.pattern}|/workspaces?|/Volumes|/media|/mnt)(?:/|$)")
_SYSTEM = re.compile(
    r"(?:/private)?/(?:tmp|var(?!/www)|etc|usr(?!/src)|dev|proc|sys|bin|lib)(?:/|$)"
    r"|[A-Za-z]:/(?:Windows|Program Files)|(?:~|/root|.*/(?:Users|home)/[^/]+)/(?:\.|Library/|AppData/)"
)
_CONTAINER = re.compile(
    r"(?i).*/(?:code|projects?|src|dev|repos?|work|workspaces?|git|github|documents|desktop)"
)
_SOURCE_FOLDER = re.compile(r"/(?:src|tests?|lib|app|apps|packages|docs|scripts)/")


def author_roots(plans: Iterable[Plan], root: Path) -> tuple[str, ...]:
    relative: set[str] = set()
    declared: set[str] = set()
    entered: set[str] = set()
    seen: set[str] = set()
    sure: set[str] = set()
    for plan in plans:
        for path in (*plan.files, *(path for task in plan.tasks for path in task.read_first)):
            if not is_outside(path):
                relative.update((path.rstrip("/"), *ancestors(path)))
        declared.update(path for path in plan.files if is_outside(path) and not path.startswith(".."))
        for verify in (plan.verification, *(task.verify for task in plan.tasks)):
            for text in (*verify.commands, verify.prose):
                entered.update(_paths(_ENTERED, text))
        seen.update(_paths(_ANYWHERE, plan.body))
        sure.update(_plain(path) for path in _PLANNING.findall(plan.body))

    project = _Project(root, relative)
    likely: set[str] = set()
    for path in declared | entered | {one for one in seen if _PERSONAL.match(one) or "/.planning/" in one}:
        if found := project.split(path, trusted=path in declared or path in entered):
            (sure if "/" in found[1] else likely).add(found[0])
    sure = {one for one in sure if _may_be_root(one)}
    # `cd ~/x/shop` may name the project, not its package shop/: a root found deeper settles it.
    sure |= likely - {above for one in sure for above in ancestors(one)}
    guesses = entered | {guess for path in declared for guess in _guess(path, root.name)}
    names = {one.rpartition("/")[2] for one in sure} | {root.name}
    guesses = {one for one in guesses if not sure or one.rpartition("/")[2] in names}
    guesses = {one for one in guesses if _may_be_root(one) and not _SYSTEM.match(one)}
    known = sure | guesses
    return tuple(sorted(sure | {one for one in guesses if known.isdisjoint(ancestors(one))}))[:MAX_ROOTS]


class _Project:
    def __init__(self, root: Path, declared: set[str]) -> None:
        self.root, self.declared = root, declared
        self.on_disk = set(os.listdir(root))

    def has(self, path: str) -> bool:
        first = path.partition("/")[0]
        if first == ".planning" or path in self.declared:
            return True
        return first in self.on_disk and os.path.lexists(self.root / path)

    def split(self, path: str, trusted: bool) -> tuple[str, str] | None:
        """An absolute path as a root and a path of this project, if it can be read so."""
        if f"{path}/".startswith(f"{self.root}/"):
            return str(self.root), "./"
        for above in ancestors(path):
            rest = path[len(above) + 1 :]
            if not _may_be_root(above) or (_SYSTEM.match(above) and not (trusted and "/" in rest)):
                continue
            if "/" in rest:
                if self.has(rest) or (self.has(rest.rpartition("/")[0]) and not _is_project(above, rest)):
                    return above, rest
            elif trusted and self.has(rest) and rest != self.root.name and not _is_project(above, rest):
                return above, rest
        return None


def _is_project(above: str, rest: str) -> bool:
    """In ~/code/shop, `shop` is the project, even if the project has a folder of that name."""
    return _CONTAINER.fullmatch(above) is not None and "." not in rest.partition("/")[0]


def _may_be_root(path: str) -> bool:
    odd = re.search(r"[$*{<\0]|/\.\.(?:/|$)", path)
    return not odd and path not in ("", "/Users", "/home", "/mnt", "/tmp") and not _HOME.fullmatch(path)


def _guess(path: str, name: str) -> Iterator[str]:
    """The root of a declared file, in a project that does not exist yet."""
    if f"/{name}/" in path:
        yield path.partition(f"/{name}/")[0] + f"/{name}"
    elif _PERSONAL.match(path):
        cuts = (path[: found.start()] for found in _SOURCE_FOLDER.finditer(path))
        yield from [cut for cut in cuts if _may_be_root(cut)][:1]


def _paths(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    return (_plain("".join(groups)) for groups in set(pattern.findall(text)))


def _plain(path: str) -> str:
    path = re.sub(r"\\+", "/", path.replace("\\ ", " "))
    path = re.sub(r"^(?:/mnt)?/([a-z])/", lambda drive: f"{drive[1].upper()}:/", path)
    return re.sub(r"^\$\{?HOME\}?", "~", path).rstrip("/.:")
