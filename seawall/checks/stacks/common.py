"""What the detectors share."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from seawall.errors import SeawallError
from seawall.files import read_text


class Step(NamedTuple):
    check: str
    command: str
    guessed: bool = False  # if it turns out not to apply, it is absent and nobody is asked


def text_of(folder: Path, *names: str) -> str:
    """These files' text. One that is missing or unreadable is no evidence of anything."""
    texts = []
    for name in names:
        with contextlib.suppress(SeawallError):
            if (folder / name).is_file():
                texts.append(read_text(folder / name))
    return "\n".join(texts)


def has(folder: Path, *names: str) -> bool:
    return any((folder / name).is_file() for name in names)


def up_to_top(folder: Path) -> Iterator[Path]:
    """The folder, then its parents as far as the top of its repository, if it is in one."""
    chain = [folder, *folder.parents]
    top = next((depth for depth, parent in enumerate(chain) if (parent / ".git").exists()), 0)
    yield from chain[: top + 1]
