"""`seawall answer`."""

import os
import time

import click

from seawall.cli.driving import detach, resume_words
from seawall.cli.output import say
from seawall.engine.answering import give_answer, project_of, unsettled
from seawall.engine.live import live_run
from seawall.engine.questions import next_command
from seawall.engine.state import Run
from seawall.errors import DONE
from seawall.workspace.project import Project, find_project

_PATIENCE = 15  # seconds


@click.command()
@click.argument("question", metavar="ID")
@click.argument("choice")
@click.option("--note", default="", metavar="TEXT", help="Your reason or advice, for the next agent.")
@click.option("--resume", is_flag=True, help="If the run has stopped, start it again in the background.")
def command(question: str, choice: str, note: str, resume: bool) -> int:
    """Answer question ID. A live run picks the answer up; a stopped one resumes with it.

    \b
    Examples:
      seawall answer q1 approve
      seawall answer q2 reject --note "The button does nothing"
    """
    project = find_project()
    run, said = give_answer(project, question, choice, note)
    again = next_command(run)
    if said:
        say(said)
    elif _is_picked_up(project, run):
        say("Answered. The run has picked it up.")
    elif live_run(project) is not None:
        say(f"Answered. A run is busy here. If it ends without acting on this, go on with `{again}`.")
    elif resume:
        say("Answered.")
        return detach(project_of(run), resume_words(run))
    else:
        say(f"Answered. Go on with `{again}`.")
    return DONE


def _is_picked_up(project: Project, run: Run) -> bool:
    """A run often ends just after it asks, and then it is too late for the answer. So see which happens."""
    # A run waits for its notify command, so that must not wait for the run.
    deadline = time.monotonic() + (0 if "SEAWALL_EVENT" in os.environ else _PATIENCE)
    while True:
        live = live_run(project) is not None
        waiting = any(one.run == run.id and one.choice for one in unsettled(project).values())
        if not (run.goal or waiting):
            return True
        if not live or time.monotonic() > deadline:
            return False
        time.sleep(0.05)
