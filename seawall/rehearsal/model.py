"""A Messages API on loopback that answers from a script, so that the real CLI runs with no key."""

import contextlib
import json
import select
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Self

from seawall.rehearsal.replies import Cut, Failure, Fault, Reply, Stall, result
from seawall.rehearsal.wire import Request, error_body, message_body, stream_events

__all__ = ["Request", "Script", "ScriptedModel", "Step"]

Step = Reply | Fault | Callable[[Request], Reply | Fault]
# Conversations by "executor 01-01", "executor" or "". The last conversation of each repeats.
Script = Callable[[Request], Reply | Fault] | Mapping[str, Sequence[Sequence[Step]]]

_UNLESS_SCRIPTED = {"validator": [[Reply(result(verdict="pass"))]]}


class ScriptedModel(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, script: Script) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.env = {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "scripted-model-needs-no-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "NO_PROXY": "127.0.0.1,localhost",
            "no_proxy": "127.0.0.1,localhost",
        }
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._sessions: dict[str, dict[str, int]] = defaultdict(dict)
        self._faults: Counter[tuple[str, str, int, int]] = Counter()
        self._errors: list[Exception] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()
        if self._errors:
            raise self._errors[0]

    def receive(self, headers: dict[str, str], data: bytes) -> Request:
        agent = headers.get("x-seawall-agent", "")
        role, _, plan = agent.partition(" ")
        with self._lock:
            sessions = self._sessions[agent]
            conversation = sessions.setdefault(headers.get("x-claude-code-session-id", ""), len(sessions))
            request = Request(role, plan, conversation, headers, json.loads(data), len(data))
            self.requests.append(request)
        return request

    def answer(self, request: Request) -> Reply | Fault:
        step = self.script if callable(self.script) else self._step(self.script, request)
        try:
            return step(request) if callable(step) else step
        except Exception as error:  # raised again on exit, where its author will see it
            self._errors.append(error)
            return Failure(400, f"The script raised {error!r}.")

    def _step(self, script: Mapping[str, Sequence[Sequence[Step]]], request: Request) -> Step:
        known = {**_UNLESS_SCRIPTED, **script}
        keys = (f"{request.role} {request.plan}", request.role, "")
        conversations = next((known[key] for key in keys if known.get(key)), [[]])
        to_skip = request.turn
        for position, step in enumerate(conversations[min(request.conversation, len(conversations) - 1)]):
            if not isinstance(step, Fault):
                if not to_skip:
                    return step
                to_skip -= 1
            elif not to_skip:
                place = (request.role, request.plan, request.conversation, position)
                self._faults[place] += 1
                if step.times is None or self._faults[place] <= step.times:
                    return step
        return Reply()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ScriptedModel

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # agents are killed in mid-request
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are kept in `requests`, and not printed."""

    def do_POST(self) -> None:
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path.partition("?")[0] != "/v1/messages":
            return self._fail(Failure(404))
        request = self.server.receive({name.lower(): value for name, value in self.headers.items()}, data)
        answer = self.server.answer(request)
        if isinstance(answer, Reply):
            due = request.started + answer.delay
            self._hold(lambda: time.time() >= due and (not answer.wait or answer.wait.is_set()))
        request.ended = time.time()
        if isinstance(answer, Failure):
            self._fail(answer)
        elif isinstance(answer, Cut | Stall):
            self._break_off(request, stall=isinstance(answer, Stall))
        else:
            self._send(200, *_encode(answer, request))

    def _hold(self, ready: Callable[[], bool]) -> None:
        """Wait until `ready`, unless the caller hangs up or the server closes."""
        while not ready():
            if self.server.closing.is_set() or select.select([self.connection], [], [], 0.005)[0]:
                raise ConnectionAbortedError

    def _break_off(self, request: Request, stall: bool) -> None:
        kind, data = _encode(Reply(text="I was about to say"), request)
        self._send(200, kind, data, upto=max(data.find(b"event: content_block_stop"), 1))
        self._hold(lambda: not stall)
        raise ConnectionAbortedError

    def _fail(self, failure: Failure) -> None:
        wait = {} if failure.retry_after is None else {"retry-after": f"{failure.retry_after:g}"}
        data = json.dumps(error_body(failure)).encode()
        self._send(failure.status, "application/json", data, headers={**failure.headers, **wait})

    def _send(
        self, status: int, kind: str, data: bytes, upto: int | None = None, headers: Mapping[str, str] = {}
    ) -> None:
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": str(len(data)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data[:upto])


def _encode(reply: Reply, request: Request) -> tuple[str, bytes]:
    """After a broken stream the CLI asks again for plain JSON."""
    message = message_body(reply, request)
    if request.body.get("stream"):
        return "text/event-stream", b"".join(stream_events(message))
    return "application/json", json.dumps(message).encode()
