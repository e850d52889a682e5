"""Walls as bubblewrap's mounts (Linux)."""

import os
from collections.abc import Iterator
from pathlib import Path

from seawall.workspace.caches import user_cache
from seawall.workspace.walls import Walls

# The scratch folder again, for when its own path leaves no room for a socket's name (108 bytes in all).
SHORT_TMP = "/run/tmp"

# /run is emptied, as its sockets (D-Bus, systemd, container engines, key agents) lead out of the sandbox.
# These hold name resolution, NixOS's programs and local databases.
_KEPT_IN_RUN = ("systemd/resolve", "nscd", "current-system", "opengl-driver", "postgresql", "mysqld")

# The command's shell is process 1, so that the kernel has ended all the others by the time that it exits.
_OPTIONS = "--unshare-user-try --unshare-pid --unshare-ipc --as-pid-1 --die-with-parent --new-session"
_BASE = "--cap-drop ALL --ro-bind / / --dev /dev --proc /proc"

Mounts = dict[str, tuple[str, ...]]  # where, and the words that come before that


def arguments(walls: Walls, scratch: Path) -> list[str]:
    replaced: Mounts = {
        "/run": ("--tmpfs",),
        os.path.realpath("/tmp"): ("--bind", str(scratch)),
        SHORT_TMP: ("--bind", str(scratch)),
    }
    if (cache := user_cache()).is_dir():
        replaced[str(cache)] = ("--bind", str(walls.packages))
    shown: Mounts = {path: ("--ro-bind", path) for path in _shown_through(walls, replaced)}
    shown |= {str(path): ("--bind", str(path)) for path in walls.writable if path.exists()}
    shown |= {
        str(path): ("--ro-bind", str(path))
        for path in (*walls.read_only, walls.docker)
        if path and path.exists()
    }
    mounts = replaced | _masks(walls, replaced, shown) | shown
    words = f"{_OPTIONS} {_BASE}".split() + ([] if walls.network else ["--unshare-net"])
    for where in sorted(mounts):  # a folder sorts before what is in it
        words += [*mounts[where], where]
    for where in (where for where, how in mounts.items() if how == ("--tmpfs",)):
        words += ["--remount-ro", where]
    return [*words, "--"]


def _shown_through(walls: Walls, replaced: Mounts) -> Iterator[str]:
    shown: Mounts = {str(path): () for path in walls.writable}  # what is in these stays writable
    system = (os.path.realpath("/etc/resolv.conf"), *(f"/run/{name}" for name in _KEPT_IN_RUN))
    for path in sorted({*system, *map(str, walls.needed)}):
        cover = _nearest(path, replaced | shown)
        if cover in replaced and cover != path and os.path.exists(path):
            # In /tmp, show the whole top folder: a tool's libraries and a project's neighbours are in it.
            whole = "/".join(path.split("/")[:3]) if cover == "/tmp" else path
            shown[whole] = ()
            yield whole


def _masks(walls: Walls, replaced: Mounts, shown: Mounts) -> Mounts:
    masks: Mounts = {}
    for path in sorted((path for path in (*walls.hidden, *walls.censored) if os.path.exists(path)), key=str):
        cover = _nearest(str(path), replaced | masks | shown)
        # Seawall's own folder is masked even so, or its mount points would be writable.
        out_of_sight = cover and cover not in shown and not (walls.packages or path).is_relative_to(path)
        if not out_of_sight:
            copy = walls.censored.get(path, walls.blank)
            masks[str(path)] = ("--tmpfs",) if path.is_dir() else ("--ro-bind", str(copy))
    return masks


def _nearest(path: str, mounts: Mounts) -> str:
    """The mount that decides what is seen at this path, or nothing for the root."""
    while path and path not in mounts:
        path = path.rpartition("/")[0]
    return path
