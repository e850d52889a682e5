"""Projects to measure on, and an agent that knows only what its brief tells it."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, finish, result, write
from tests.phases import plan, set_up, task
from tests.repo import Repo

SEAWALL = str(Path(sys.executable).with_name("seawall"))
LARGE = 20_000  # files
_PROSE = (
    "Keep the function small, name it for what it does, and cover the empty case as well as the usual one. "
)


def show(what, figure, target=""):
    print(f"{what:<66} {figure:<34} {f'target {target}' if target else ''}".rstrip(), flush=True)


def against(seconds, floor, digits=2):
    return f"{seconds / floor:.2f}x ({seconds:.{digits}f} s / {floor:.{digits}f} s)"


@contextlib.contextmanager
def empty_home():
    """Nothing of this machine's own settings or credentials can be seen from inside."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="seawall-bench-") as home:
        for name in before:
            if name.startswith(("ANTHROPIC_", "CLAUDE", "XDG_", "PYTHONDONTWRITE")):
                del os.environ[name]
        os.environ.update(
            HOME=home, CLAUDE_CONFIG_DIR=f"{home}/.claude", ANTHROPIC_BASE_URL="http://127.0.0.1:9"
        )
        Path(home, ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")
        try:
            yield Path(home)
        finally:
            os.environ.clear()
            os.environ.update(before)


def sized_plan(id, tasks=1, size=0, **options):
    filler = f"<done>{_PROSE * (size // tasks // len(_PROSE))}</done>"
    name = id.replace("-", "_")
    return plan(*(task(f"src/m{name}_{number}.py", extra=filler) for number in range(tasks)), **options)


def chain(length):
    ids = [f"01-{number:02}" for number in range(1, length + 1)]
    return {id: sized_plan(id, wave=n + 1, needs=ids[n - 1 : n] if n else ()) for n, id in enumerate(ids)}


def project(plans, settings=None, files=0):
    repo = Repo.create(Path(tempfile.mkdtemp(dir=Path.home())) / "project")
    if files:
        module = "def function_{0}(value):\n    return value + {0}\n"
        repo.write({f"lib/p{n // 100}/module_{n}.py": module.format(n) for n in range(files)})
        repo.git("add", "lib")
    set_up(repo, plans, settings)
    return repo


def agent(seconds=None, validation=0, gate=None):
    """A reply for each task, then one for the result. `seconds` are for each plan's first reply."""

    def reply(request):
        if request.role == "validator":
            return Reply(result(verdict="pass"), delay=validation)
        tasks = re.findall(r"^Task (\d+): Write (\S+)", request.brief, re.MULTILINE)
        if request.turn >= len(tasks):
            return Reply(result(status="done", summary="The modules are written."))
        number, path = tasks[request.turn]
        code = (
            "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(40)).rstrip() + "\n"
        )
        delay = 0 if request.turn else (seconds or {}).get(request.plan, 0)
        wait = gate(request) if gate else None
        return Reply(write(path, code), finish(int(number), f"add {path}"), delay=delay, wait=wait)

    return reply


@dataclass
class Measured:
    seconds: float
    requests: list
    megabytes: float  # the orchestrator's peak resident memory


def measure(repo, script, *flags, code=0):
    with ScriptedModel(script) as model, tempfile.TemporaryFile() as log:
        began, peak = time.time(), 0
        child = psutil.Popen(
            [SEAWALL, "run", "1", *flags], cwd=repo.path, env=os.environ | model.env, stdout=log, stderr=log
        )
        while child.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, child.memory_info().rss)
            time.sleep(0.02)
        seconds = time.time() - began
        log.seek(0)
        assert child.returncode == code, log.read().decode()
    return Measured(seconds, model.requests, peak / 1e6)


def best_of(argv, cwd, times=7, feed=None):
    def once():
        began = time.perf_counter()
        subprocess.run(argv, cwd=cwd, input=feed, capture_output=True, check=True)
        return time.perf_counter() - began

    return min(once() for _ in range(times))
