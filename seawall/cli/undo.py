"""`seawall undo`."""

import click

from seawall.cli.output import say
from seawall.engine.order import read_order
from seawall.engine.questions import run_command
from seawall.engine.undoing import undo
from seawall.plans.find import find_plan
from seawall.workspace.project import find_project


@click.command()
@click.argument("name", metavar="PLAN")
@click.option("--ws", metavar="NAME", help="The workstream.")
def command(name: str, ws: str | None) -> None:
    """Revert a delivered PLAN and remove its SUMMARY, if the checkpoint passes without it.

    \b
    Example:
      seawall undo 05-02
    """
    project = find_project()
    phase, plan = find_plan(project.root, name, ws)
    undo(read_order(project, phase.folder, {}), plan, say)
    say(f"{plan.id} is undone. `{run_command(phase.number, {'ws': ws})}` does it again.")
