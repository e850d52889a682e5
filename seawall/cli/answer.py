"""`seawall answer`."""

import click

from seawall.cli.driving import detach, resume_words
from seawall.cli.output import say
from seawall.engine.answering import give_answer
from seawall.engine.live import live_run
from seawall.errors import DONE
from seawall.workspace.project import find_project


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
    goes_on = not run.goal or choice.lower() in ("reject", "raise")
    if live_run(project) is not None:
        say(said or "Answered. The run picks it up.")
    elif resume and goes_on:
        say("Answered.")
        return detach(project, resume_words(run))
    else:
        say(said or f"Answered. Go on with `seawall run {run.number}`.")
    return DONE
