"""`seawall report`."""

from pathlib import Path

import click

from seawall.cli.output import say
from seawall.cli.views.words import no_run
from seawall.engine.snapshot import take_snapshot
from seawall.errors import SeawallError
from seawall.workspace.project import find_project


@click.command()
@click.argument("phase", required=False)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Write it here, or to standard output for -. By default it goes under .git/seawall/.",
)
def command(phase: str | None, output: Path | None) -> None:
    """Write the latest run, or the run of PHASE, as one HTML page that works offline.

    \b
    Examples:
      seawall report
      seawall report 5 --output phase-5.html
    """
    from seawall.cli.views.report.page import report_page

    project = find_project()
    if not (seen := take_snapshot(project, phase)):
        raise SeawallError(no_run(phase))
    page = report_page(project, seen).encode()
    if str(output) == "-":
        return click.echo(page)
    file = (output or project.state / f"report-{seen.run.number}.html").expanduser().absolute()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(page)
    except OSError as error:
        raise SeawallError(
            f"{file} can't be written: {error.strerror}. Name another with --output."
        ) from None
    say(f"Wrote {file}\nOpen {file.as_uri()}")
