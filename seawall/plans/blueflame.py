"""Reads a Blue Flame task list (tasks.yaml) as drafts of plans, one for each task still to do."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.plans.entries import is_outside, tidy
from seawall.plans.model import at
from seawall.plans.names import MAX_PLANS
from seawall.plans.safe_yaml import as_list, as_text, as_words, load
from seawall.plans.write import Draft

_FINISHED = ("done", "merged", "complete", "completed")


def read_task_list(path: Path, phase_number: str) -> list[Draft]:
    listing = _Listing(path)
    waiting = [
        name for name, task in listing.tasks.items() if as_text(task.get("status")).lower() not in _FINISHED
    ]
    if not waiting:
        raise SeawallError(f"Every task in {path} is done, so there is nothing to plan.")
    ids = {name: f"{phase_number}-{position:02}" for position, name in enumerate(waiting, 1)}
    needs = {name: [one for one in listing.dependencies(name) if one in ids] for name in waiting}
    waves: dict[str, int] = {}
    try:
        for name in TopologicalSorter(needs).static_order():
            waves[name] = 1 + max((waves[one] for one in needs[name]), default=0)
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise listing.fault(
            cycle[0], f"is in a cycle: {' -> '.join(cycle)}. Remove one dependency."
        ) from None
    return [
        listing.draft(name, ids[name], waves[name], [ids[one] for one in needs[name]]) for name in waiting
    ]


class _Listing:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, read_text(path).replace("\xa0", " ")
        document = load(self.text, path)
        items = document.get("tasks") if isinstance(document, dict) else document
        if not isinstance(items, list) or not items:
            raise SeawallError(
                at(path, 1, "there are no tasks. List them under `tasks:`, each with an id and a title.")
            )
        if len(items) > MAX_PLANS:
            raise SeawallError(at(path, 1, f"there are more than {MAX_PLANS:,} tasks. Split the list."))
        self.tasks: dict[str, dict[str, Any]] = {}
        for position, item in enumerate(items, 1):
            name = as_text(item.get("id")) if isinstance(item, dict) else ""
            if not name:
                raise SeawallError(
                    f"{path.name}: task {position} has no id. Give it one, like `id: task-001`."
                )
            if name in self.tasks:
                raise self.fault(name, "is listed twice. Give each task its own id.")
            self.tasks[name] = item
        self.loosely: dict[str, list[str]] = {}
        for name in self.tasks:
            self.loosely.setdefault(_loose(name), []).append(name)

    def fault(self, name: str, message: str) -> SeawallError:
        found = list(re.finditer(rf"\bid: *+[\"']?{re.escape(name)}(?![\w.-])", self.text))
        line = self.text.count("\n", 0, found[-1].start()) + 1 if found else 1
        return SeawallError(at(self.path, line, f"task {name} {message}"))

    def dependencies(self, name: str) -> list[str]:
        found = []
        for written in as_words(self.tasks[name].get("dependencies")):
            matches = [written] if written in self.tasks else self.loosely.get(_loose(written), [])
            if len(matches) != 1:
                raise self.fault(
                    name, f"depends on {written}, which is not in the list. Correct or remove it."
                )
            found += matches
        return list(dict.fromkeys(found))

    def draft(self, name: str, plan_id: str, wave: int, depends_on: list[str]) -> Draft:
        task = self.tasks[name]
        description = as_text(task.get("description"))
        title = as_text(task.get("title")) or description.partition("\n")[0][:100]
        if not title:
            raise self.fault(name, "has no title or description. Say what it is to do.")
        files = [tidy(as_text(one)) for one in as_list(task.get("file_locks"))]
        if outside := next(filter(is_outside, files), None):
            raise self.fault(name, f"locks {outside}, which is outside the project. Use a relative path.")
        priority = "".join(map(as_text, as_list(task.get("priority")))) or "100"
        if not re.fullmatch(r"-?\d{1,9}", priority):
            raise self.fault(name, f"has the priority `{priority}`. Use a whole number, lowest first.")
        return Draft(
            id=plan_id,
            title=title,
            objective=f"{title}\n\nThis is task {name} of {self.path.name}.",
            wave=wave,
            depends_on=depends_on,
            files=files,
            cohesion_group="".join(map(as_text, as_list(task.get("cohesion_group")))),
            priority=int(priority),
            tasks=[{"name": title, "files": files, "action": description or title}],
        )


def _loose(name: str) -> str:
    """`Task_001`, `task-1` and `1` are one id."""
    return re.sub(r"^task|(?<!\d)0+(?=\d)", "", re.sub(r"[\s_#-]+", "-", name.lower())).strip("-")
