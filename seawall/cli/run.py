"""`seawall run`."""

from typing import Any

import click

from seawall.cli.output import say, say_json
from seawall.cli.views import schedule
from seawall.engine.order import read_order
from seawall.errors import DONE, SeawallError
from seawall.plans.find import find_phases
from seawall.workspace.project import find_project


@click.command()
@click.argument("phase", required=False)
@click.option("--dry-run", is_flag=True, help="Review the plans. Needs no credentials, and changes nothing.")
@click.option("--json", "as_json", is_flag=True, help="With --dry-run: print JSON.")
@click.option("--detach", is_flag=True, help="Go on in the background.")
@click.option("--review/--no-review", default=None, help="Hold passing work until you approve it.")
@click.option("--eager", is_flag=True, help="Start plans on work that is written but still being checked.")
@click.option(
    "--auto", is_flag=True, help="Approve human-verify checkpoints; take each decision's first option."
)
@click.option("--wave", type=click.IntRange(0), metavar="N", help="Run only this wave.")
@click.option("--gaps-only", is_flag=True, help="Run only the plans marked gap_closure.")
@click.option("--tdd", is_flag=True, help="Every task with a test must show it failing first.")
@click.option("--retry", is_flag=True, help="Give failed and skipped plans fresh counts.")
@click.option("--ws", metavar="NAME", help="The workstream.")
@click.option(
    "--no-transition",
    is_flag=True,
    expose_value=False,
    help="Accepted, as a run never starts the next phase.",
)
def command(phase: str | None, dry_run: bool, as_json: bool, detach: bool, **options: Any) -> int:
    """Run PHASE, or resume it. With no PHASE, take the next unfinished one.

    \b
    Examples:
      seawall run 5
      seawall run 3-5            several in turn, until one does not finish
      seawall run 5 --dry-run    waves, checks and anything suspect, for free
    """
    if phase is not None and not phase.strip():  # an unset variable in a script must not start spending
        raise SeawallError("PHASE is empty. Name a phase, or leave it out to take the next unfinished one.")
    project = find_project()
    given = {
        name: value
        for name, value in options.items()
        if value is not None and (value is not False or name == "review")
    }
    flags = given | {"selector": phase, "words": _words(given)}
    if as_json and not dry_run:
        raise SeawallError("--json goes with --dry-run. For a real run, use `seawall status --json`.")
    if not dry_run:
        from seawall.cli.starting import start

        return start(project, flags, detach)
    orders = [
        read_order(project, folder, flags) for folder in find_phases(project.root, phase, options["ws"])
    ]
    if as_json:
        documents = [schedule.as_json(order) for order in orders]
        say_json(documents[0] if len(documents) == 1 else documents)
    else:
        say("\n\n".join("\n".join(schedule.review(order)) for order in orders) or schedule.ALL_DONE)
    return DONE


def _words(given: dict[str, Any]) -> list[str]:
    """The flags that a resumed run keeps."""
    kept = {name.replace("_", "-"): value for name, value in given.items() if name != "retry"}
    return [
        f"--{name}" if value is True else f"--no-{name}" if value is False else f"--{name}={value}"
        for name, value in kept.items()
    ]
