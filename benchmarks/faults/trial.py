"""One trial: run, be killed, run again, and look at what is left."""

import contextlib
import json
import multiprocessing
import os
import shutil
import signal
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.faults import project
from benchmarks.faults.agent import Agent
from benchmarks.faults.launcher import Kill, launch
from seawall.engine.store import Store
from seawall.rehearsal.model import ScriptedModel

# Each orchestrator is forked with its imports done, as they would be a third of a trial's cost.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [__name__, "seawall.cli.starting", "seawall.engine.running", "seawall.crew.conversation"]
)
_LONGEST_RUN = 200


@dataclass
class Trial:
    kill: Kill = field(default_factory=Kill)
    mishaps: dict[int, str] = field(default_factory=dict)

    killed: bool = False  # a run may have fewer moments than the one that was counted
    suffered: list[str] = field(default_factory=list)
    seconds: float = 0
    moments: dict[str, int] = field(default_factory=dict)
    outcome: dict[str, object] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def carry_out(trial: Trial, wanted: dict[str, object]) -> Trial:
    """`wanted` is an undisturbed run's outcome. The folder of a trial that goes wrong is kept."""
    home = Path(tempfile.mkdtemp(prefix="seawall-faults-")).resolve()
    folder, agent = home / "project", Agent(trial.mishaps)
    with ScriptedModel(agent) as model:
        env = _environment(home) | model.env
        project.create(folder, env)
        before, began = project.users_things(folder, env), time.monotonic()
        code = _run(agent, folder, env, trial.kill, log := home / "first.log")
        trial.seconds, trial.killed = time.monotonic() - began, code == -signal.SIGKILL
        if trial.killed:
            finished = _finished_tasks(folder, home / "state-when-killed")
            agent.worked_on.clear()
            code = _run(agent, folder, env, Kill(), log := home / "second.log")
            trial.problems += [f"task {n} of {plan} was redone" for plan, n in finished & {*agent.worked_on}]
        trial.problems += [f"left running: {command}" for command in _strays(home)]
    trial.suffered, trial.outcome = agent.suffered, project.outcome(folder, env)
    if code:
        trial.problems.append(f"exit code {code}: {log.read_text()[-600:]}")
    else:
        trial.moments = json.loads(log.with_suffix(".json").read_text())
    found = project.users_things(folder, env) | trial.outcome
    trial.problems += [
        f"{name}: {found[name]!r}, not {value!r}"
        for name, value in (before | wanted).items()
        if found[name] != value
    ]
    trial.problems.append(f"see {home}") if trial.problems else shutil.rmtree(home)
    return trial


def _run(agent: Agent, folder: Path, env: dict[str, str], kill: Kill, log: Path) -> int:
    orchestrator = _PROCESSES.Process(target=launch, args=(folder, env, kill, log))
    orchestrator.start()
    agent.orchestrator = orchestrator.pid or 0
    orchestrator.join(_LONGEST_RUN)
    orchestrator.terminate()
    orchestrator.join()
    return orchestrator.exitcode or 0


def _environment(home: Path) -> dict[str, str]:
    (home / ".gitconfig").write_text("[user]\nname = Trial\nemail = trial@example.com\n")
    own = {"HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / ".claude"), "GIT_CONFIG_NOSYSTEM": "1"}
    return own | {"PATH": os.environ["PATH"]}


def _finished_tasks(folder: Path, copy: Path) -> set[tuple[str, int]]:
    """Read from a copy, since opening the database would repair it for the next run."""
    copy.mkdir()
    for file in folder.glob(".git/seawall/state.db*"):
        shutil.copy(file, copy)
    store = Store(copy)
    jobs = [job for run in store.runs() for job in store.jobs(run).values()]
    return {(job.id, int(task)) for job in jobs for task in job.work.finished}


def _strays(home: Path) -> list[str]:
    """Found by the trial's own folder, and not by the tag that Seawall goes by."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if any(str(home) in text for text in (process.cwd(), *process.environ().values())):
                found.append(" ".join(process.cmdline())[:100])
    return found
