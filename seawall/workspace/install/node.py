"""Node dependencies: a copy of the user's node_modules, and their package manager for whatever differs."""

import contextlib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seawall.data import table_at
from seawall.workspace.install.job import InstallError, Job, Listing, content, digest, execute, stays_inside
from seawall.workspace.install.lockfiles import NODE_MANAGERS
from seawall.workspace.project import Project
from seawall.workspace.shell import Shell

# None insists on the lockfile, as an agent may have edited only package.json. It is put back afterwards.
_INSTALL = {
    "npm": "npm install --no-save --no-audit --no-fund --prefer-offline --include=dev",
    "pnpm": "pnpm install --no-frozen-lockfile --prefer-offline --prod=false",
    "yarn": "yarn install",
    "bun": "bun install --no-save",
}
_DIRECT = ("dependencies", "devDependencies")
_DECIDING = (
    *_DIRECT,
    "optionalDependencies",
    "peerDependencies",
    "overrides",
    "resolutions",
    "pnpm",
    "workspaces",
)
_COPY = "cp -cRp" if sys.platform == "darwin" else "cp -RP --preserve=mode,timestamps --reflink=auto"


def jobs(shell: Shell, project: Project, folders: Listing) -> Iterator[Job]:
    covered: set[Path] = set()
    for folder, names in folders.items():
        if folder in covered or names.isdisjoint(("package.json", "pnpm-workspace.yaml")):
            continue
        members = workspace_members(folder)
        if (
            folder in shell.cwd.parents
            and shell.cwd not in members
            and "package.json" in folders.get(shell.cwd, ())
        ):
            continue  # a package above the project that has nothing to do with it
        covered |= members.keys()
        packages = _Packages(shell, project, folder, members)
        declares = len(members) > 1 or any(members[folder].get(field) for field in _DECIDING)
        if declares or (packages.theirs(folder) / "node_modules").is_dir():
            makes = tuple(str(one.relative_to(shell.root) / "node_modules") for one in members)
            yield Job("node", folder, _signature(folder, members), packages.install, makes)


