"""The codebase's conventions, as a few lines for an agent's prompt."""

from collections.abc import Sequence
from pathlib import Path


def guidance(root: Path, files: Sequence[str] = ()) -> str:
    return "## Conventions\nWrite code that looks like the files around it."
