"""Printing. Text from plans, agents and tools must not be able to drive the terminal."""

import errno
import io
import json
import os
import re
import shutil
import sys
import textwrap
from typing import TextIO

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
    _write(printable(text), sys.stdout)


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
    _write(printable(text), sys.stderr)


def say_json(value: object) -> None:
    _write(json.dumps(value, indent=2), sys.stdout)


def _write(text: str, stream: TextIO) -> None:
    """A reader or a terminal that has gone away changes neither the work nor the exit code."""
    try:
        click.echo(text, stream)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EIO):
            raise
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
