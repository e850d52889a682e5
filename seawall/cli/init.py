"""`seawall init`: install the commands, agents and hooks into a project, or take them out."""

import contextlib
from pathlib import Path

import click

from seawall.cli.approach import command as set_approach
from seawall.cli.approach import refuse_home
from seawall.cli.claude.commands import install_commands, installed_commands, remove_commands
from seawall.cli.claude.local_settings import LOCAL_SETTINGS, install_hooks, read_local, remove_hooks
from seawall.cli.driving import at_terminal
from seawall.cli.output import say
from seawall.crew.definitions import ROLES, definition_path, remove_definitions, write_definitions
from seawall.files import read_text, write_text
from seawall.guard.conversation import scope_file
from seawall.patterns.approach import APPROACHES, parse_approach
from seawall.settings import SCHEMA_PATH, SETTINGS_FILE, is_set, load_settings, save_settings
from seawall.workspace.project import Project, find_project

_SCHEMA_COPY = "seawall.schema.json"


@click.command()
@click.option("--approach", metavar="NAME", help="The order of work: ground-up, balanced or ui-first.")
@click.option("--remove", is_flag=True, help="Take out what init put in. Files that you edited stay.")
def command(approach: str | None, remove: bool) -> None:
    """Install the slash commands, agents and hooks into this project's .claude/ folder.

    Your own commands, hooks and status line stay as they are. Run it again after an upgrade or a move.

    \b
    Examples:
      seawall init                      install, or bring up to date
      seawall init --approach ui-first  choose the approach without being asked
      seawall init --remove             take it all out again
    """
    if remove and approach is not None:
        raise click.UsageError("--approach and --remove can't be used together.")
    project = find_project()
    refuse_home(project.root)
    read_local(project.root)  # whatever is malformed stops us before the first write
    if remove:
        _remove(project)
    else:
        _install(project, None if approach is None else parse_approach(approach))


def _install(project: Project, approach: str | None) -> None:
    root = project.root
    load_settings(root)
    if approach := approach or _offer_approach(root):
        click.get_current_context().invoke(set_approach, name=(approach,))
    _link_schema(root, add=bool(approach))
    settings = load_settings(root)
    agents = write_definitions(root, settings)
    notes = install_commands(root) + install_hooks(project)
    names = {name: _typed(path) for name, path in installed_commands(root).items()}
    say(f"Seawall is installed in {root}:")
    say(f"  Commands  {' '.join(names.values())}")
    say(f"  Agents    {len(agents)} in .claude/agents/, with this codebase's patterns")
    say(f"  Hooks     in {LOCAL_SETTINGS}, for this machine only")
    say(f"  Approach  {settings['approach']}")
    for note in notes:
        say(note)
    start, plan = (names.get(name, f"/{name}") for name in ("execute-phase", "plan-phase"))
    say(f"Start Claude Code in that folder, and type {start if (root / '.planning').is_dir() else plan}.")


def _typed(path: Path) -> str:
    return f"/seawall:{path.stem}" if path.parent.name == "seawall" else f"/{path.stem}"


def _offer_approach(root: Path) -> str | None:
    """Any answer is stored, the default too, so the question never comes again."""
    if is_set(root, "approach") or not at_terminal():
        return None
    say("In which order should agents build things? You can change it later with /approach.")
    for name, meaning in APPROACHES.items():
        say(f"  {name:<10} {meaning}")
    choices = click.Choice(list(APPROACHES), case_sensitive=False)
    return str(click.prompt("Approach", default="balanced", type=choices, show_choices=False))


def _link_schema(root: Path, add: bool) -> None:
    """Editors need the schema at a path that is the same on every machine, so the project gets a copy."""
    if add and not is_set(root, "$schema"):
        save_settings(root, {"$schema": f"./{_SCHEMA_COPY}"})
    if load_settings(root)["$schema"] == f"./{_SCHEMA_COPY}":
        write_text(root / ".claude" / _SCHEMA_COPY, read_text(SCHEMA_PATH))


def _remove(project: Project) -> None:
    root, folder = project.root, project.root / ".claude"
    had_hooks = remove_hooks(project)
    removed = remove_commands(root) + remove_definitions(root)
    if not (had_hooks or removed):
        say(f"There was nothing of `seawall init` to remove in {root}.")
        return
    Path(scope_file(str(project.top))).unlink(missing_ok=True)  # or it would return with the hooks
    for empty in (folder / "commands" / "seawall", folder / "commands", folder / "agents", folder):
        with contextlib.suppress(OSError):
            empty.rmdir()
    say(f"Seawall's commands, agents and hooks are removed from {root}.")
    yours = [*installed_commands(root).values(), *(definition_path(root, role) for role in ROLES)]
    for path in (*yours, root / SETTINGS_FILE):
        if path.exists():
            say(f"Kept, as it holds your own choices: {path.relative_to(root)}")
