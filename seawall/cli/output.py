"""Printing. Text from plans, agents and tools must not be able to drive the terminal."""

import io
import json
import re
import shutil
import sys
import textwrap

import click

_CONTROLS = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)

# A character that the terminal's encoding lacks must not end a run.
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="replace")


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def say(text: str = "") -> None:
    click.echo(printable(text))


def say_prose(text: str) -> None:
    """At a terminal, sentences break between words. A pipe gets each whole."""
    say(wrapped(text, shutil.get_terminal_size().columns) if sys.stdout.isatty() else text)


def wrapped(text: str, width: int) -> str:
    """Indented lines and `commands` stay whole: they are tables, tools' output, or there to be pasted."""
    fill = textwrap.TextWrapper(
        width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    ).fill
    tied = re.sub(r"`[^`\n]*`", lambda command: command[0].replace(" ", "\0"), printable(text))
    lines = (line if line[:1].isspace() else fill(line) for line in tied.split("\n"))
    return "\n".join(lines).replace("\0", " ")


def complain(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))
