"""The slash commands' files: whose they are, and copying them in and out of a project."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from seawall.bundle import BUNDLE
from seawall.crew.environment import config_folder
from seawall.files import read_text, write_text
from seawall.guard.checkout import common_dir, find_top, git_dir
from seawall.text import fingerprint

NAMES = ("execute-phase", "plan-phase", "phase-status", "phase-review", "approach", "scope")
PREFIX = "seawall:"

_MARK = b"\n# seawall: "
_FINGERPRINT = re.compile(r"^# fingerprint: (\w+)\s*\n", re.MULTILINE)


def is_ours(command: str, source: str, folder: Path) -> bool:
    """Whether the command that Claude Code is expanding is Seawall's, and not a namesake."""
    if command.startswith(PREFIX):
        return True
    if source != "projectSettings":
        return False
    nearest = next((path for one in _project_folders(folder) for path in _files(one, command)), None)
    return nearest is not None and _is_marked(nearest)


def install_commands(root: Path) -> list[str]:
    """Copy the commands in, and return what the user should know. A namesake keeps the bare name."""
    notes = []
    for name in NAMES:
        bare, prefixed = _places(root, name)
        rival = _rival(root, name)
        place, unused = (prefixed, bare) if rival else (bare, prefixed)
        if rival:
            notes.append(f"/{name} is taken by {rival}, so Seawall's is /{PREFIX}{name}.")
        if _is_unedited(unused):
            unused.unlink()
        if os.path.lexists(place) and not _is_unedited(place):
            notes.append(f"{place.relative_to(root)} has your edits, so it was left as it is.")
        else:
            text = read_text(BUNDLE / "commands" / f"{name}.md")
            write_text(place, text.replace("\n", f"\n# fingerprint: {fingerprint(text)}\n", 1))
    return notes


def remove_commands(root: Path) -> list[Path]:
    """Delete the copies that the user has not edited, and return their paths."""
    removed = [path for name in NAMES for path in _places(root, name) if _is_unedited(path)]
    for path in removed:
        path.unlink()
    return removed


def installed_commands(root: Path) -> dict[str, Path]:
    return {name: path for name in NAMES for path in _places(root, name) if _is_marked(path)}


def _places(root: Path, name: str) -> tuple[Path, Path]:
    folder = root / ".claude" / "commands"
    return folder / f"{name}.md", folder / "seawall" / f"{name}.md"


def _rival(root: Path, name: str) -> Path | None:
    """Another command or skill of this name, at any level."""
    folders = [*_project_folders(root), config_folder(), *_plugin_folders()]
    return next((path for folder in folders for path in _files(folder, name) if not _is_marked(path)), None)


def _project_folders(start: Path) -> list[Path]:
    """Where Claude Code looks, the nearest first. A linked worktree falls back on the main checkout."""
    main = [Path(common_dir(git_dir(top))).parent] if (top := find_top(str(start))) else []
    inside = [folder for folder in (start, *start.parents) if folder.is_relative_to(top or "/")]
    return [folder / ".claude" for folder in (*inside, *main)]


def _files(folder: Path, name: str) -> Iterator[Path]:
    """What defines /name in a folder. A skill wins over a command."""
    paths = (folder / "skills" / name / "SKILL.md", folder / "commands" / f"{name}.md")
    return (path for path in paths if os.path.lexists(path))


def _plugin_folders() -> list[Path]:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):  # not our format
        plugins = json.loads((config_folder() / "plugins" / "installed_plugins.json").read_bytes())["plugins"]
        return [Path(install["installPath"]) for installs in plugins.values() for install in installs]
    return []


def _is_marked(path: Path) -> bool:
    return path.is_file() and _MARK in path.read_bytes()


def _is_unedited(path: Path) -> bool:
    text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
    stamp = _FINGERPRINT.search(text)
    return stamp is not None and stamp[1] == fingerprint(_FINGERPRINT.sub("", text))
