"""A scripted agent with no memory: it does whichever task its conversation does not call finished."""

import contextlib
import json
import re
import threading
from collections.abc import Mapping

import psutil

from benchmarks.faults.project import TASKS
from seawall.rehearsal.model import Request
from seawall.rehearsal.replies import Cut, Failure, Fault, Reply, finish, result, write

MISHAPS = ("crash", "cut", "429", "500", "529")


class Agent:
    def __init__(self, mishaps: Mapping[int, str]) -> None:
        self.mishaps = mishaps  # by the number of the request
        self.suffered: list[str] = []
        self.worked_on: list[tuple[str, int]] = []
        self.orchestrator = 0
        self._requests = 0
        self._lock = threading.Lock()

    def __call__(self, request: Request) -> Reply | Fault:
        with self._lock:
            self._requests += 1
            mishap = self.mishaps.get(self._requests)
        if mishap:
            self.suffered.append(mishap)
            if mishap == "crash":
                self._crash(request.headers["x-claude-code-session-id"])
            return Failure(int(mishap), retry_after=0) if mishap.isdigit() else Cut()
        return self._work(request) if request.role == "executor" else Reply(result(verdict="pass"))

    def _work(self, request: Request) -> Reply:
        told = json.dumps([one for one in request.body["messages"] if one["role"] != "assistant"])
        said = re.findall(r"Task (\d+) (?:is|was already) finished|finished so far: ([\d, ]+)", told)
        finished = set(map(int, re.findall(r"\d+", str(said))))
        left = [(n, file) for n, file in enumerate(TASKS[request.plan], 1) if n not in finished]
        calls = []
        for number, file in left[:1]:
            self.worked_on.append((request.plan, number))
            calls += [write(file, f"NAME = {file!r}\n"), finish(number, f"add {file}")]
        return Reply(*calls, *([] if left[1:] else [result(status="done", summary="It is written.")]))

    def _crash(self, session: str) -> None:
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self.orchestrator).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    if any(session in word for word in child.cmdline()):
                        child.kill()
