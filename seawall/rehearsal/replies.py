"""The words of a script: what the scripted model says, and the ways in which the API can fail."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Call:
    name: str
    input: dict[str, Any]


class Reply:
    """One answer. It begins after `delay` seconds and once `wait` is set.

    `usage` holds the API's own keys, such as `input_tokens`. Unset, tokens are a quarter of the bytes.
    """

    def __init__(
        self,
        *calls: Call,
        text: str = "",
        delay: float = 0,
        usage: Mapping[str, Any] | None = None,
        wait: threading.Event | None = None,
    ) -> None:
        self.calls = calls
        self.text = text
        self.delay = delay
        self.usage = usage
        self.wait = wait


@dataclass(frozen=True)
class Failure:
    """An HTTP error. It lasts for ever, or for `times` requests, after which the script goes on."""

    status: int
    message: str = "A scripted failure."
    retry_after: float | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    times: int | None = None


@dataclass(frozen=True)
class Cut:
    """A stream that begins, and then the connection drops."""

    times: int | None = 1


@dataclass(frozen=True)
class Stall:
    """A stream that begins, and then nothing more comes."""

    times: int | None = 1


Fault = Failure | Cut | Stall


def usage_limit(resets_at: float, times: int | None = None) -> Failure:
    """A subscription's five-hour limit."""
    unified = {"status": "rejected", "reset": str(int(resets_at)), "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in unified.items()}
    return Failure(429, "The usage limit is reached.", headers=headers, times=times)


def call(name: str, /, **input: Any) -> Call:
    return Call(name, input)


def write(path: object, text: str) -> Call:
    return call("Write", file_path=str(path), content=text)


def edit(path: object, old: str, new: str) -> Call:
    return call("Edit", file_path=str(path), old_string=old, new_string=new)


def read(path: object) -> Call:
    return call("Read", file_path=str(path))


def bash(command: str) -> Call:
    return call("Bash", command=command)


def finish(task: int, message: str, **extra: Any) -> Call:
    return call("mcp__seawall__finish_task", task=task, message=message, **extra)


def claim(paths: Iterable[str], reason: str) -> Call:
    return call("mcp__seawall__claim_files", paths=list(paths), reason=reason)


def result(**fields: Any) -> Call:
    return call("StructuredOutput", **fields)
