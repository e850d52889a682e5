"""Editing .claude/settings.local.json, the file for one machine, so that every edit can be undone."""

import hashlib
import json
import os
import re
import shlex
import sys
from pathlib import Path

from seawall.bundle import BUNDLE
from seawall.cli.claude.entries import (
    MARK,
    Json,
    hook_command,
    hook_entries,
    our_hooks,
    without_ours,
    wrong_shape,
)
from seawall.crew.environment import config_folder
from seawall.data import parse_json
from seawall.errors import SeawallError
from seawall.files import read_text, write_text
from seawall.workspace.project import Project

LOCAL_SETTINGS = ".claude/settings.local.json"
LAUNCHER = BUNDLE / "hooks" / "launch.sh"

_MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))


def read_local(root: Path) -> Json:
    """The settings, or an error if Claude Code could not use them either."""
    path = root / LOCAL_SETTINGS
    advice = "Correct it, then run the command again. Nothing was changed."
    settings = parse_json(read_text(path), path, advice) if path.exists() else {}
    if fault := wrong_shape(settings):
        raise SeawallError(f"{path}: {fault}. {advice}")
    return dict(settings)


def settings_files(project: Project) -> list[Path]:
    """Claude Code's settings at every level, the weakest first."""
    folders = dict.fromkeys((project.top / ".claude", project.root / ".claude"))
    files = [
        config_folder() / "settings.json",
        *(folder / name for folder in folders for name in ("settings.json", "settings.local.json")),
        *(folder / "managed-settings.json" for folder in _MANAGED),
    ]
    return [path for path in files if path.is_file()]


def install_hooks(project: Project) -> list[str]:
    """Add the hooks, and the status line unless the user has one. Returns what the user should know."""
    path = project.root / LOCAL_SETTINGS
    before = read_local(project.root)
    if not our_hooks(before):
        _keep_original(project)
    if _is_tracked(project):
        for key, value in _git_values(project).items():
            project.git("config", "--local", key, value)
    places = _places(project)
    settings = without_ours(before)
    for event, groups in hook_entries(*places).items():
        settings["hooks"] = settings.get("hooks") or {}
        settings["hooks"].setdefault(event, []).extend(groups)
    own_line = path if "statusLine" in settings else _other_status_line(project)
    if not own_line:
        command = hook_command("status_line", *places)
        settings["statusLine"] = {"type": "command", "command": command, "refreshInterval": 2}
    if settings != before:
        _write(path, settings)
    _edit_exclude(project, add=not _is_tracked(project))
    if own_line:
        return [
            f"Your status line in {own_line} stays. `seawall status --line` prints progress to add to it."
        ]
    return []


def remove_hooks(project: Project) -> bool:
    """Take the entries out. If nothing else has changed, the file is again what it was, byte for byte."""
    path, backup = project.root / LOCAL_SETTINGS, _backup(project)
    before = read_local(project.root)
    settings = without_ours(before)
    if settings != before:
        original = backup.read_bytes().decode() if backup.exists() else None
        if original is not None and _same(settings, original):
            write_text(path, original)
        elif settings or original is not None:
            _write(path, settings)
        else:
            path.unlink()
    # If the file was made while git ignored it, what the user has put there since stays ignored.
    if backup.exists() or not path.exists():
        _edit_exclude(project, add=False)
    backup.unlink(missing_ok=True)
    project.git.run("config", "--local", "--remove-section", _git_section(project))
    return settings != before


def hooks_are_current(project: Project) -> bool:
    """Whether every hook is there, and runs this installation of Seawall."""
    if _is_tracked(project):
        stored = [project.git.maybe("config", key) for key in _git_values(project)]
        if stored != list(_git_values(project).values()):
            return False
    found = our_hooks(read_local(project.root))
    return all(hook in found for hook in our_hooks({"hooks": hook_entries(*_places(project))}))


def _places(project: Project) -> tuple[str, str]:
    """Some people commit the file all the same. Then the paths go in git's own configuration."""
    if not _is_tracked(project):
        return shlex.quote(str(LAUNCHER)), shlex.quote(sys.executable)
    launcher, python = (
        f'"$(git -C "${{CLAUDE_PROJECT_DIR:-.}}" config {shlex.quote(key)})"' for key in _git_values(project)
    )
    return launcher, python


def _git_section(project: Project) -> str:
    return f"seawall.{project.prefix}".rstrip(".")


def _git_values(project: Project) -> dict[str, str]:
    section = _git_section(project)
    return {f"{section}.launcher": str(LAUNCHER), f"{section}.python": sys.executable}


def _is_tracked(project: Project) -> bool:
    path = (project.root / LOCAL_SETTINGS).resolve()
    return project.git.ok("ls-files", "--error-unmatch", f":(literal){path}")


def _other_status_line(project: Project) -> Path | None:
    """Local settings outrank the project's and the user's, so a line here would hide theirs."""
    texts = ((path, path.read_bytes()) for path in settings_files(project))
    return next((path for path, text in texts if b'"statusLine"' in text and MARK.encode() not in text), None)


def _write(path: Path, settings: Json) -> None:
    """Write in the file's own indentation and line ends."""
    old = path.read_bytes().decode() if path.exists() else ""
    indent = re.search(r'^([ \t]+)"', old, re.MULTILINE)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    write_text(path, text.replace("\n", "\r\n") if "\r\n" in old else text)


def _same(settings: Json, original: str) -> bool:
    def filled(value: Json) -> Json:
        return value | {"hooks": {event: found for event, found in value.get("hooks", {}).items() if found}}

    return filled(settings) == filled(json.loads(original.lstrip("\ufeff").strip() or "{}"))


def _backup(project: Project) -> Path:
    return project.state / "init" / f"{_tag(project)}.json"


def _tag(project: Project) -> str:
    """Worktrees and the projects of a monorepo share git's folder. A tag outlasts a move."""
    return hashlib.sha256(os.fsencode(os.path.relpath(project.root, project.common_dir))).hexdigest()[:12]


def _keep_original(project: Project) -> None:
    path, backup = project.root / LOCAL_SETTINGS, _backup(project)
    backup.unlink(missing_ok=True)
    if path.exists():
        backup.parent.mkdir(parents=True, exist_ok=True)
        backup.touch(0o600)  # the settings may hold keys
        backup.write_bytes(path.read_bytes())


def _edit_exclude(project: Project, add: bool) -> None:
    path = project.common_dir / "info" / "exclude"
    lines = f"\n# seawall init {_tag(project)}\n**/{LOCAL_SETTINGS}\n".encode()
    old = path.read_bytes() if path.exists() else b""
    new = old.replace(lines, b"") + (lines if add else b"")
    if new != old:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(new)
