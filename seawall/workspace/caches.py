"""Package caches that a sandboxed command may write.

Most are the project's own, kept beside its worktrees. The user's would be a way out: uv and pnpm hard-link
theirs into every project, and npx, pre-commit and Gradle run programs straight from theirs.
"""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from seawall.workspace.project import Project

_PRIVATE = {
    "npm_config_cache": "npm",
    "npm_package_config_node_gyp_devdir": "node-gyp",
    "pnpm_config_store_dir": "pnpm-store",
    "YARN_GLOBAL_FOLDER": "yarn-berry",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "DENO_DIR": "deno",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "POETRY_CACHE_DIR": "poetry",
    "VIRTUALENV_OVERRIDE_APP_DATA": "virtualenv",
    "PRE_COMMIT_HOME": "pre-commit",
    "GOCACHE": "go-build",
    "GRADLE_USER_HOME": "gradle",
    "DOTNET_CLI_HOME": "dotnet",
}

# These toolchains keep libraries nowhere else, so the user's are shared if they exist; never their bin/.
# The variable that moves the folder, its usual place, and what is writable in it.
_SHARED = (
    ("CARGO_HOME", ".cargo", ("registry", "git", ".package-cache", ".package-cache-mutate")),
    ("GOPATH", "go", ("pkg",)),
    ("NUGET_PACKAGES", ".nuget/packages", ("",)),
)

# Large downloads in the user's cache folder, which stay readable.
_BORROWED = ("ms-playwright", "Cypress", "puppeteer", "selenium", "node/corepack", "huggingface/hub", "torch")


@dataclass(frozen=True)
class Caches:
    private: Path
    shared: list[Path]
    borrowed: list[Path]
    variables: dict[str, str]


def user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve()


def find_caches(project: Project) -> Caches:
    private = project.cache / "packages"
    private.mkdir(parents=True, exist_ok=True)
    variables = {name: str(private / folder) for name, folder in _PRIVATE.items()}
    variables["UV_LINK_MODE"] = "copy"  # a hard link can't cross mounts
    # In a worktree turbo would use the cache in the user's checkout, and fail as it can't write there.
    variables["TURBO_CACHE_DIR"] = ".turbo/cache"
    if sys.platform == "darwin":  # on Linux the private folder is mounted over the user's instead
        variables["XDG_CACHE_HOME"] = str(private)
    shared = []
    for name, usual, parts in _SHARED:
        folder = Path(os.environ.get(name, "").split(os.pathsep)[0] or Path.home() / usual)
        if os.access(folder, os.W_OK):
            shared += [_made(folder / part) for part in parts]
        else:
            variables[name] = str(private / name.lower())
    if (modules := Path(os.environ.get("GOMODCACHE") or "/nonexistent")).is_dir():
        shared.append(modules.resolve())
    if (maven := Path.home() / ".m2").is_dir():
        shared.append(_made(maven / "repository"))
    elif " " not in str(private):  # Maven splits its options at spaces
        variables["MAVEN_OPTS"] = f"-Dmaven.repo.local={private}/maven {os.environ.get('MAVEN_OPTS', '')}"
    on_path = [Path(entry).resolve() for entry in os.get_exec_path()]
    shared = [folder for folder in shared if not any(entry.is_relative_to(folder) for entry in on_path)]
    return Caches(private, shared, [user_cache() / name for name in _BORROWED], variables)


def _made(path: Path) -> Path:
    """A command could not make this folder itself, as the one above it is read-only. Dot names are locks."""
    if not path.name.startswith("."):
        path.mkdir(exist_ok=True)
    return path.resolve()
