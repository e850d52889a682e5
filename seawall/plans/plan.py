"""Reads one plan file, as it is written. What depends on the other plans is left to `phase`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from seawall.errors import SeawallError
from seawall.plans.commands import read_verify
from seawall.plans.entries import listed_paths, paths_in
from seawall.plans.header import Header, read_header
from seawall.plans.model import Plan, Task, Verify, at
from seawall.plans.must_haves import read_must_haves
from seawall.plans.paths import is_glob
from seawall.plans.safe_yaml import NOTHING, as_list, as_text, as_words
from seawall.plans.tags import Element, blank, decode, elements, readable, shape_of, task_elements
from seawall.plans.tasks import read_task

MAX_TASKS = 1_000
MAX_FILES = 10_000
MAX_GLOBS = 200  # each is compared with the entries near it

_REFERENCE = re.compile(r"^[ \t]*+(?:[-*] )?@(\S.*)", re.M)


def is_superseded(header: Header | None) -> bool:
    return header is not None and as_text(header.values.get("status")).lower().startswith("superseded")


def read_plan(plan_id: str, path: Path, text: str) -> tuple[Plan | None, list[str]]:
    """The plan, or None if it is superseded; and warnings."""
    found, body = read_header(text, path)
    if is_superseded(found):
        return None, []
    header = found or Header()
    values = header.values
    if not body.strip():
        raise SeawallError(at(path, 1, "the plan says nothing to do. Write its tasks, or remove the file."))
    shape = shape_of(body)
    task_tags = task_elements(body, shape)
    if len(task_tags) > MAX_TASKS:
        raise SeawallError(at(path, 1, f"the plan has more than {MAX_TASKS:,} tasks. Split it."))
    shape = blank(shape, [(tag.start, tag.end) for tag in task_tags])
    blocks = elements(body, re.sub("</?tasks>", lambda tag: "_" * len(tag[0]), shape))
    named = {block.name: block for block in reversed(blocks)}
    brief = _without(body, [block for block in blocks if block.name in ("execution_context", "output")])
    title = _title(values, named.get("objective"), brief) or plan_id
    tdd = as_text(values.get("type")).lower() == "tdd"
    tasks = _tasks(task_tags, body, tdd) or (_whole_plan(blocks, title, brief, tdd),)
    must_haves = read_must_haves(values.get("must_haves"))
    files = (
        *_declared(header, "files_modified"),
        *(file for task in tasks for file in task.files),
        *(artifact.path for artifact in must_haves.artifacts),
    )
    deletes = (*_declared(header, "files_deleted"), *_noted_deletions(values, task_tags))
    if len(files) + len(deletes) > MAX_FILES:
        raise SeawallError(at(path, 1, f"the plan names more than {MAX_FILES:,} files. Name their folders."))
    if sum(map(is_glob, {*files, *deletes})) > MAX_GLOBS:
        raise SeawallError(at(path, 1, f"the plan has more than {MAX_GLOBS} globs. Name their folders."))
    checks = [read_verify(block.inner) for block in blocks if block.name == "verification"]
    wave = _number(header, "wave", path)
    priority = _number(header, "priority", path)
    plan = Plan(
        id=plan_id,
        path=path,
        title=title,
        body=brief,
        tasks=tasks,
        wave=1 if wave is None else wave,
        declared_wave=wave,
        depends_on=as_words([_dependency(one) for one in as_list(values.get("depends_on"))]),
        files=tuple(dict.fromkeys((*files, *deletes))),
        deletes=tuple(dict.fromkeys(deletes)),
        context=tuple(dict.fromkeys(one for line in _references(named, brief) for one in paths_in(line)[:1])),
        verification=Verify(
            tuple(command for check in checks for command in check.commands),
            "\n".join(check.prose for check in checks if check.prose),
        ),
        must_haves=must_haves,
        requirements=tuple(re.split(r"\s#", one)[0].strip() for one in as_words(values.get("requirements"))),
        user_setup=tuple(as_text(one) for one in as_list(values.get("user_setup")) if one != "false"),
        priority=100 if priority is None else priority,
        cohesion_group="".join(as_text(one) for one in as_list(values.get("cohesion_group"))),
        gap_closure=as_text(values.get("gap_closure")).lower() in ("true", "yes"),
        alone=found is None,
        lines=header.lines | {name: body.count("\n", 0, block.start) + 1 for name, block in named.items()},
    )
    return plan, header.warnings


def _dependency(item: Any) -> Any:
    """`- plan: 05-01`, `- 05-01: why` and `- {phase: 4, plan: 2}` each name one."""
    if not isinstance(item, dict):
        return item
    phase, plan = as_text(item.get("phase")), as_text(item.get("plan") or item.get("id"))
    if phase:
        return f"{phase}/{plan}" if plan else f"phase {phase}"
    return plan or next(iter(item))


def _number(header: Header, name: str, path: Path) -> int | None:
    written = as_text(header.values.get(name))
    if found := re.fullmatch(r"(?i)(?:wave ?|p)?(-?\d{1,9})(?:\.\d+|[a-z]| \(.*\))?", written):
        if name != "wave" or int(found[1]) >= 0:
            return int(found[1])
    elif written.lower() in NOTHING:
        return None
    message = at(path, header.lines.get(name, 1), f"{name} must be a whole number, not `{written[:60]}`.")
    if name == "wave":
        raise SeawallError(message)
    header.warnings.append(f"{message} It is ignored.")  # other tools write `priority: high`
    return None


def _declared(header: Header, name: str) -> list[str]:
    value = header.values.get(name)
    if isinstance(value, str):
        return list(listed_paths(value))
    entries = []
    for item in as_list(value):
        if isinstance(item, dict):  # `- path: x`, `- Makefile: why`, or lists under `created:`
            inner = [one for group in item.values() if isinstance(group, list) for one in group]
            entries += inner or [item.get("path") or item.get("file") or as_text(item)]
        else:
            entries.append(item)
    return [found for entry in entries for found in paths_in(as_text(entry))]


def _noted_deletions(values: dict[str, Any], tasks: list[Element]) -> list[str]:
    """Files listed as `old.py (deleted)`."""
    lists = [child.inner for task in tasks for child in task.children() if child.name == "files"]
    text = "\n".join([*map(as_text, as_list(values.get("files_modified"))), *lists])
    noted = re.findall(r"(?i)(?<![^\s,])([^\s,]++) \((?:deleted?|removed?)\)", text)
    return [found for entry in noted for found in paths_in(entry)]


def _references(named: dict[str, Element], brief: str) -> list[str]:
    """Outside `<context>`, a line that starts with `@` may be a decorator."""
    inside = set(_REFERENCE.findall(named["context"].inner)) if "context" in named else set()
    lines = [
        line for line in _REFERENCE.findall(brief) if re.match(r"[^\s(]*/(?![\w.-]+@)|[\w.-]+\.md\b", line)
    ]
    return lines + sorted(line for line in inside if re.fullmatch(r"(?:[A-Z]\w*|[\w-]*\.[\w.-]+)\s*", line))


def _tasks(tags: list[Element], body: str, tdd: bool) -> tuple[Task, ...]:
    tasks, line, counted = [], 1, 0
    for number, tag in enumerate(tags, 1):
        line, counted = line + body.count("\n", counted, tag.start), tag.start
        tasks.append(read_task(tag, number, line, tdd))
    return tuple(tasks)


def _whole_plan(blocks: list[Element], title: str, brief: str, tdd: bool) -> Task:
    features = [block for block in blocks if block.name == "feature"]
    inner, shape = "\n".join(one.inner for one in features), "\n".join(one.shape for one in features)
    task = read_task(Element("task", {}, 0, 0, inner, shape), 1, 1, tdd)
    return replace(task, name=task.name if len(features) == 1 and "<name>" in shape else title, text=brief)


def _without(body: str, blocks: list[Element]) -> str:
    starts, ends = [0, *(block.end for block in blocks)], [*(block.start for block in blocks), len(body)]
    kept = (body[start:end].strip("\n") for start, end in zip(starts, ends, strict=True))
    return readable("\n\n".join(filter(None, kept)))


def _title(values: dict[str, Any], objective: Element | None, brief: str) -> str:
    if title := as_text(values.get("title")):
        return " ".join(title.split())
    heading = re.search(r"^# +(.+)", brief, re.M)
    text = decode(objective.inner) if objective else heading[1] if heading else ""
    paragraph = re.split(r"\n\s*\n|\n\s*(?:[-*] |\d\. |Purpose:)", text[:1000].lstrip("# "), maxsplit=1)[0]
    sentence = re.split(r"(?<!e\.g)(?<!i\.e)\. ", " ".join(paragraph.replace("**", "").split()))[0]
    if len(sentence) <= 100:
        return sentence.rstrip(".:")
    return sentence[:100].rsplit(" ", 1)[0].rstrip(",;:") + "…"
