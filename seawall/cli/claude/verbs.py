"""Running Seawall's verbs from a hook. The arguments are a list, which no shell sees."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from seawall.cli.output import printable
from seawall.workspace import process

# -P keeps the user's own folder off the import path.
_SEAWALL = (sys.executable, "-P", "-m", "seawall")
_WEEK = 7 * 24 * 3600


def call(folder: Path, *args: str) -> tuple[int, str]:
    """A verb's exit code, and all that it printed."""
    environment = process.clean_environment() | {"PYTHONIOENCODING": "utf-8", "NO_COLOR": "1"}
    done = process.run([*_SEAWALL, *args], folder, environment, timeout=_WEEK)
    return done.returncode, printable((done.stdout + done.stderr).decode(errors="replace")).strip("\n")


def spelling() -> str:
    """How a shell on this machine reaches this installation. It need not be on PATH."""
    script = Path(sys.executable).with_name("seawall")
    if not script.is_file():
        return shlex.join(_SEAWALL)
    on_path = shutil.which("seawall")
    return "seawall" if on_path and os.path.samefile(on_path, script) else shlex.quote(str(script))


def split_arguments(text: str) -> list[str]:
    """Quotes group words. An apostrophe that closes nothing, as in "it's", is text."""
    words = shlex.shlex(text.translate(str.maketrans("“”", '""')), posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    words.whitespace += "\u00a0"
    if not any(word.startswith("'") for word in text.split()):
        words.quotes = '"'
    try:
        return list(words)
    except ValueError:
        return text.split()
