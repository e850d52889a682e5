"""Calling an agent: its policy, its budget, and the endings that are no fault of its work."""

import asyncio
import re
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from seawall.crew.assignment import NO_SERVER, Assignment, Ending, Tool, Usage
from seawall.crew.definitions import system_prompt
from seawall.crew.excerpts import project_instructions
from seawall.crew.extras import extra_folders, extra_tools
from seawall.crew.results import RESULTS
from seawall.crew.session import run_agent
from seawall.engine import budget, questions
from seawall.engine.questions import Pause
from seawall.engine.site import Office
from seawall.engine.state import Job
from seawall.errors import BAD_INPUT, UNFINISHED, SeawallError
from seawall.guard.policy import Policy
from seawall.guard.roles import make_policy
from seawall.guard.secrets import redact
from seawall.workspace.shell import Shell

_DISK_FULL = re.compile("No space left|ENOSPC|disk is full|quota exceeded", re.IGNORECASE)
_MOST_WAITS = 20
_FIRST_WAIT, _LONGEST_WAIT = 5, 600


class Rest(Exception):
    """The API is limited or down. The step goes on later, and no attempt is spent."""

    def __init__(self, until: float, why: str) -> None:
        super().__init__(f"{why} Trying again at {time.strftime('%a %H:%M:%S', time.localtime(until))}.")
        self.until = until


@dataclass
class Agent:
    office: Office
    job: Job
    role: str
    shell: Shell
    files: Sequence[str] = ()  # what it may write; for a reader, what it is concerned with
    deletes: Iterable[str] = ()
    model: str = ""
    session: str = field(default_factory=lambda: str(uuid.uuid4()))
    policy: Policy = field(init=False)

    def __post_init__(self) -> None:
        project, settings = self.office.project, self.office.settings
        if self.role not in ("executor", "merger"):
            self.shell = replace(self.shell, writable=False)
        self.policy = make_policy(
            role=self.role,
            agent=self.name,
            plan=self.label,
            root=self.shell.root,
            prefix=project.prefix,
            files=self.files,
            deletes=self.deletes,
            settings=settings,
            audit_log=project.audit_log,
            scratch=self.shell.scratch,
            approved=self.job.approved,
            grants=self.job.grants if self.role == "executor" else {},
            extra_tools=extra_tools(settings, self.role, project.root),
            readable=[project.root / ".planning", *extra_folders(settings, self.role, project.root)],
        )

    @property
    def name(self) -> str:
        return f"{self.role}-{self.session[:8]}"

    @property
    def label(self) -> str:
        return self.job.id if self.job.is_plan else self.office.run.number

    async def call(
        self,
        brief: str,
        *,
        tools: Sequence[Tool] = (),
        gate: Callable[[dict[str, Any]], Awaitable[str | None]] | None = None,
        halt: Callable[[], str] = lambda: "",
        resume: str = "",
    ) -> Ending:
        """Raises `Pause` when money runs out, and `Rest` when the API is not to be had."""
        office, ledger = self.office, self.office.ledger
        if spent := budget.exhausted(office):
            raise Pause(questions.phase_budget(spent))
        with ledger.span(self.job.id, self.role, self.name) as span:

            def on_usage(usage: Usage) -> None:
                span.usd, span.tokens = usage.usd, usage.tokens
                ledger.store.save_span(office.run, span)
                budget.warn_once(office)

            def on_action(action: str) -> None:
                span.action = redact(action)[:200]
                if action.startswith(("denied: ", NO_SERVER)):
                    ledger.log(self.job.id, span.action)
                ledger.store.save_span(office.run, span)

            assignment = Assignment(
                role=self.role,
                label=self.label,
                session=self.session,
                model=self.model or office.settings[f"models.{self.role}"],
                system=await asyncio.to_thread(self._system),
                brief=brief,
                policy=self.policy,
                shell=self.shell,
                root=office.project.root,
                settings=office.settings | self._own_budget(),
                schema=RESULTS[self.role],
                tools=tools,
                gate=gate,
                resume=resume,
                keep=self.role == "executor",
                on_usage=on_usage,
                on_action=on_action,
                on_retry=lambda status, seconds: on_action(
                    f"API error {status}; retrying in {seconds:.0f} s"
                ),
                halt=lambda: budget.exhausted(office) or halt(),
            )
            ending = await run_agent(assignment)
            on_usage(ending.usage)
            span.outcome = ending.kind
        ledger.store.flush()
        self._raise_unless_its_own(ending, halt())
        return ending

    def _system(self) -> str:
        project = self.office.project
        prompt = system_prompt(self.role, project.root, self.office.settings, self.files)
        return f"{prompt}\n{project_instructions(project.top, project.root)}".rstrip()

    def _own_budget(self) -> dict[str, float]:
        keys = (f"budget.{self.role}_usd", f"budget.{self.role}_tokens")
        return {key: value * self.job.allowance for key in keys if (value := self.office.settings[key])}

    def _raise_unless_its_own(self, ending: Ending, own_halt: str) -> None:
        office, detail = self.office, ending.detail
        if ending.kind == "refused":
            spent = any(span.tokens for span in office.ledger.spans)
            raise SeawallError(detail, UNFINISHED if spent else BAD_INPUT)
        if ending.kind == "crashed" and _DISK_FULL.search(detail):
            raise SeawallError(f"The disk is full. Free some space, then run again. {detail}", UNFINISHED)
        if ending.kind == "unavailable":
            office.throttle = min(office.throttle + 1, office.settings["concurrency"] - 1)
            if (waits := self.job.spend("waits")) > _MOST_WAITS:
                raise Pause(questions.stuck(f"The API has been unavailable {_MOST_WAITS} times. {detail}"))
            backed_off = time.time() + min(_FIRST_WAIT * 2 ** (waits - 1), _LONGEST_WAIT)
            raise Rest(max(ending.until or backed_off, time.time() + 1), detail)
        office.throttle = max(office.throttle - 1, 0)
        if ending.kind == "budget":
            raise Pause(questions.agent_budget(self.role, detail))
        if ending.kind == "halted" and not own_halt:
            raise Pause(questions.phase_budget(detail))


def why_no_result(role: str, ending: Ending) -> str:
    what = {
        "no_result": "ended without giving its result",
        "stalled": "made no progress for too long (limits.stall_minutes)",
        "timeout": "ran out of time (limits.attempt_minutes)",
        "halted": "was stopped",
    }.get(ending.kind, "crashed")
    return f"The {role} {what}. {ending.detail}".strip()
