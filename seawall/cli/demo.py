"""`seawall demo`."""

import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import click

from seawall.cli.output import say
from seawall.errors import DONE, SeawallError
from seawall.guard.audit import read_log
from seawall.workspace.project import Project, find_project

_SCRIPTED = """\
The model's replies in this demo are scripted, so it costs nothing: the key and
the costs that it names are made up. The rest is real: the orchestrator, the
Claude Code CLI, its hooks, git and the tests.

The project is a small web app of tide tables, with 3 plans in 2 waves.
Watch for:
  1. Plans 01-01 and 01-02 run at the same time.
  2. 01-02 tries to edit a file of 01-01's, and is denied.
  3. Each passes alone, but together they fail the checkpoint.
     The debugger repairs that.
"""
_LIVE = """\
This demo calls the real model with your own credentials, and stops to ask at $5.
The project is a small web app of tide tables, with 3 plans in 2 waves.
"""


@click.command()
@click.option("--live", is_flag=True, help="Use the real model, with your own credentials. This costs money.")
@click.option("--clean", is_flag=True, help="Delete the demo's project afterwards.")
def command(live: bool, clean: bool) -> int:
    """Run a small phase in a temporary folder. The model's replies are scripted, so it needs no key.

    \b
    Examples:
      seawall demo          see parallel agents, a denied write and a repair
      seawall demo --live   give the same plans to the real model
    """
    from seawall.rehearsal.demo import create_project, run_phase

    if not shutil.which("git"):
        raise SeawallError("git is not installed. Install git 2.38 or later, then run again.")
    if live:
        from seawall.crew.credentials import billing_source

        billing_source()  # with no credentials, stop before anything is made
    say(_LIVE if live else _SCRIPTED)
    folder = Path(tempfile.mkdtemp(prefix="seawall-demo-")).resolve()
    try:
        create_project(folder)
        code = run_phase(folder, live)
        if code == DONE:
            _show_evidence(find_project(folder))
    finally:
        if clean:
            shutil.rmtree(folder)
    say("\nThe demo's project is deleted." if clean else _where(folder))
    return code


def _show_evidence(project: Project) -> None:
    """Read from what the run left behind, not from the script."""
    say("\nWhat the run left on record:")
    for entry in read_log(project.audit_log):
        if entry["decision"] == "deny":
            say(f"  Denied to {entry['plan']}: {entry['reason']}")
    for plan in sorted(project.root.glob(".planning/debug/*-PLAN.md")):
        say(f"  The debugger's plan: {plan.relative_to(project.root)}")
    say("  Commits on main:")
    for line in project.git("log", "--reverse", "--topo-order", "--no-merges", "--format=%h %s").splitlines():
        say(f"    {line}")


def _where(folder: Path) -> str:
    # After `make demo`, Seawall is only in the checkout's own environment.
    seawall = "seawall" if shutil.which("seawall") else f"{shlex.quote(sys.executable)} -m seawall"
    return (
        f"\nThe project is left in {folder}. Delete it when you have looked round:\n"
        f"  cd {shlex.quote(str(folder))}\n"
        f"  {seawall} audit   # what the agents were allowed and denied\n"
        f"  {seawall} report  # the run as one HTML page\n"
        "  python3 -m tides  # the app"
    )
