"""The variables that agent-written code gets: no credentials, and nothing that points at the user's tree."""

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from seawall.guard.secrets import redact
from seawall.workspace import process
from seawall.workspace.caches import user_cache
from seawall.workspace.interpreters import base_of, users_environment
from seawall.workspace.project import Project

_CREDENTIAL = re.compile(
    r"TOKEN(?!IZER)|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|COOKIE|WEBHOOK|CONNECTION_?STRING"
    r"|(^|_)(KEYS?|PASS|PWD|PAT|AUTH|AUTHORIZATION|DSN|JWT|BEARER|SESSION)(_|$)"
    r"|^(ANTHROPIC|CLAUDE|OP_|SSH_|GPG_|GIT_SSH|GIT_CONFIG_(COUNT|VALUE_)|OTEL_.*HEADERS)",
    re.IGNORECASE,
)
# Ways to the user's desktop and daemons, code that bash would run at start, and places in the user's tree.
_UNWANTED = re.compile(
    r"(DOCKER_HOST|DOCKER_CONTEXT|CONTAINER_HOST|KUBECONFIG|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|TMUX|STY"
    r"|XDG_RUNTIME_DIR|VSCODE_.*|BASH_ENV|ENV|BASH_FUNC_.*|SHELLOPTS|CDPATH|OLDPWD|_|INIT_CWD|TMPDIR|TMP|TEMP"
    r"|CARGO_TARGET_DIR|PYTHONPYCACHEPREFIX|CONDA_PREFIX|UV_PROJECT|FORCE_COLOR|CLICOLOR_FORCE"
    r"|npm_(package|lifecycle)_.*|npm_config_local_prefix)"
)
# A password in a URL, unless it is for a development server on this machine.
_LOGIN = re.compile(r"://[^/@\s:]*:[^/\s]+@(?!(localhost|127\.0\.0\.1|\[::1\])([:/]|$))")

# Touched when the borrowed packages were found to be all that the project needs.
BORROWED = ".venv/borrowed"

UNATTENDED = {
    "CI": "true",
    "NO_COLOR": "1",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "BROWSER": "none",
    "HUSKY": "0",
    "YARN_ENABLE_IMMUTABLE_INSTALLS": "false",  # CI=true would stop an agent from adding a package
    "npm_config_update_notifier": "false",
    "PYTHONUNBUFFERED": "1",
    # Bytecode is matched to its source by size and whole seconds, so it can hide a quick edit. None is
    # written on import, and with a source date, `py_compile` writes the kind that is matched by content.
    "PYTHONDONTWRITEBYTECODE": "1",
    "SOURCE_DATE_EPOCH": "1700000000",
    "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    "POETRY_KEYRING_ENABLED": "false",
    "PIPENV_VENV_IN_PROJECT": "1",
}


def inherited(allowed: Collection[str]) -> dict[str, str]:
    kept = {name: value for name, value in process.clean_environment().items() if _is_harmless(name, value)}
    return kept | {name: os.environ[name] for name in (*allowed, process.RUN_TAG) if name in os.environ}


def _is_harmless(name: str, value: str) -> bool:
    if _CREDENTIAL.search(name) or _UNWANTED.fullmatch(name) or _LOGIN.search(value):
        return False
    return value.startswith("/") or "@localhost" in value or "@127.0.0.1" in value or redact(value) == value


def for_worktree(variables: Mapping[str, str], top: Path, root: Path, cwd: Path) -> dict[str, str]:
    """The variables, with the worktree in place of the user's checkout at `top`."""
    levels = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(root)]
    path = [str(folder / tools) for folder in levels for tools in (".venv/bin", "node_modules/.bin")]
    path += sorted(str(folder) for folder in cwd.glob("*/.venv/bin"))  # for `cd backend && pytest`
    for entry in variables.get("PATH", os.defpath).split(os.pathsep):
        if os.path.isabs(entry) and not _is_installed_in(top, Path(entry)):
            path.append(_moved(entry, top, root))
    moved = {
        name: os.pathsep.join(_moved(part, top, root) for part in value.split(os.pathsep))
        for name, value in variables.items()
        if str(top) in value and name not in ("HOME", process.RUN_TAG)
    }
    return {
        **variables,
        **moved,
        **_for_tools(variables, levels),
        "PATH": os.pathsep.join(dict.fromkeys(path)),
    }


