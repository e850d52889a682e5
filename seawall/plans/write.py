"""Writes plans, in the form that GSD writes them. Whatever a draft says is read back as text."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

from seawall.errors import SeawallError
from seawall.plans.commands import read_verify
from seawall.plans.entries import listed_paths, paths_in
from seawall.plans.names import plan_id
from seawall.plans.safe_yaml import quoted
from seawall.plans.tags import ENTITY, TAG


class TaskDraft(TypedDict):
    name: str
    files: NotRequired[list[str]]
    action: NotRequired[str]
    verify: NotRequired[str]  # a command
    done: NotRequired[str]


class Draft(TypedDict):
    id: str
    title: str
    tasks: list[TaskDraft]
    objective: NotRequired[str]
    wave: NotRequired[int]
    depends_on: NotRequired[list[str]]
    files: NotRequired[list[str]]
    cohesion_group: NotRequired[str]
    priority: NotRequired[int]
    truths: NotRequired[list[str]]


def plan_text(draft: Draft) -> str:
    phase, _, number = draft["id"].rpartition("-")
    lines = [
        "---",
        f"phase: {quoted(phase or number)}",
        f"plan: {quoted(number)}",
        f"title: {quoted(draft['title'])}",
        "type: execute",
        f"wave: {draft.get('wave', 1):d}",
        f"depends_on: [{', '.join(map(quoted, draft.get('depends_on', [])))}]",
        _items(
            "files_modified",
            (one if paths_in(one) == [one] else f"`{one}`" for one in draft.get("files", [])),
        ),
        "autonomous: true",
    ]
    if "priority" in draft:
        lines.append(f"priority: {draft['priority']:d}")
    if draft.get("cohesion_group"):
        lines.append(f"cohesion_group: {quoted(draft['cohesion_group'])}")
    lines += ["must_haves:", _items("  truths", draft.get("truths", [])), "---", ""]
    lines += [
        "<objective>",
        _escaped(draft.get("objective") or draft["title"]),
        "</objective>",
        "",
        "<tasks>",
        "",
    ]
    for position, task in enumerate(draft["tasks"], 1):
        lines += [*_task(position, task), ""]
    return "\n".join([*lines, "</tasks>", ""])


def write_phase(folder: Path, drafts: Sequence[Draft]) -> None:
    """Create the folder with all of the plans in it, or leave everything as it was."""
    if folder.exists() and any(folder.iterdir()):
        raise SeawallError(f"{folder} already holds files. Move them away, or plan another phase.")
    names = [f"{draft['id']}-PLAN.md" for draft in drafts]
    for draft, name in zip(drafts, names, strict=True):
        if plan_id(name, draft["id"].rpartition("-")[0]) != draft["id"] or names.count(name) > 1:
            raise SeawallError(f"`{draft['id']}` can't be a plan's id. Give each its own, like 05-01.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".seawall-", dir=folder.parent) as scratch:
        whole = Path(scratch, "phase")
        whole.mkdir()
        for draft, name in zip(drafts, names, strict=True):
            (whole / name).write_text(plan_text(draft), encoding="utf-8", errors="replace")
        whole.rename(folder)


def _items(name: str, values: Iterable[str]) -> str:
    indent = " " * (len(name) - len(name.lstrip()) + 2)
    return f"{name}:" + ("".join(f"\n{indent}- {quoted(value)}" for value in values) or " []")


def _task(position: int, task: TaskDraft) -> list[str]:
    files = (one if list(listed_paths(one)) == [one] else f"`{one}`" for one in task.get("files", []))
    lines = [
        '<task type="auto">',
        f"  <name>Task {position}: {_escaped(task['name'])}</name>",
        f"  <files>{_escaped(', '.join(files))}</files>",
        f"  <action>\n{_escaped(task.get('action') or task['name'])}\n  </action>",
    ]
    if command := task.get("verify", "").strip():
        tagged = f"<automated>{_escaped(command)}</automated>"
        if read_verify(tagged).commands != (command,):
            tagged = tagged.replace(">", ' exact="true">', 1)
        lines.append(f"  <verify>\n    {tagged}\n  </verify>")
    if task.get("done"):
        lines.append(f"  <done>{_escaped(task['done'])}</done>")
    return [*lines, "</task>"]


def _escaped(text: str) -> str:
    """Left as it is, for people to read and edit, unless some of it would be taken for markup."""
    if TAG.search(text) or ENTITY.search(text) or re.search(r"<(?:!|/?task)|`<", text):
        return text.replace("&", "&amp;").replace("<", "&lt;")
    return text
