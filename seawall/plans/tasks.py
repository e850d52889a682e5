"""Reads one task or checkpoint."""

import re
import textwrap

from seawall.plans.commands import read_verify
from seawall.plans.entries import listed_paths
from seawall.plans.model import Task, TaskKind, Verify
from seawall.plans.tags import TAG, Element, decode, readable

_CHECKPOINTS: dict[str, TaskKind] = {"decision": "decision", "human-action": "human-action"}
_LABELS = {"what-built": "Built", "how-to-verify": "How to check", "pros": "For", "cons": "Against"}
_NOT_FOR_A_PERSON = ("name", "title", "files", "read_first", "resume-signal")


def read_task(element: Element, number: int, line: int, tdd: bool) -> Task:
    """`tdd` is what the plan asks of its tasks."""
    children = element.children()
    fields: dict[str, str] = {}
    for child in children:
        fields[child.name] = f"{fields[child.name]}\n{child.inner}" if child.name in fields else child.inner
    attributes = {name: value.lower() for name, value in element.attributes.items()}
    kind = _kind(attributes.get("type", ""))
    asks = kind not in ("auto", "tracer")
    loose = "".join(
        f"<automated>{child.inner}</automated>" for child in children if child.name == "automated"
    )
    names = (fields.get("name"), fields.get("title"), element.attributes.get("name"), fields.get("decision"))
    name = decode(next(filter(None, names), "") or fields.get("what-built", "").strip().partition("\n")[0])
    tdd = attributes.get("tdd", str(tdd or attributes.get("type") == "tdd").lower()) == "true"
    return Task(
        number=number,
        name=re.sub(r"(?i)^task [\w.-]{1,12}(?::| [-—]) ", "", " ".join(name.split())) or f"Task {number}",
        text=(_question(children) if asks else "") or readable(element.inner),
        kind=kind,
        files=_paths(fields.get("files", "")),
        read_first=_paths(fields.get("read_first", "")),
        verify=read_verify(loose + fields.get("verify", "")) if loose or "verify" in fields else Verify(),
        tdd=tdd and not asks,
        options=_options(children) if kind == "decision" else (),
        needs_person=kind == "human-action" or attributes.get("gate") == "blocking-human",
        precondition=decode(fields.get("precondition", "")),
        line=line,
    )


def _kind(written: str) -> TaskKind:
    name = written.replace("_", "-").removeprefix("checkpoint").strip(":- ")
    if written.startswith("checkpoint") or name in ("human-verify", "human-action"):
        return _CHECKPOINTS.get(name, "human-verify")
    return "tracer" if name == "tracer" else "auto"


def _paths(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(listed_paths(decode(text))))


def _choices(children: list[Element]) -> list[Element]:
    inner = (one for child in children if child.name == "options" for one in child.children())
    return [one for one in (*children, *inner) if one.name == "option"]


def _word(option: Element) -> str:
    name = option.attributes.get("id") or next((one.inner for one in option.children()), option.inner)
    return "-".join(re.findall(r"[\w.]+", name[:200])[:6]) or "option"


def _options(children: list[Element]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_word, _choices(children))))


def _question(children: list[Element]) -> str:
    choices = _choices(children)
    skipped = (*_NOT_FOR_A_PERSON, *(("options", "option") if choices else ()))
    parts = [_plain(child) for child in children if child.name not in skipped]
    for option in choices:
        lines = [_plain(one) for one in option.children()] or [_plain(option)]
        parts.append(f"{_word(option)}: " + "\n  ".join(lines))
    return "\n\n".join(filter(None, parts))


def _plain(element: Element) -> str:
    first, _, rest = TAG.sub("", element.inner).partition("\n")
    text = decode(f"{first}\n{textwrap.dedent(rest)}")
    if not text or element.name not in _LABELS:
        return text
    return _LABELS[element.name] + (":\n" if "\n" in text else ": ") + text