def _for_tools(variables: Mapping[str, str], levels: list[Path]) -> dict[str, str]:
    extra = {}
    if home := next((folder for folder in levels if os.path.exists(folder / ".venv/pyvenv.cfg")), None):
        extra["VIRTUAL_ENV"] = str(home / ".venv")
        # uv does not see borrowed packages, so `uv run` would download them all again.
        if _changed(home / BORROWED) >= max(1, _changed(home / "uv.lock"), _changed(home / "pyproject.toml")):
            extra["UV_NO_SYNC"] = "1"
    if not (store := variables.get("pnpm_config_store_dir")):
        return extra

    def has(name: str) -> bool:
        return any(os.path.exists(folder / name) for folder in levels)

    # Before version 11 pnpm reads only this name, which npm warns about.
    if has("pnpm-lock.yaml") or (
        not has("package-lock.json") and shutil.which("pnpm", path=variables.get("PATH"))
    ):
        extra["npm_config_store_dir"] = store
    # To later versions of Yarn this would mean the project's own cache, which may be committed.
    if has("yarn.lock") and not has(".yarnrc.yml"):
        extra["YARN_CACHE_FOLDER"] = str(Path(store).with_name("yarn"))
    return extra


def _changed(path: Path) -> int:
    return path.stat().st_mtime_ns if os.path.exists(path) else 0


def _is_installed_in(top: Path, entry: Path) -> bool:
    """Whether these are programs that the user's checkout installed, which would run its code."""
    if entry.name != ".bin" and not os.path.exists(entry.parent / "pyvenv.cfg"):
        return False
    return entry.is_relative_to(top) or entry.resolve().is_relative_to(top)


def _moved(path: str, top: Path, root: Path) -> str:
    if not f"{path}/".startswith(f"{top}/"):
        return path
    twin = f"{root}{path.removeprefix(str(top))}"
    return twin if os.path.exists(twin) else path


def tool_folders(project: Project, variables: Mapping[str, str]) -> list[Path]:
    """What programs and their settings are read from, wherever the user keeps them."""
    named = (part for value in variables.values() for part in value.split(os.pathsep) if part.startswith("/"))
    paths = [Path(part) for part in named if os.path.isdir(part) or os.path.isfile(part)]
    programs = filter(None, (sys.executable, *map(shutil.which, ("python", "python3", "node"))))
    paths += [folder for program in programs for folder in installation(Path(program))]
    if environment := users_environment(project):
        paths += installation(environment / "bin" / "python")
    for program in _linked_programs(variables):
        paths += filter(None, (program, base_of(program.parent.parent)))
    return list({form for path in paths for form in (Path(os.path.normpath(path)), path.resolve())})


def _linked_programs(variables: Mapping[str, str]) -> Iterator[Path]:
    """Where links on PATH lead, at each step, in the folders that a command has its own of."""
    replaced = (f"{os.path.realpath('/tmp')}/", f"{user_cache()}/")
    folders = {os.path.realpath(folder) for folder in os.get_exec_path(variables) if os.path.isabs(folder)}
    for folder in folders:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for link in (entry.path for entry in entries if entry.is_symlink()):
                yield from (Path(step) for step in _steps(link) if step.startswith(replaced))


def _steps(link: str) -> Iterator[str]:
    while os.path.islink(link) and os.path.isfile(link):  # a loop of links is no file
        folder, name = os.path.split(os.path.join(os.path.dirname(link), os.readlink(link)))
        yield (link := os.path.join(os.path.realpath(folder), name))


def installation(program: Path) -> Iterator[Path]:
    """The folders that a program in some bin/ needs."""
    yield program.parent.parent
    yield program.resolve().parent.parent
    if base := base_of(program.parent.parent):
        yield base
