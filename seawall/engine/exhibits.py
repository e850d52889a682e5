"""Which files a brief shows. Each kind has its own room, so that none can crowd out another."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from seawall.crew.excerpts import Shelf
from seawall.engine.site import Desk, Site
from seawall.guard.kinds import is_test_path
from seawall.patterns.siblings import closest_sibling
from seawall.plans.model import Plan, Task
from seawall.plans.paths import is_glob
from seawall.records.document import Document
from seawall.records.outline import phase_section

_PLANNING_ROOM, _RELATED_ROOM, _SIBLING_ROOM = 26_000, 12_000, 7_000
_DECISIONS, _NOTES, _BACKGROUND, _RELATED, _SIBLING = 16_000, 8_000, 4_000, 6_000, 1_500  # of one file
_MOST_SIBLINGS = 4
_IN_THE_PROMPT = "CLAUDE.md"
_PLAN_BOX = re.compile(r"Plans:\s*$|\s*[-*] \[.\] .*PLAN\.md")
_WORD = re.compile(r"""[^\s`'"<>,;:=|]+""")


def for_executor(site: Site, desk: Desk, plan: Plan, mine: Sequence[Task]) -> str:
    shelf, project, top, folder = Shelf(), site.project, desk.shell.root, desk.shell.cwd
    for path in (*(path for task in mine for path in task.files), *plan.files):
        if not _is_planning(path):
            shelf.add(top, folder, path)
    asked = [*(path for task in mine for path in task.read_first), *plan.context]
    for path in asked:
        if _is_planning(path) or path == _IN_THE_PROMPT or shelf.add(top, folder, path):
            continue
        if not project.git.ok("check-ignore", project.prefix + path):
            shelf.add(project.top, project.root, path)
    _add_planning(site, shelf, filter(_is_planning, asked))

    tracked = desk.worktree.git.paths("ls-files")
    linked = [link.target for link in plan.must_haves.links]
    _add_related(site, desk, shelf, [plan.body, *linked, *_built_on(site, plan)], tracked)
    new = [path for path in plan.files if _is_absent(path, folder)]
    _add_siblings(site, desk, shelf, new, tracked)
    # A bare name may be short for a file in some folder.
    missed = (path for path in asked if "/" in path and _is_absent(path, folder, project.root))
    absent = list(dict.fromkeys([*new, *missed]))
    return f"{shelf}\n" + (f"Not there yet: {', '.join(absent)}" if absent else "")


def for_debugger(site: Site, desk: Desk, failure: str) -> str:
    shelf = Shelf()
    _add_related(site, desk, shelf, [failure], desk.worktree.git.paths("ls-files"))
    return str(shelf)


def decisions(site: Site, plans: Iterable[Plan]) -> str:
    """What the user settled before the phase was planned, which plans cite by number and don't repeat."""
    shelf = Shelf()
    _add_planning(site, shelf, (path for plan in plans for path in plan.context if _holds_decisions(path)))
    return str(shelf)


def promise(site: Site) -> str:
    """The phase's own part of the roadmap, less its plans' boxes, which are ticked only after delivery."""
    roadmap = Document.read(site.phase.planning / "ROADMAP.md")
    lines = (line.text for line in phase_section(roadmap, site.phase))
    text = "\n".join(line for line in lines if not _PLAN_BOX.match(line))
    return text.encode(errors="replace").decode()[:_BACKGROUND]


def _built_on(site: Site, plan: Plan) -> list[str]:
    earlier = (site.phase.plans[id] for id in plan.depends_on if id in site.phase.plans)
    return [path for one in earlier for path in one.files if not is_test_path(path)]


def _add_planning(site: Site, shelf: Shelf, paths: Iterable[str]) -> None:
    """They are read where the plans are: the user's checkout, where they need not be committed."""
    project, shelf.room = site.project, _PLANNING_ROOM
    for path in sorted(paths, key=lambda path: not _holds_decisions(path)):
        name = posixpath.basename(path)
        if name == "ROADMAP.md" and (part := promise(site)):
            shelf.put(path, part, "only this phase's part")
        else:
            limit = _BACKGROUND if name in ("PROJECT.md", "ROADMAP.md", "STATE.md") else _NOTES
            shelf.add(project.top, project.root, path, _DECISIONS if _holds_decisions(path) else limit)


def _add_related(site: Site, desk: Desk, shelf: Shelf, texts: Sequence[str], tracked: Sequence[str]) -> None:
    """The project's files that these texts name, which an agent would spend its first turn on."""
    known, shelf.room = set(tracked), _RELATED_ROOM
    for word in _WORD.findall("\n".join(texts).replace(f"{desk.shell.cwd}/", "")):
        path = re.sub(r"^[(@*]*(\./)?|(\(\d+|[).*])*$", "", word[:300])
        if site.project.prefix + path in known and not _is_planning(path) and path != _IN_THE_PROMPT:
            shelf.add(desk.shell.root, desk.shell.cwd, path, _RELATED)


def _add_siblings(site: Site, desk: Desk, shelf: Shelf, new: Sequence[str], tracked: Sequence[str]) -> None:
    prefix, shelf.room = site.project.prefix, _SIBLING_ROOM
    models: dict[str, str] = {}
    for path in new[:12]:
        if (sibling := closest_sibling(prefix + path, tracked)) and sibling.startswith(prefix):
            models.setdefault(sibling.removeprefix(prefix), path)
    for sibling, path in list(models.items())[:_MOST_SIBLINGS]:
        shelf.add(desk.shell.root, desk.shell.cwd, sibling, _SIBLING, f"a style model for {path}")


def _is_absent(path: str, *folders: Path) -> bool:
    return not is_glob(path) and not any(os.path.exists(folder / path) for folder in folders)


def _is_planning(path: str) -> bool:
    return path.startswith(".planning/")


def _holds_decisions(path: str) -> bool:
    return _is_planning(path) and path.endswith("CONTEXT.md")
