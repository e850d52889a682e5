"""Keeping disk use bounded, and stopping before a full disk looks like an agent's failure."""

import contextlib
import os
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from seawall.errors import UNFINISHED, SeawallError
from seawall.files import write_text
from seawall.workspace.project import Project

_LEAST_FREE = 50 * 2**20
_CACHE_SECONDS = 30 * 24 * 3600
_OWNER = "repository"  # a file in each cache, as old as the cache, that names the repository


def check_room(project: Project, exit_code: int = UNFINISHED) -> None:
    for place in (project.cache, project.common_dir, project.top):
        folder = next(one for one in (place, *place.parents) if one.exists())
        if (free := shutil.disk_usage(folder).free) < _LEAST_FREE:
            raise SeawallError(
                f"The disk that holds {folder} is full: {free >> 20} MB is free, and a run needs "
                f"{_LEAST_FREE >> 20}. No work is lost. Make room, then run again.",
                exit_code,
            )


@contextlib.contextmanager
def blaming_a_full_disk(project: Project) -> Iterator[None]:
    """Git, SQLite and Python each fail in their own words, and the last to fail would be the one heard."""
    try:
        yield
    except Exception:
        check_room(project)
        raise


def open_up(folder: Path) -> None:
    """Give the owner back what a tool took away: Go, for one, leaves its folders read-only."""
    folder.chmod(0o700)
    for parent, folders, files in os.walk(folder):
        for names, rights in ((folders, 0o700), (files, 0o400)):
            for path in (Path(parent, name) for name in names):
                if (mode := path.lstat().st_mode) & rights != rights and not path.is_symlink():
                    path.chmod(mode | rights)


def remove_tree(folder: Path) -> None:
    """Never follows a link."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        open_up(folder)
        shutil.rmtree(folder)


def is_stale(cache: Path) -> bool:
    """Nothing prunes the package caches in it, so the whole is made anew once a month."""
    owner = cache / _OWNER
    return owner.exists() and time.time() - owner.stat().st_mtime > _CACHE_SECONDS


def mark_cache(project: Project) -> None:
    if not (project.cache / _OWNER).exists():
        write_text(project.cache / _OWNER, str(project.common_dir))


def is_orphan(cache: Path) -> bool:
    """Whether its repository has been deleted or moved."""
    owner = cache / _OWNER
    return owner.exists() and not Path(os.fsdecode(owner.read_bytes())).exists()


def remove_orphans(project: Project) -> None:
    """Remove stale caches of repositories that are gone, unless an agent's unsaved files are in one."""
    for cache in project.cache.parent.glob("*"):
        with contextlib.suppress(OSError):  # another run may be at the same task
            if is_stale(cache) and is_orphan(cache) and not any(cache.glob("*/holder")):
                remove_tree(cache)
