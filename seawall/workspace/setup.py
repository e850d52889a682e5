"""Making a worktree ready to run in: once, and again when what it depends on changes."""

import asyncio
import contextlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seawall.errors import SeawallError
from seawall.files import write_text
from seawall.guard.kinds import is_lockfile, is_manifest
from seawall.settings import SETTINGS_FILE, Settings
from seawall.workspace.install import included, node, python, submodules
from seawall.workspace.install.job import InstallError, Job, Listing, digest, execute, folders_of
from seawall.workspace.install.traces import Traces
from seawall.workspace.project import Project
from seawall.workspace.shell import Shell

KEPT = ("node_modules", ".venv", "target", ".gradle", ".tox", ".nox", ".mypy_cache", ".ruff_cache")


@dataclass(frozen=True)
class SetUp:
    failure: str = ""
    notes: tuple[str, ...] = ()  # each is given once for a worktree
    copied: tuple[str, ...] = ()


async def set_up(shell: Shell, project: Project, settings: Settings, marker: Path) -> SetUp:
    before = _recall(marker)
    memory = json.loads(json.dumps(before))
    notes: list[str] = []
    copied: tuple[str, ...] = ()
    failure = ""
    try:
        copied, notes = await asyncio.to_thread(_bring_files, shell.root, project, memory)
        for job in _jobs(shell, project, settings):
            notes += await _do(job, shell, memory.setdefault("jobs", {}))
    except (InstallError, SeawallError) as error:
        failure = str(error)
    except OSError as error:
        failure = f"The worktree could not be set up: {error}."
    finally:
        notes = [note for note in notes if note not in memory.setdefault("said", [])]
        memory["said"] = [*memory.get("said", []), *notes]
        if memory != before:
            write_text(marker, json.dumps(memory))
    return SetUp(failure, tuple(notes), copied)


def _recall(marker: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError):
        return dict(json.loads(marker.read_bytes()))
    return {}


def _bring_files(root: Path, project: Project, memory: dict[str, Any]) -> tuple[tuple[str, ...], list[str]]:
    copied = included.copy_included(project, root, memory.setdefault("included", {}))
    notes = submodules.check_out(project, root, memory.setdefault("submodules", {}))
    if "said" not in memory:
        notes += included.left_behind(project, copied)
    return copied, notes


def _jobs(shell: Shell, project: Project, settings: Settings) -> list[Job]:
    folders = folders_of(shell)
    command = settings["setup_command"]
    if command is None:
        return [*python.jobs(shell, project, folders), *node.jobs(shell, project, folders)]
    return [_own_command(shell, command, folders)] if command.strip() else []


def _own_command(shell: Shell, command: str, folders: Listing) -> Job:
    watched = [
        folder / name
        for folder, names in folders.items()
        for name in sorted(names)
        if is_manifest(name) or is_lockfile(name) or name.startswith("requirements")
    ]

    async def work(changed: bool) -> list[str]:
        await execute(shell, shell.cwd, command, f"Correct setup_command in {SETTINGS_FILE}.")
        return []

    return Job("setup_command", shell.cwd, digest(watched, command), work)


async def _do(job: Job, shell: Shell, done: dict[str, Any]) -> list[str]:
    key = f"{job.name} {job.folder.relative_to(shell.root)}"
    last = done.get(key, {})
    changed = last.get("digest") != job.digest
    # What it made may have gone since: reusing a worktree removes all but the KEPT folders.
    if not changed and all(os.path.lexists(shell.root / path) for path in last["made"]):
        return []
    done.pop(key, None)
    traces = await asyncio.to_thread(Traces, shell.root, job.folder)
    try:
        notes = await job.work(changed)
    except InstallError as error:
        if shell.cwd.is_relative_to(job.folder):
            raise
        notes = [str(error)]  # a package further down may be one that no plan touches
    finally:
        made = traces.undo()
    still_there = (path for path in (*last.get("made", ()), *job.makes) if os.path.lexists(shell.root / path))
    done[key] = {"digest": job.digest, "made": sorted({*made, *still_there})}
    return notes
