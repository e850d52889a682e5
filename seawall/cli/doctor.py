"""`seawall doctor`: what works on this machine, shown by trying it."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import click

from seawall import __version__
from seawall.cli.claude.commands import NAMES, installed_commands
from seawall.cli.claude.entries import our_hooks
from seawall.cli.claude.local_settings import hooks_are_current, read_local, settings_files
from seawall.cli.output import say
from seawall.crew.credentials import billing_source, cli_path
from seawall.engine.preflight import check_repository, git_version
from seawall.errors import BAD_INPUT, DONE, SeawallError
from seawall.files import read_text
from seawall.settings import SETTINGS_FILE, load_settings
from seawall.workspace import process
from seawall.workspace.git import Git
from seawall.workspace.project import Project, find_project


class Caution(Exception):
    """Worth knowing, but a run can go ahead."""


@click.command()
def command() -> int:
    """Check that this machine is ready for a run, and prove that the guard denies.

    The proof runs the real Claude Code CLI against a scripted model, in a temporary folder. It needs no key
    and spends nothing. The exit code is 2 if a line says FAIL.

    \b
    Examples:
      seawall doctor   run it in your project, to check that too
    """
    from seawall.cli.claude.proof import prove_agent_hook, prove_hook_script

    checks: dict[str, Callable[[], str]] = {
        "Versions": _versions,
        "Git": _git,
        "Project": _project,
        "Billing": billing_source,
        "Sandbox": _sandbox,
        "Agents' hook": prove_agent_hook,
        "Hook script": prove_hook_script,
        "Claude Code": _installation,
    }
    failed = [name for name, check in checks.items() if not _report(name, check)]
    say(f"\nPut right: {', '.join(failed)}." if failed else "\nNothing here stands in the way of a run.")
    return BAD_INPUT if failed else DONE


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        mark, text = "ok", check()
    except Caution as caution:
        mark, text = "note", str(caution)
    except (SeawallError, OSError, subprocess.TimeoutExpired) as error:
        mark, text = "FAIL", str(error)
    say(f"{mark:<5} {name:<13} {text}")
    return mark != "FAIL"


def _versions() -> str:
    done = process.run([str(cli_path()), "--version"], Path("/"), timeout=30)
    said = (done.stdout or done.stderr).decode(errors="replace").strip()
    if done.returncode:
        raise SeawallError(f"{cli_path()} does not start ({said}). Install Seawall again.")
    return f"Seawall {__version__}; its agents run on {said}"


def _git() -> str:
    return git_version(Git(Path.cwd()))


def _here() -> Project:
    try:
        return find_project()
    except SeawallError as error:
        raise Caution(f"not checked: {error}") from None


def _project() -> str:
    project = _here()
    load_settings(project.root)
    check_repository(project.git)
    has_settings = (project.root / SETTINGS_FILE).exists()
    return f"{project.root}, with {'valid' if has_settings else 'the default'} settings"


def _sandbox() -> str:
    from seawall.workspace.sandbox import probe_sandbox

    try:
        project = find_project()
        settings = load_settings(project.root)
    except SeawallError:  # reported above; the machine can still be tried
        project = Project(Path.cwd(), Path.cwd(), Path.cwd())
        settings = load_settings(Path("/"))
    sandbox = probe_sandbox(project, settings)
    if sandbox.kind == "none":
        raise Caution(sandbox.describe())
    return sandbox.describe().removeprefix("Sandbox: ")


def _installation() -> str:
    """Only the slash commands need this, so nothing here is a failure."""
    project = _here()
    try:
        has_hooks = bool(our_hooks(read_local(project.root)))
        found = {path: json.loads(read_text(path).strip() or "{}") for path in settings_files(project)}
        off = [path for path, settings in found.items() if settings.get("disableAllHooks")]
        plugins = {k: v for one in found.values() for k, v in one.get("enabledPlugins", {}).items()}
    except (SeawallError, ValueError, AttributeError) as error:
        raise Caution(f"one of Claude Code's settings files is malformed: {error}") from None
    if off:
        raise Caution(f"{off[0]} sets disableAllHooks, so the slash commands and /scope can't work.")
    if not has_hooks and any(on and name.startswith("seawall@") for name, on in plugins.items()):
        return "the plugin is enabled"
    if not has_hooks:
        raise Caution("`seawall init` has not been run here. Only the slash commands need it.")
    if not hooks_are_current(project) or len(installed_commands(project.root)) < len(NAMES):
        raise Caution("what `seawall init` installed is incomplete or out of date. Run it again.")
    return "`seawall init` is in place"
