"""`seawall stop`."""

import contextlib
import time

import click
import psutil

from seawall.cli.output import say
from seawall.engine.live import live_run, lock_path, refuse_agents, sole_run
from seawall.errors import UNFINISHED, SeawallError
from seawall.workspace.project import Project, find_project
from seawall.workspace.strays import end_strays

_PATIENCE = 10  # seconds for the run to save its agents' files; the agents themselves end at once


@click.command()
def command() -> None:
    """Stop the run and all its agents. Their work is kept, and `seawall run` resumes.

    \b
    Example:
      seawall stop
    """
    refuse_agents()
    project, began = find_project(), time.monotonic()
    live = live_run(project)
    holder = None
    while live is not None and not (holder := _holder(project, live.get("pid"))):
        if time.monotonic() - began > _PATIENCE:
            raise SeawallError(
                "The run is another user's, or in another container. Stop it there.", UNFINISHED
            )
        time.sleep(0.02)
        live = live_run(project)
    if holder:
        _end(project, holder)
    if project.state.exists():
        with sole_run(project, "stopping"):
            end_strays(str(project.state))
    say("Stopped. `seawall run` resumes." if holder else "No run is active.")


def _holder(project: Project, pid: int | None) -> psutil.Process | None:
    """The process, if it really has the lock. An id from a file may be stale, or another container's."""
    with contextlib.suppress(psutil.Error):
        if pid and str(lock_path(project)) in (file.path for file in psutil.Process(pid).open_files()):
            return psutil.Process(pid)
    return None


def _end(project: Project, run: psutil.Process) -> None:
    deadline = time.monotonic() + _PATIENCE
    with contextlib.suppress(psutil.NoSuchProcess):
        run.terminate()
        run.resume()  # in case of Ctrl-Z
        while _holder(project, run.pid):
            if time.monotonic() > deadline:
                run.kill()
            time.sleep(0.02)
