"""`seawall wait`."""

import time

import click

from seawall.cli.output import say
from seawall.cli.views.closing import closing_report, question_text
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
    seen = take_snapshot(project)
    known = {question.id for question in seen.questions} if seen else set()
    while live_run(project) is not None:
        seen = None if end else take_snapshot(project)
        if seen and (new := [question for question in seen.questions if question.id not in known]):
            say("\n\n".join(map(question_text, new)))
            return WAITING
        time.sleep(0.1 if end else 0.5)
    if not (seen := take_snapshot(project)):
        raise SeawallError("Nothing has run here yet. Start with `seawall run PHASE`.")
    say(closing_report(seen))
    return seen.exit_code
