"""The user's project: where it is, and where Seawall keeps what belongs to it."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from seawall.errors import SeawallError
from seawall.settings import SETTINGS_FILE
from seawall.workspace.git import Git

_ABSOLUTE = re.compile(r"""(?<![\w.:/])(~|\$\{?HOME\}?)?(/[^\s"'`<>;&|\0]{1,300})""")


@dataclass(frozen=True)
class Project:
    root: Path  # the folder that holds .planning/
    top: Path  # the top of the user's checkout: the root, or a folder above it
    common_dir: Path

    @property
    def git(self) -> Git:
        return Git(self.top)

    @property
    def prefix(self) -> str:
        """What turns a path in the project into a path in the repository: "" or "apps/web/"."""
        return "" if self.root == self.top else f"{self.root.relative_to(self.top).as_posix()}/"

    @property
    def state(self) -> Path:
        return self.common_dir / "seawall"

    @property
    def audit_log(self) -> Path:
        return self.state / "audit.jsonl"

    @property
    def cache(self) -> Path:
        """Where worktrees live. Outside the repository, so that the user's tools never walk into them."""
        from platformdirs import user_cache_path

        return user_cache_path("seawall").resolve() / hashlib.sha256(bytes(self.common_dir)).hexdigest()[:12]


def find_project(start: Path | None = None) -> Project:
    here = (start or Path.cwd()).resolve()
    try:
        found = Git(here).run("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
    except FileNotFoundError:
        raise SeawallError("git is not installed. Install git 2.38 or later, then run again.") from None
    if found.returncode:
        said = found.stderr.decode(errors="replace").strip()
        if "not a git repository" not in said:
            raise SeawallError(f"git can't work in {here}: {said}")
        raise SeawallError(f"{here} is not in a git repository. Go to your project, or run `git init`.")
    top, common_dir = (Path(line).resolve() for line in os.fsdecode(found.stdout).splitlines())
    inside = (folder for folder in (here, *here.parents) if folder.is_relative_to(top))
    marked = (one for one in inside if (one / ".planning").is_dir() or (one / SETTINGS_FILE).is_file())
    return Project(next(marked, top), top, common_dir)


@lru_cache(maxsize=1)
def spellings(folder: Path, text: str) -> tuple[str, ...]:
    """The folder's own path, and the others by which the text may reach it: from `~`, or through a link."""
    paths = {Path(f"{'~' if home else ''}{rest}") for home, rest in _ABSOLUTE.findall(text)}
    named = {str(one) for path in paths for one in (path, *path.parents)} - {"~"}
    linked = (one for one in named if os.path.realpath(os.path.expanduser(one)) == str(folder))
    home = Path.home().resolve()
    from_home = [f"~/{folder.relative_to(home)}"] if home in folder.parents else []
    return tuple(sorted({str(folder), *from_home, *linked}))
