"""Python dependencies: a fresh .venv that borrows the user's packages, and installs what they lack."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from seawall.workspace.environment import BORROWED
from seawall.workspace.install.job import InstallError, Job, Listing, content, digest, execute, stays_inside
from seawall.workspace.install.requirements import Needs, lacking, read_needs, requirement_lists
from seawall.workspace.interpreters import users_environment
from seawall.workspace.project import Project
from seawall.workspace.shell import Shell

_LOCKS = ("uv.lock", "poetry.lock")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", *_LOCKS)
_PIP = ".venv/bin/python -m pip install --quiet --disable-pip-version-check"
_INVENTORY = (
    "import json, platform; from importlib import metadata as m; "
    "print(json.dumps([platform.python_version(), "
    '{d.metadata["Name"] or "": d.version for d in reversed(list(m.distributions()))}]))'
)


def jobs(shell: Shell, project: Project, folders: Listing) -> Iterator[Job]:
    workspace: Path | None = None
    served = False  # whether the project's own folder has an environment
    for folder, names in folders.items():
        declares = any(name in _MANIFESTS or "requirements" in name for name in names)
        if not (declares or folder == shell.cwd) or (workspace and folder.is_relative_to(workspace)):
            continue
        if b"[tool.uv.workspace]" in content(folder / "pyproject.toml"):
            workspace = folder
        elif folder in shell.cwd.parents and not folders.get(shell.cwd, set()).isdisjoint(_MANIFESTS):
            continue  # a package above the project that has nothing to do with it
        theirs = project.top / folder.relative_to(shell.root)
        source = users_environment(project, theirs)
        if served and names.isdisjoint(_LOCKS) and source == users_environment(project):
            continue  # a part of that project, for which the user keeps no environment of its own
        needs = read_needs(folder)
        if source or needs.is_project or any(needs.lists.values()):
            served = served or folder == shell.cwd
            # The user's site folder changes when they install something.
            stamps = (
                [site.stat().st_mtime_ns for site in source.glob("lib/*/site-packages")] if source else []
            )
            members = [
                one / "pyproject.toml" for one in folders if folder == workspace and folder in one.parents
            ]
            version = digest([*_manifests(folder), *members], source, stamps)
            work = _Environment(shell, project, folder, theirs, source, needs).install
            yield Job(
                "python", folder, version, work, (str(folder.relative_to(shell.root) / ".venv/bin/python"),)
            )


def _manifests(folder: Path) -> list[Path]:
    return [folder / name for name in (*_MANIFESTS, *requirement_lists(folder))]


@dataclass(frozen=True)
class _Environment:
    shell: Shell
    project: Project
    folder: Path
    theirs: Path  # the same folder in the user's checkout
    source: Path | None  # the user's virtual environment
    needs: Needs

    async def install(self, changed: bool) -> list[str]:
        same = digest(_manifests(self.folder)) == digest(_manifests(self.theirs))
        as_theirs = same and self.source is not None
        # Otherwise what is there stays: an agent may have just installed into it.
        if as_theirs or not (self.folder / ".venv/bin/python").exists():
            await self._borrow()
        self._point_at_worktree()
        self._take_their_name()
        notes = []
        if commands := await self._commands(same, as_theirs):
            try:
                for command in commands:
                    await self._run(command)
            except InstallError as error:
                essential = [*self.needs.runtime, *self.needs.lists.get("requirements.txt", ())]
                if not as_theirs and lacking(essential, *await self._inventory()):
                    raise
                notes = [f"Going on with the Python packages that you have installed. {error}"]
            self._point_at_worktree()  # uv makes the environment anew if it wants another Python
        if (not commands or notes) and stays_inside(self.shell.root, self.folder / BORROWED):
            (self.folder / BORROWED).unlink(missing_ok=True)
            (self.folder / BORROWED).touch()
        return notes

    async def _commands(self, same: bool, as_theirs: bool) -> list[str]:
        needs, have = self.needs, await self._inventory()
        missing = lacking([*needs.runtime, *needs.development], *have)
        lists = [
            name
            for name, lines in needs.lists.items()
            if lacking(lines, *have) or (not same and _has_links(lines))
        ]
        no_script = not same and not all(
            (self.folder / ".venv/bin" / name).exists() for name in needs.scripts
        )
        commands = [f"{_PIP} -r {shlex.quote(name)}" for name in lists]
        if tool := self._locking_tool():
            relocked = any(content(self.folder / name) != content(self.theirs / name) for name in _LOCKS)
            return [tool, *commands] if missing or no_script or relocked or not self.source else commands
        if missing:
            commands.append(f"{_PIP} {shlex.join(missing)}")
        # An environment of the user's own already has the project's metadata, if they wanted it there.
        if needs.is_built and not as_theirs and (missing or no_script or needs.is_opaque):
            commands.append(f"{_PIP} -e .")
        return commands

    def _locking_tool(self) -> str:
        if (self.folder / "uv.lock").exists() and self._has("uv"):
            # Commands write no bytecode, so libraries would otherwise be compiled at every start.
            return "uv sync --inexact --compile-bytecode" + "".join(
                f" --extra {name}" for name in self.needs.extras
            )
        if self.needs.is_poetry and self._has("poetry"):
            # An agent may have edited only pyproject.toml. The lockfile is put back afterwards.
            relock = "poetry check --lock -q || poetry lock -n --no-update 2>/dev/null || poetry lock -n"
            return f"{{ {relock}; }} && poetry install -n"
        return ""

    def _has(self, program: str) -> bool:
        return bool(
            shutil.which(program, path=f"{self.folder}/.venv/bin:{self.shell.sandbox.variables.get('PATH')}")
        )

    async def _borrow(self) -> None:
        python = shlex.quote(f"{self.source}/bin/python") if self.source else "python3"
        words = shlex.join([str(self.project.top), str(self.shell.root)])
        source = Path(__file__).with_name("borrow.py").read_text(encoding="utf-8")
        # Read from stdin, with the project's folder taken off the path: it may hold a module called `venv`.
        start = shlex.quote("import sys; del sys.path[0]; exec(sys.stdin.read())")
        await self._run(
            f"rm -rf .venv; {python} -c {start} {words} <<'END-OF-BORROW'\n{source}\nEND-OF-BORROW"
        )

    def _point_at_worktree(self) -> None:
        """Put the project ahead of any copy of it among the borrowed packages, editable or not."""
        for site in self.folder.glob(".venv/lib/*/site-packages") if self.needs.is_project else ():
            if stays_inside(self.shell.root, pointer := site / "0-worktree.pth"):
                pointer.unlink(missing_ok=True)
                pointer.write_bytes(os.fsencode(f"{self.folder}/src\n{self.folder}\n"))

    def _take_their_name(self) -> None:
        """Plans and Makefiles say `venv/bin/pytest` if that is where the user keeps their environment."""
        if not (self.source and self.source.is_relative_to(self.project.top)):
            return
        alias = self.shell.root / self.source.relative_to(self.project.top)
        if stays_inside(self.shell.root, alias) and not os.path.lexists(alias):
            alias.mkdir()  # not a link, which `venv/` in a .gitignore would not cover
            (alias / ".gitignore").write_text("*\n")
            for name in ("bin", "lib", "lib64", "pyvenv.cfg"):
                if (self.folder / ".venv" / name).exists():
                    (alias / name).symlink_to(self.folder / ".venv" / name)

    async def _inventory(self) -> tuple[dict[str, str], str]:
        said = await self._run(
            f".venv/bin/python -I -W ignore -c {shlex.quote(_INVENTORY)} > .venv/inventory.json"
        )
        try:
            python, installed = json.loads(content(self.folder / ".venv/inventory.json").splitlines()[-1])
        except (ValueError, IndexError):
            raise InstallError(
                f"The Python in {self.folder}/.venv could not list its packages. {said}"
            ) from None
        return installed, python

    async def _run(self, command: str) -> str:
        return await execute(self.shell, self.folder, command)


def _has_links(lines: list[str]) -> bool:
    """Whether it names paths or URLs, of which no version tells if they are installed."""
    return any(line.startswith(("-e", "--editable", ".", "/", "git+", "http")) for line in lines)
