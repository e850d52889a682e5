"""A real worktree with a real shell in it."""

import asyncio
from dataclasses import replace

import pytest

from seawall.settings import load_settings
from seawall.workspace.project import find_project
from seawall.workspace.sandbox import probe_sandbox
from seawall.workspace.setup import SetUp, set_up
from seawall.workspace.shell import Shell


def open_shell(repo, settings=None, *, kind="bubblewrap", folder=".", name="one", docker=False):
    """With kind=None, whatever this machine has."""
    project = find_project(repo.path / folder)
    root, scratch = project.cache / name, project.cache / f"{name}-scratch"
    repo.git("worktree", "add", "-q", "--detach", str(root))
    scratch.mkdir()
    with pytest.MonkeyPatch.context() as patch:
        if kind == "none":
            patch.setattr("seawall.workspace.sandbox.shutil.which", lambda _: None)
        sandbox = probe_sandbox(project, load_settings(project.root) | (settings or {}), docker)
    if kind and sandbox.kind != kind:
        pytest.skip(sandbox.describe())
    return Shell(sandbox, root, root / project.prefix, scratch)


def run(shell, command, timeout=120, **changes):
    return asyncio.run(replace(shell, **changes).run(command, timeout))


def output(shell, command):
    result = run(shell, command)
    assert result.code == 0, result.output
    return result.output.strip()


def prepare(shell):
    sandbox, marker = shell.sandbox, shell.root.with_name(f"{shell.root.name}-marker")
    return asyncio.run(set_up(shell, sandbox.project, sandbox.settings, marker))


def ready(repo, settings=None, **options):
    """A shell with no network, in a worktree whose set-up went well and changed no file of the project."""
    shell = open_shell(repo, {"network": False, **(settings or {})}, kind=None, **options)
    assert prepare(shell) == SetUp()
    assert output(shell, "git status --short") == ""
    return shell


def ran_nothing(shell):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Shell, "run", lambda _, command, *__: pytest.fail(f"it ran {command}"))
        return not prepare(shell).failure