@dataclass(frozen=True)
class _Packages:
    """A package, or a workspace of them."""

    shell: Shell
    project: Project
    folder: Path
    members: dict[Path, dict[str, Any]]

    def theirs(self, path: Path) -> Path:
        return self.project.top / path.relative_to(self.shell.root)

    async def install(self, changed: bool) -> list[str]:
        source = self.theirs(self.folder)
        has_source, has_own = (source / "node_modules").is_dir(), (self.folder / "node_modules").is_dir()
        ours = _signature(self.folder, self.members)
        same = has_source and _signature(source, workspace_members(source)) == ours
        if has_source and (not has_own or (same and changed)):
            await self._copy()
        try:
            if not same or self._lacks_any():
                await execute(self.shell, self.folder, _INSTALL[self._manager()])
            else:
                await self._generate()
        except InstallError as error:
            if not same:
                raise
            return [f"Going on with a copy of your node_modules. {error}"]
        return []

    def _manager(self) -> str:
        named = str(self.members[self.folder].get("packageManager")).partition("@")[0]
        places = (self.folder, self.theirs(self.folder))  # the user's lockfile may be ignored
        locked = (tool for place in places for name, tool in NODE_MANAGERS.items() if (place / name).exists())
        return named if named in _INSTALL else next(locked, "npm")

    def _lacks_any(self) -> bool:
        return any(
            not any(os.path.exists(level / "node_modules" / name) for level in (member, self.folder))
            for member, manifest in self.members.items()
            for field in _DIRECT
            for name in table_at(manifest, field)
        )

    async def _generate(self) -> None:
        """Run the scripts that an install would have run: they make ignored files, which a copy lacks."""
        for member, manifest in self.members.items():
            for script in ("postinstall", "prepare"):
                command = str(table_at(manifest, "scripts").get(script, ""))
                if command and not re.search("husky|lefthook|git-?hooks|hooksPath", command):
                    await execute(self.shell, member, f"{self._manager()} run {script}")

    async def _copy(self) -> None:
        for member in self.members:
            source = self.theirs(member) / "node_modules"
            if source.is_dir() and stays_inside(self.shell.root, member / "node_modules"):
                # Renamed at the end, so that an interrupted copy never looks installed.
                draft = ".cache/node_modules"
                await execute(
                    self.shell,
                    member,
                    f"rm -rf node_modules {draft} && mkdir -p .cache "
                    f"&& {_COPY} {shlex.quote(f'{source.resolve()}/.')} {draft} "
                    f"&& rm -rf {draft}/.cache {draft}/.vite && mv {draft} node_modules "
                    "&& { rmdir .cache || true; }",
                )
                self._repoint(member / "node_modules")

    def _repoint(self, modules: Path) -> None:
        """Links, and pnpm's launchers and notes, can name the user's tree outright."""
        top, root = f"{self.project.top}/", f"{self.shell.root}/"
        store = self.shell.sandbox.variables.get("pnpm_config_store_dir")
        for path in (*modules.glob("*"), *modules.glob("@*/*"), *modules.glob(".bin/*")):
            if not stays_inside(self.shell.root, path):
                continue
            if path.is_symlink():
                self._relink(path)
            elif path.parent.name == ".bin" or path.name.startswith((".modules", ".pnpm-workspace-state")):
                old = os.fsdecode(content(path))
                new = old.replace(top, root).replace(f'{top[:-1]}"', f'{root[:-1]}"')
                if store:  # pnpm refuses to add to a folder that came from another store
                    new = re.sub(
                        r"(storeDir\"?: [\"']?).*(/v\d+)", lambda found: f"{found[1]}{store}{found[2]}", new
                    )
                if new != old and "\0" not in old:
                    path.write_bytes(os.fsencode(new))

    def _relink(self, link: Path) -> None:
        """A link into the user's checkout leads into the worktree, and any other to where it led before."""
        target = Path(os.path.normpath(self.theirs(link).parent / link.readlink()))
        if target.is_relative_to(self.project.top):
            target = self.shell.root / target.relative_to(self.project.top)
        if os.path.normpath(link.parent / link.readlink()) != str(target):
            link.unlink()
            link.symlink_to(target)


def _signature(folder: Path, members: dict[Path, dict[str, Any]]) -> str:
    """Leaves out scripts and the like, which change nothing that is installed."""
    tracked = [folder / name for name in NODE_MANAGERS]
    return digest(
        tracked,
        [[manifest.get(field) for field in (*_DECIDING, "name", "bin")] for manifest in members.values()],
    )


def workspace_members(folder: Path) -> dict[Path, dict[str, Any]]:
    """The package's manifest, and those of its workspaces."""
    from wcmatch import glob

    members = {folder: _manifest(folder)}
    listed = members[folder].get("workspaces")
    if text := content(folder / "pnpm-workspace.yaml"):
        import yaml

        with contextlib.suppress(yaml.YAMLError):
            listed = yaml.load(text, yaml.BaseLoader)
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    if isinstance(listed, list) and (
        patterns := [f"{one.rstrip('/')}/package.json" for one in listed if isinstance(one, str)]
    ):
        flags = glob.GLOBSTAR | glob.NEGATE | glob.BRACE
        for name in sorted(glob.glob([*patterns, "!**/node_modules/**"], root_dir=folder, flags=flags)):
            if (member := Path(os.path.normpath(folder / name)).parent).is_relative_to(folder):
                members[member] = _manifest(member)
    return members


def _manifest(folder: Path) -> dict[str, Any]:
    with contextlib.suppress(ValueError):  # the project's own checks report a broken one
        if isinstance(manifest := json.loads(content(folder / "package.json")), dict):
            return manifest
    return {}
