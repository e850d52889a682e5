"""`seawall stop`."""

import contextlib
import os
import signal
import time

import click

from seawall.cli.output import say
from seawall.engine.live import live_run, refuse_agents, sole_run
from seawall.workspace.project import find_project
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
    project, began, told = find_project(), time.monotonic(), 0
    while (live := live_run(project)) is not None:
        late = time.monotonic() - began > _PATIENCE
        if (pid := live.get("pid", 0)) and (pid != told or late):
            with contextlib.suppress(ProcessLookupError):
                os.kill(told := pid, signal.SIGKILL if late else signal.SIGTERM)
        time.sleep(0.02)
    if project.state.exists():
        with sole_run(project, "stopping"):
            end_strays(str(project.state))
    say("Stopped. `seawall run` resumes." if told else "No run is active.")
