"""hooks/launch.sh, run by the very commands that Claude Code is given."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from seawall.bundle import BUNDLE
from tests.bundle.claude import (
    LOCAL,
    WITH_SEAWALL,
    add_plan,
    commands_for,
    copy_plugin,
    init,
    run_hook,
    writing,
)
from tests.repo import Repo

EVENTS = json.loads((BUNDLE / "hooks/hooks.json").read_text())["hooks"]
SILENT = (0, "", "")


@pytest.fixture
def scoped(repo):
    add_plan(repo)
    init(repo)
    assert repo.seawall("scope", "01-01").returncode == 0
    return repo


def guard_command(repo, python=sys.executable):
    return commands_for(repo, "PreToolUse")[0].replace(shlex.quote(sys.executable), shlex.quote(str(python)))


def plugin_command(event):
    return EVENTS[event][0]["hooks"][0]["command"]


def is_denial(answer):
    return json.loads(answer[1])["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_with_nothing_to_do_no_hook_starts_python(repo, tmp_path):
    init(repo)
    spy = tmp_path / "python"
    spy.write_text(f"#!/bin/sh\ntouch {shlex.quote(str(tmp_path / 'started'))}\n")
    spy.chmod(0o755)
    commands = [commands_for(repo, event)[0] for event in EVENTS if event != "UserPromptExpansion"]
    for command in [*commands, json.loads(repo.read(LOCAL))["statusLine"]["command"]]:
        command = command.replace(shlex.quote(sys.executable), shlex.quote(str(spy)))
        assert run_hook(repo, command, writing(repo, "any.txt")) == SILENT
    assert not (tmp_path / "started").exists()


def test_a_scope_denies_and_so_does_a_guard_that_cannot_run(scoped):
    assert is_denial(run_hook(scoped, guard_command(scoped), writing(scoped, "other.txt")))
    assert run_hook(scoped, guard_command(scoped), writing(scoped, "hello.txt")) == SILENT
    for python in (shutil.which("false"), "/gone/python"):
        code, _, said = run_hook(scoped, guard_command(scoped, python), writing(scoped, "hello.txt"))
        assert (code, "scope.json" in said) == (2, True)


def test_a_broken_guard_blocks_nothing_during_a_run_if_no_scope_is_set(repo):
    init(repo)
    repo.write({".git/seawall/live.json": {"pid": os.getpid()}})
    assert run_hook(repo, guard_command(repo, "/gone/python"), writing(repo, "any.txt"))[0] == 0


def test_an_uninstalled_package_blocks_nothing_even_with_a_scope_set(scoped):
    for event in EVENTS:
        command = commands_for(scoped, event)[0].replace("hooks/launch.sh", "gone/launch.sh")
        assert run_hook(scoped, command, writing(scoped, "other.txt")) == SILENT


def test_a_linked_worktree_has_a_scope_of_its_own(repo, tmp_path):
    add_plan(repo)
    linked = Repo(tmp_path / "other side")
    repo.git("worktree", "add", "-q", "--detach", str(linked.path))
    init(linked)
    linked.seawall("scope", "01-01")
    assert is_denial(run_hook(linked, guard_command(linked), writing(linked, "other.txt")))
    assert run_hook(repo, guard_command(linked, "/gone/python"), writing(repo, "other.txt")) == SILENT


def test_hooks_in_a_committed_settings_file_work_here_and_do_nothing_in_a_clone(repo, tmp_path):
    add_plan(repo)
    repo.commit({LOCAL: {}})
    init(repo)
    repo.seawall("scope", "01-01")
    assert is_denial(run_hook(repo, guard_command(repo), writing(repo, "other.txt")))
    clone = Repo(tmp_path / "clone")
    repo.git("clone", "-q", ".", str(clone.path))
    clone.seawall("scope", "01-01")
    assert run_hook(clone, guard_command(repo), writing(clone, "other.txt")) == SILENT


def test_the_plugin_guards_if_the_package_is_there_and_init_does_not(scoped, tmp_path):
    root = {"CLAUDE_PLUGIN_ROOT": str(copy_plugin(tmp_path / "the plugin"))}

    def ask(**env):
        return run_hook(scoped, plugin_command("PreToolUse"), writing(scoped, "other.txt"), **root, **env)

    assert ask(PATH=WITH_SEAWALL) == SILENT
    (scoped.path / LOCAL).unlink()
    assert is_denial(ask(PATH=WITH_SEAWALL))
    assert ask() == SILENT


def test_the_status_line_shows_a_live_run_and_not_a_dead_one(repo):
    init(repo)
    command = json.loads(repo.read(LOCAL))["statusLine"]["command"]
    repo.write({".git/seawall/live.json": {"pid": os.getpid(), "line": "phase 05 · 1/3\x1b\x07"}})
    assert run_hook(repo, command, {}) == (0, "phase 05 · 1/3\n", "")
    with subprocess.Popen(["true"]) as ended:
        pass
    repo.write({".git/seawall/live.json": {"pid": ended.pid, "line": "phase 05"}})
    assert run_hook(repo, command, {}) == SILENT
