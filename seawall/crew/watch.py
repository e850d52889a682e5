"""Follows what the CLI reports, and decides how the agent ends."""

import asyncio
import contextlib
import re
import time
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from seawall.crew.assignment import NO_SERVER, Assignment, Ending, Kind
from seawall.crew.credentials import how_to_log_in
from seawall.crew.meter import Meter
from seawall.guard.decide import EDITORS
from seawall.guard.secrets import redact

# Waiting out more than this is the engine's job: it can show the wait, stop the clocks and run fewer agents.
QUICK_RETRIES = 2
_LONGEST_RETRY_SECONDS = 10
_UNKNOWN_MODEL = re.compile(r"(?i)invalid model|model identifier")  # as gateways and Bedrock put it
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
        self._started: set[str] = set()
        self._calls: list[tuple[str, str]] = []  # the id and tool of each in the latest reply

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
                self._calls += [(one["id"], one["name"]) for one in response["content"] if "input" in one]
            case {"type": "user", "message": {"content": [*blocks]}}:
                self._tools -= {block.get("tool_use_id") for block in blocks}
            case {"type": "system", "subtype": "status", "status": "requesting" | "compacting"}:
                self._request()
            case {"type": "system", "subtype": "init", "mcp_servers": [*servers]}:
                for server in (server for server in servers if server["status"] == "failed"):
                    self._assignment.on_action(f"{NO_SERVER}{server['name']}")
            case {"type": "system", "subtype": "api_retry"}:
                self._retry(message)
            case {"type": "rate_limit_event", "rate_limit_info": limit}:
                blocked = limit["status"] == "rejected" and not limit.get("isUsingOverage")
                self._until = limit.get("resetsAt") if blocked else None
            case {"type": "result"}:
                self._finish(message)
            case {"type": "exit"}:
                self.end("crashed", f"Claude Code ended unexpectedly. {message['stderr']}".strip())
        if self._meter.usage != before:
            self._assignment.on_usage(self._meter.usage)

    @property
    def closed(self) -> bool:
        """Whether no further tool may start."""
        return self.result is not None or self._over.is_set()

    def tool_started(self, call_id: str) -> None:
        """Until its result comes, silence is not a stall."""
        self._tools.add(call_id)
        self._started.add(call_id)

    def lost_an_edit(self, before: str) -> bool:
        """Calls run in order, and the CLI turns down an edit that does not fit its file before any hook."""
        earlier = takewhile(lambda call: call[0] != before, self._calls)
        return any(tool in EDITORS and id not in self._started for id, tool in earlier)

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
        if self.result is not None or self._verdict is None:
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
        self._calls.clear()
        if self.began and self.must_stop():
            self._over.set()
        self.began = True

    def _retry(self, message: dict[str, Any]) -> None:
        status, seconds = message.get("error_status") or 0, message["retry_delay_ms"] / 1000
        self._tools.clear()  # a broken stream's calls get no result
        self._calls.clear()
        if status in (401, 403):
            if message["attempt"] > 1:  # the first retry comes with a refreshed token
                self.end("refused", f"The API refused the credentials (HTTP {status}). {how_to_log_in()}")
            return
        self._assignment.on_retry(status, seconds)
        self._progress = time.monotonic() + seconds
        if seconds > _LONGEST_RETRY_SECONDS:
            self._until = self._until or time.time() + seconds
            limit = "The usage limit is reached" if "usage_limit" in message else "The API asks for a wait"
            self.end("unavailable", f"{limit} (HTTP {status}).")
        elif message["attempt"] > QUICK_RETRIES:
            self.end("unavailable", f"The API is still failing (HTTP {status}, {message['error']}).")
        elif self.must_stop():
            self._over.set()

    def _finish(self, message: dict[str, Any]) -> None:
        self.idle = True
        # Not total_cost_usd, which after a resume includes the earlier calls.
        models = message.get("model_usage_since_last_result", {})
        self._meter.settle(sum(figures["costUSD"] for figures in models.values()))
        said = str(message.get("result") or "; ".join(message.get("errors", ())))[:1000]
        status = message.get("api_error_status")
        if not self._error or not message["is_error"]:
            self.must_stop()
            self.end("no_result", said and f"Its last words: {said}")
        elif self._error == "authentication_failed" or status in (401, 403):
            self.end("refused", f"{said}\n{how_to_log_in()}")
        elif self._error == "billing_error" or status == 402 or (status == 400 and "usage limits" in said):
            self.end("refused", f"{said}\nAdd credit to the account or raise its limit, then run again.")
        elif status == 404 or (status == 400 and _UNKNOWN_MODEL.search(said)):
            self.end(
                "refused", f"{said}\nCheck `models` in the settings, and ANTHROPIC_BASE_URL if it is set."
            )
        elif status in (408, 429) or (status or 0) >= 500 or (not status and self._error in _PASSING):
            self.end("unavailable", said)
        else:
            self.end("crashed", said)
