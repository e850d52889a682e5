"""`seawall approach`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from seawall.cli.output import say
from seawall.errors import SeawallError
from seawall.patterns.approach import APPROACHES, build_order, parse_approach
from seawall.settings import SETTINGS_FILE, is_set, load_settings, save_settings
from seawall.workspace.project import find_project


@click.command()
@click.argument("name", nargs=-1)
def command(name: tuple[str, ...]) -> None:
    """Show the order in which work is built, or set it: ground-up, balanced or ui-first.

    \b
    Examples:
      seawall approach           show the choice, and explain the three
      seawall approach ui-first  build screens first, in this project
    """
    root = project_folder()
    if chosen := " ".join(name).strip():
        _choose(root, parse_approach(chosen))
    else:
        _show(root)


def project_folder() -> Path:
    """The project's root, or outside a repository the current folder."""
    try:
        return find_project().root
    except SeawallError:
        return Path.cwd().resolve()


def refuse_home(root: Path) -> None:
    if root == Path.home().resolve():
        raise SeawallError(f"{root} is your home folder, where .claude/ is global. Go to your project first.")


def _show(root: Path) -> None:
    settings = load_settings(root)
    approach, when = settings["approach"], settings["approach_set_at"]
    note = f" (set {when})" if when else "" if is_set(root, "approach") else " (the default)"
    say(f"Approach: {approach}{note}\nThe order of work: {build_order(approach, root)}.\n")
    for name, meaning in APPROACHES.items():
        say(f"{'*' if name == approach else ' '} {name:<10} {meaning}")
    say("\nChange it with `seawall approach NAME`, or `/approach NAME` in Claude Code.")


def _choose(root: Path, approach: str) -> None:
    from seawall.crew.definitions import rewrite_approach

    refuse_home(root)
    try:
        previous = load_settings(root)["approach"]
    except SeawallError:
        previous = approach  # the old value may be what is wrong; saving refuses any other fault of the file
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    save_settings(root, {"approach": approach, "approach_set_at": now})
    rewrite_approach(root, approach)
    was = "" if previous == approach else f" (it was {previous})"
    say(f"Approach: {approach}{was}, saved in {SETTINGS_FILE}.")
    say(f"The order of work: {build_order(approach, root)}.")
    if was and any(root.glob(".planning/**/*PLAN.md")):
        stubs = "accepted" if approach == "ui-first" else "a fault"
        say(
            "\nThis project already has plans. From the next run, the change affects:\n"
            "  - how new phases are planned, and which of the ready plans starts first;\n"
            f"  - what executors and validators are told: stub data is {stubs}.\n"
            "Finished work and the plans already written stay as they are, dependencies included."
        )
