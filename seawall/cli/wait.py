"""`seawall wait`."""

import time

import click

from seawall.cli.output import say_prose
from seawall.cli.views.closing import closing_report, question_text
from seawall.cli.views.words import no_run
from seawall.engine.answering import unsettled
from seawall.engine.live import live_run
from seawall.engine.snapshot import take_snapshot
from seawall.errors import WAITING, SeawallError
from seawall.workspace.project import find_project


@click.command()
@click.option("--end", is_flag=True, help="Wait for the end, whatever is asked on the way.")
def command(end: bool) -> int:
    """Wait until a detached run ends or asks something new, then report and exit with its code.

    \b
    Example:
      seawall run 5 --detach && seawall wait --end
    """
    project = find_project()
    known = unsettled(project)
    while live_run(project) is not None:
        asked = () if end else unsettled(project).values()
        if new := [question for question in asked if question.name not in known and not question.choice]:
            say_prose("\n\n".join(map(question_text, new)))
            return WAITING
        time.sleep(0.1 if end else 0.5)
    if not (seen := take_snapshot(project)):
        raise SeawallError(no_run(None))
    say_prose(closing_report(seen))
    return seen.exit_code
