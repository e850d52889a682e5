"""What a command may touch, in terms that both sandboxes can enforce."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Walls:
    """All else is read-only. Paths have their links resolved, and the rule on the longest path wins."""

    network: bool
    docker: Path | None = None
    packages: Path | None = None  # stands in for the user's cache folder
    writable: tuple[Path, ...] = ()
    read_only: tuple[Path, ...] = ()
    needed: tuple[Path, ...] = ()  # stay readable even inside a folder that is replaced, such as /tmp
    hidden: tuple[Path, ...] = ()
    censored: Mapping[Path, Path] = field(default_factory=dict)  # a file, and its copy without credentials
    blank: Path = Path("/dev/null")  # stands in for a hidden file
