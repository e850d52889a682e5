"""`seawall patterns`."""

import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from seawall.cli.approach import project_folder, refuse_home
from seawall.cli.output import complain, say, say_json
from seawall.crew.definitions import write_definitions
from seawall.patterns.examples import KINDS
from seawall.patterns.guidance import describe
from seawall.patterns.sources import list_files
from seawall.patterns.survey import TRAITS, Patterns, survey
from seawall.settings import load_settings
from seawall.text import count


@click.command()
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with null for what is unknown.")
@click.option("--write", is_flag=True, help="Also render the agent definitions into .claude/agents/.")
def command(folder: Path | None, as_json: bool, write: bool) -> None:
    """Show the conventions of the codebase, or of one FOLDER, as agents will be told them.

    \b
    Examples:
      seawall patterns           the whole project
      seawall patterns apps/web  one package of a monorepo
      seawall patterns --write   refresh .claude/agents/, keeping your edits
    """
    root = project_folder()
    found = survey(folder or root, list_files(folder or root))
    if as_json:
        say_json({"languages": {language: _as_json(patterns) for language, patterns in found.items()}})
    else:
        blocks = [_as_text(language, patterns) for language, patterns in found.items()]
        say("\n\n".join(blocks) or f"{folder or root} has no source files to learn from yet.")
    if write:
        refuse_home(root)
        written = write_definitions(root, load_settings(root))
        (complain if as_json else say)(f"\n{len(written)} agent definitions are in {written[0].parent}.")


def _as_json(patterns: Patterns) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for trait, value in patterns.traits.items():
        group, _, name = trait.rpartition(".")
        (nested.setdefault(group, {}) if group else nested)[name] = value
    examples = {kind: asdict(example) for kind, example in patterns.examples.items()}
    return nested | {
        "examples": dict.fromkeys(KINDS) | examples,
        "configured": patterns.configured,
        "files_read": patterns.files_read,
    }


def _as_text(language: str, patterns: Patterns) -> str:
    lines = [f"{language} ({count(patterns.files_read, 'file')} read)"]
    for trait, value in patterns.traits.items():
        origin = f"  (from {patterns.configured[trait]})" if trait in patterns.configured else ""
        if value is not None or trait in patterns.unsettled:
            lines.append(f"  {TRAITS[trait]:<28}{'unknown' if value is None else describe(value)}{origin}")
    for kind, example in patterns.examples.items():
        lines += ["", f"  A {kind}, from {example.path}:", textwrap.indent(example.code, "    ")]
    return "\n".join(lines)
