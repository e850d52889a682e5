"""Which sandbox this machine has, and what it lets a command touch."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from seawall.guard.secrets import learn
from seawall.settings import Settings
from seawall.workspace import bubblewrap, hidden, process, seatbelt
from seawall.workspace.caches import find_caches
from seawall.workspace.environment import inherited, tool_folders
from seawall.workspace.project import Project
from seawall.workspace.walls import Walls

Kind = Literal["bubblewrap", "sandbox-exec", "none"]

_INSTALL = "Install bubblewrap (`sudo apt install bubblewrap` or `sudo dnf install bubblewrap`)"
_ALLOW = (
    "bubblewrap needs unprivileged user namespaces: allow them for it (AppArmor, or the container's options)"
)


@dataclass(frozen=True)
class Sandbox:
    kind: Kind
    project: Project
    settings: Settings
    walls: Walls
    variables: dict[str, str]  # what commands inherit
    program: str = ""
    remedy: str = ""  # why there is no sandbox, and what to do

    def describe(self) -> str:
        if self.kind == "none":
            unenforced = "" if self.walls.network else ', and "network": false is NOT enforced'
            return (
                "No sandbox: commands have resource limits and no credential variables, but can read and "
                f"write whatever you can{unenforced}. {self.remedy}."
            )
        network = "on" if self.walls.network else "off"
        docker = ", Docker allowed (which can reach past all this)" if self.walls.docker else ""
        return (
            f"Sandbox: {self.kind}. Commands write only to their worktree, a temporary folder and package "
            f"caches; credentials hidden, network {network}{docker}."
        )

    def confine(self, walls: Walls, scratch: Path) -> list[str]:
        """The words that go before a command, to keep it inside `walls` and end all that it starts."""
        if self.kind == "bubblewrap":
            return [self.program, *bubblewrap.arguments(walls, scratch)]
        keeper = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py"))]
        return [*keeper, self.program, *seatbelt.arguments(walls)] if self.program else keeper


def probe_sandbox(project: Project, settings: Settings, docker: bool = False) -> Sandbox:
    """Try the sandbox on a real command: being installed does not mean that the kernel allows it."""
    files = hidden.in_checkout(project)
    # A worktree may hold copies that its programs need, so their values are hidden in what programs print.
    learn(hidden.env_credentials(project, files))
    socket = docker_socket() if docker else None
    variables = inherited(settings["sandbox.variables"])
    if socket:
        variables["DOCKER_HOST"] = f"unix://{socket}"
    bare = Sandbox("none", project, settings, Walls(network=settings["network"]), variables)
    mac = sys.platform == "darwin"
    program = shutil.which("sandbox-exec" if mac else "bwrap")
    if not program:
        return replace(bare, remedy="Put /usr/bin, which holds sandbox-exec, on PATH" if mac else _INSTALL)
    kind: Kind = "sandbox-exec" if mac else "bubblewrap"
    sandbox = _furnish(replace(bare, kind=kind, program=program), socket, files)
    if said := _fault(sandbox):
        advice = "Start Seawall from outside any other sandbox" if mac else _ALLOW
        return replace(bare, remedy=f"{Path(program).name} is installed but failed ({said}). {advice}")
    return sandbox


def docker_socket() -> Path | None:
    return next(iter(hidden.docker_sockets()), None)


def _furnish(sandbox: Sandbox, socket: Path | None, secret_files: list[Path]) -> Sandbox:
    project, settings = sandbox.project, sandbox.settings
    caches = find_caches(project)
    readable, writable = (
        [(project.root / os.path.expanduser(name)).resolve() for name in settings[key]]
        for key in ("sandbox.readable", "sandbox.writable")
    )
    variables = sandbox.variables | caches.variables
    theirs = {name: value for name, value in variables.items() if name not in caches.variables}
    secrets = [path for path in hidden.secret_paths(secret_files) if path not in (*readable, socket)]
    censored = {path: copy for path, copy in hidden.censored_copies(project).items() if path not in readable}
    walls = Walls(
        network=settings["network"],
        docker=socket,
        packages=caches.private,
        writable=(caches.private, *caches.shared, *writable),
        read_only=tuple(readable),
        needed=(project.top, project.common_dir, *caches.borrowed, *tool_folders(project, theirs)),
        hidden=(*secrets, project.state, project.cache.parent),
        censored=censored,
        blank=hidden.stand_in(project, ""),
    )
    return replace(sandbox, walls=walls, variables=variables)


def _fault(sandbox: Sandbox) -> str:
    """What went wrong with a trivial command, or nothing."""
    scratch = sandbox.project.cache / "probe"
    scratch.mkdir(exist_ok=True)
    try:
        argv = [*sandbox.confine(sandbox.walls, scratch), "/bin/sh", "-c", ":"]
        done = process.run(argv, Path("/"), sandbox.variables, timeout=20)
    except (OSError, subprocess.TimeoutExpired) as error:
        return getattr(error, "strerror", "no answer")
    said = " ".join(done.stderr.decode(errors="replace").split())[:200]
    return (said or f"exit code {done.returncode}") if done.returncode else ""
