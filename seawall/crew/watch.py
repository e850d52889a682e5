"""Follows what the CLI reports, and decides how the agent ends."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Iterator
from typing import Any, TypeVar

from seawall.crew.assignment import Assignment, Ending, Kind
from seawall.crew.credentials import how_to_log_in
from seawall.crew.meter import Meter
from seawall.guard.secrets import redact

T = TypeVar("T")

_LONGEST_RETRY_SECONDS = 10
_PASSING = ("rate_limit", "overloaded", "server_error", "unknown")


class Watch:
    def __init__(self, assignment: Assignment) -> None:
        self.result: dict[str, Any] | None = None  # once it has passed the gate
        self.idle = False  # the CLI has finished by itself
        self.began = False  # the CLI got as far as a request
        self._assignment = assignment
        self._meter = Meter()
        self._verdict: tuple[Kind, str] | None = None
        self._over = asyncio.Event()
        self._until: float | None = None
        self._error = ""  # the CLI's word for the API's last failure
        self._progress = time.monotonic()
        self._tools: set[str] = set()
        self._work: set[asyncio.Future[Any]] = set()

    def observe(self, message: dict[str, Any]) -> None:
        self._progress = max(self._progress, time.monotonic())
        before = self._meter.usage
        match message:
            case {"type": "stream_event", "event": {"type": "message_start", "message": response}}:
                self._meter.begin(response)
            case {"type": "stream_event", "event": {"type": "message_delta", "usage": figures}}:
                self._meter.update(figures)
            case {"type": "assistant", "error": str(error)}:
                self._error = error
            case {"type": "assistant", "message": response} if response["model"] != "<synthetic>":
                self._meter.begin(response)
            case {"type": "user", "message": {"content": [*blocks]}}:
                self._tools -= {block.get("tool_use_id") for block in blocks}
            case {"type": "system", "subtype": "status", "status": "requesting" | "compacting"}:
                self._request()
            case {"type": "system", "subtype": "api_retry"}:
                self._retry(message)
            case {"type": "rate_limit_event", "rate_limit_info": {"status": "rejected"} as limit}:
                self._until = limit.get("resetsAt")
            case {"type": "result"}:
                self._finish(message)
            case {"type": "exit"}:
                self.end("crashed", f"Claude Code ended unexpectedly. {message['stderr']}".strip())
        if self._meter.usage != before:
            self._assignment.on_usage(self._meter.usage)

    def tool_started(self, call_id: str) -> None:
        """Until its result comes, silence is not a stall."""
        self._tools.add(call_id)

    def must_stop(self) -> bool:
        """Whether there may be no further request. Once it is so, it stays so."""
        self._verdict = self._verdict or self._limit_reached()
        return self.result is not None or self._verdict is not None

    def end(self, kind: Kind, detail: str) -> None:
        self._verdict = self._verdict or (kind, detail)
        self._over.set()

    @contextlib.contextmanager
    def guarding(self) -> Iterator[None]:
        """The SDK would swallow a fault in our own code, and let the agent go on spending."""
        try:
            yield
        except Exception as error:
            self.end("crashed", f"{type(error).__name__}: {error}")
            raise

    async def work(self, job: Awaitable[T]) -> T:
        """Run a tool or the gate, out of reach of the SDK's way of cancelling, which cuts clean-up short."""
        task = asyncio.ensure_future(job)
        self._work.add(task)
        task.add_done_callback(self._work.discard)
        return await asyncio.shield(task)

    async def abandon_work(self) -> None:
        """Cancel that work and see it out, so that nothing touches the worktree after the agent's end."""
        for task in self._work:
            task.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)

    async def wait(self) -> None:
        settings = self._assignment.settings
        attempt, stall = settings["limits.attempt_minutes"], settings["limits.stall_minutes"]
        deadline = time.monotonic() + attempt * 60
        while not self._over.is_set():
            now = time.monotonic()
            stalls_at = (now if self._tools else self._progress) + stall * 60
            if now >= deadline:
                self.end(
                    "timeout", f"The attempt passed its limit of {attempt:g} min (limits.attempt_minutes)."
                )
            elif now >= stalls_at:
                self.end("stalled", f"The model sent nothing for {stall:g} min (limits.stall_minutes).")
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(deadline, stalls_at) - now):
                    await self._over.wait()

    def ending(self) -> Ending:
        if self.result is not None or not self._verdict:
            return Ending("result", self.result, usage=self._meter.usage)
        kind, detail = self._verdict
        until = self._until if kind == "unavailable" else None
        return Ending(kind, None, redact(detail), self._meter.usage, until)

    def _limit_reached(self) -> tuple[Kind, str] | None:
        role, usage = self._assignment.role, self._meter.usage
        if reason := self._assignment.halt():
            return "halted", reason
        for unit, spent, form in (("usd", usage.usd, "${:.2f}"), ("tokens", usage.tokens, "{:,} tokens")):
            limit = self._assignment.settings[f"budget.{role}_{unit}"]
            if limit and spent >= limit:
                used = f"{form.format(spent)} of its {form.format(limit)}"
                return "budget", f"The {role} used {used} (budget.{role}_{unit})."
        return None

    def _request(self) -> None:
        """Hooks stop the CLI before this. It is for the requests that no hook precedes."""
        self._tools.clear()
        if self.began and self.must_stop():
            self._over.set()
        self.began = True

    def _retry(self, message: dict[str, Any]) -> None:
        status, seconds = message.get("error_status") or 0, message["retry_delay_ms"] / 1000
        if status in (401, 403):
            if message["attempt"] > 1:  # the first retry comes with a refreshed token
                self.end("refused", f"The API refused the credentials (HTTP {status}). {how_to_log_in()}")
            return
        self._assignment.on_retry(status, seconds)
        self._progress = time.monotonic() + seconds
        if seconds > _LONGEST_RETRY_SECONDS:
            self._until = time.time() + seconds
            self.end("unavailable", f"The API asked for a wait of {seconds:.0f} s (HTTP {status}).")
        elif self.must_stop():
            self._over.set()

    def _finish(self, message: dict[str, Any]) -> None:
        self.idle = True
        if not self._assignment.resume:  # else the figure includes earlier calls
            self._meter.settle(message["total_cost_usd"])
        said = str(message.get("result") or "; ".join(message.get("errors", ())))[:1000]
        status = message.get("api_error_status")
        if not self._error or not message["is_error"]:
            self.must_stop()
            self.end("no_result", f"It ended without a result. {said}".strip())
        elif self._error == "authentication_failed" or status in (401, 403):
            self.end("refused", f"{said}\n{how_to_log_in()}")
        elif self._error == "billing_error":
            self.end("refused", f"{said}\nAdd credit to the account, then run again.")
        elif status == 404:
            self.end(
                "refused", f"{said}\nCheck `models` in the settings, and ANTHROPIC_BASE_URL if it is set."
            )
        elif status in (408, 429) or (status or 0) >= 500 or (not status and self._error in _PASSING):
            self.end("unavailable", said)
        else:
            self.end("crashed", said)
