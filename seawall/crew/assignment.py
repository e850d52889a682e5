"""What an agent is given, and how it ends. Nothing here imports the SDK."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from seawall.settings import Settings

if TYPE_CHECKING:
    from seawall.guard.policy import Policy
    from seawall.workspace.shell import Shell


@dataclass(frozen=True)
class Tool:
    """A tool of the in-process MCP server. `call` returns whether it worked, and the text for the agent."""

    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[dict[str, Any]], Awaitable[tuple[bool, str]]]


@dataclass(frozen=True)
class Usage:
    tokens_in: int = 0
    tokens_out: int = 0
    cache_read: int = 0
    cache_write: int = 0
    usd: float = 0.0
    requests: int = 0

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out + self.cache_read + self.cache_write

    def __add__(self, other: Usage) -> Usage:
        return Usage(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Assignment:
    role: str
    label: str  # the plan's id, or the phase
    session: str  # a UUID
    model: str
    system: str
    brief: str
    policy: Policy
    shell: Shell
    settings: Settings
    schema: dict[str, Any]  # of the result
    tools: Sequence[Tool] = ()
    # Judges a result before it is accepted. A reason refuses it, and the agent goes on.
    gate: Callable[[dict[str, Any]], Awaitable[str | None]] | None = None
    # Continues the kept conversation `session` with this message. If it is gone, `brief` starts a new one.
    resume: str = ""
    keep: bool = False  # store the transcript, so that it can be resumed
    on_usage: Callable[[Usage], None] = lambda usage: None  # the total so far in this call
    on_action: Callable[[str], None] = lambda action: None
    on_retry: Callable[[int, float], None] = lambda status, seconds: None  # status 0: no answer came
    halt: Callable[[], str] = lambda: ""  # a reason ends the agent before its next request
    root: Path | None = None  # where relative `tools.<role>` folders are; unset, the shell's folder


NO_SERVER = "going on without an MCP server that failed to start: "  # an action, which the name follows

Kind = Literal[
    "result",
    "no_result",
    "halted",
    "budget",  # the role's own
    "stalled",
    "timeout",
    "crashed",
    "unavailable",  # worth trying again, after `until` if that is known
    "refused",  # trying again can't help: credentials, credit or the model's name
]


@dataclass(frozen=True)
class Ending:
    kind: Kind
    result: dict[str, Any] | None = None
    detail: str = ""
    usage: Usage = field(default_factory=Usage)
    until: float | None = None
