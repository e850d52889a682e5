"""Finding the Python that the user works with."""

import base64
import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

from seawall.workspace.project import Project


def users_environment(project: Project, folder: Path | None = None) -> Path | None:
    """The virtual environment that the user made for a folder of their checkout, or for one above it."""
    start = folder or project.root
    for level in (one for one in (start, *start.parents) if one.is_relative_to(project.top)):
        # Poetry keeps its own elsewhere, named after a digest of the project's path.
        digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(level)).digest()).decode()[:8]
        poetry = (user_cache_path("pypoetry") / "virtualenvs").glob(f"*-{digest}-py*")
        for candidate in (level / ".venv", level / "venv", *sorted(level.glob("*/")), *sorted(poetry)):
            if os.path.isfile(candidate / "pyvenv.cfg") and os.path.exists(candidate / "bin" / "python"):
                return candidate
    return None


def base_of(environment: Path) -> Path | None:
    """The installation that a virtual environment was made from."""
    try:
        lines = (environment / "pyvenv.cfg").read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return None
    homes = (line.partition("=")[2].strip() for line in lines if line.startswith("home"))
    return next((Path(home).parent for home in homes), None)
