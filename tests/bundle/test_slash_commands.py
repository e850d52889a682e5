"""The slash commands in the real CLI, installed by `init` and as a plugin."""

import json
import shlex

import pytest

import seawall
from seawall.bundle import BUNDLE
from seawall.cli.claude.commands import NAMES
from seawall.cli.claude.slash import goal_arguments
from seawall.cli.claude.verbs import split_arguments
from seawall.rehearsal.model import ScriptedModel
from seawall.rehearsal.replies import Reply, finish, result, write
from tests.bundle.claude import WITH_SEAWALL, add_plan, claude, copy_plugin, init
from tests.repo import Repo

EXECUTOR = [Reply(write("hello.txt", "hi\n"), finish(1, "say hello")), Reply(result(status="done"))]


@pytest.fixture
def model():
    with ScriptedModel({"executor": [EXECUTOR]}) as model:
        yield model


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return copy_plugin(tmp_path_factory.mktemp("plugin") / "it's a plugin")


def hook_answers(repo, model, plugin, prompt):
    events = ("--output-format", "stream-json", "--verbose", "--include-hook-events")
    lines = claude(repo, model, *events, "--plugin-dir", plugin, "-p", prompt, path=WITH_SEAWALL).splitlines()
    return [one for one in map(json.loads, lines) if one.get("subtype") == "hook_response" and one["stdout"]]


def test_after_init_execute_phase_delivers_and_the_conversation_calls_no_model(repo, model):
    add_plan(repo)
    init(repo)
    shown = claude(repo, model, "-p", "/execute-phase 1")
    assert repo.git("show", "main:hello.txt") == "hi"
    assert "delivered" in shown.lower() and "in the background" not in shown
    assert "sandbox:" in shown.lower()  # or its lack: a detached run says so only to its log
    assert {request.role for request in model.requests} == {"executor", "validator"}


def test_installed_as_a_plugin_from_a_local_path_the_bare_name_runs_a_phase(repo, model, plugin):
    add_plan(repo)
    assert "Validation passed" in claude(repo, model, "plugin", "validate", "--strict", plugin)
    claude(repo, model, "plugin", "marketplace", "add", plugin)
    claude(repo, model, "plugin", "install", "seawall@seawall")
    claude(repo, model, "-p", "/execute-phase 1", path=WITH_SEAWALL)
    assert repo.git("show", "main:hello.txt") == "hi"


def test_looking_and_setting_need_no_model_and_shell_characters_stay_text(repo, model):
    add_plan(repo)
    init(repo)
    assert "Detected: simple" in claude(repo, model, "-p", "/execute-phase 1 --dry-run")
    assert "hello.txt" in claude(repo, model, "-p", "/scope 01-01")
    assert "run" in claude(repo, model, "-p", "/phase-status")
    claude(repo, model, "-p", "/approach UI-First")
    assert json.loads(repo.read(".claude/seawall.json"))["approach"] == "ui-first"
    assert "it's" in claude(repo, model, "-p", "/execute-phase 1; touch x it's $(touch y) `touch z`")
    assert not any((repo.path / name).exists() for name in "xyz")
    assert model.requests == []


def test_a_namesake_is_not_hijacked_by_init_or_by_the_plugin(repo, model, plugin):
    repo.write({".claude/commands/approach.md": "Describe your approach."})
    init(repo)
    both = ("--plugin-dir", plugin, "-p")
    assert "the default" in claude(repo, model, *both, "/seawall:approach", path=WITH_SEAWALL)
    claude(repo, model, *both, "/approach ui-first", path=WITH_SEAWALL)
    assert "Describe your approach." in model.requests[0].brief
    assert not (repo.path / ".claude/seawall.json").exists()


def test_with_both_the_plugin_and_init_each_hook_fires_once(repo, plugin):
    add_plan(repo)
    init(repo)
    both = ("--plugin-dir", plugin, "--permission-mode", "acceptEdits", "-p")
    with ScriptedModel({"": [[Reply(write(repo.path / "other.txt", "x"))]]}) as model:
        assert len(hook_answers(repo, model, plugin, "/scope 01-01")) == 1
        claude(repo, model, *both, "Write it.", path=WITH_SEAWALL)
    assert len(repo.read(".git/seawall/audit.jsonl").splitlines()) == 1
    assert not (repo.path / "other.txt").exists()


@pytest.mark.parametrize("where", ["subfolder", "linked worktree"])
def test_a_command_is_answered_once_from_elsewhere_in_the_repository(repo, model, plugin, where):
    init(repo)
    there = Repo(repo.path / "src" if where == "subfolder" else repo.path.with_name("linked"))
    there.path.mkdir()
    if where != "subfolder":
        repo.git("worktree", "add", "-q", "--detach", str(there.path))
    assert len(hook_answers(there, model, plugin, "/approach")) == 1


def test_without_the_package_the_plugin_says_how_to_install_it(repo, model, plugin):
    shown = claude(repo, model, "--plugin-dir", plugin, "-p", "/execute-phase 1")
    assert shlex.split(shown.splitlines()[-1])[-2:] == ["install", str(plugin)]
    # A teammate's `init` left the commands in the repository, and the user has one of their own.
    repo.write({".claude/commands/scope.md": (BUNDLE / "commands/scope.md").read_text()})
    repo.write({".claude/commands/approach.md": "Mine."})
    assert claude(repo, model, "--plugin-dir", plugin, "-p", "/scope") == shown
    assert model.requests == []
    claude(repo, model, "--plugin-dir", plugin, "-p", "/approach")
    assert "Mine." in model.requests[0].brief


def test_this_repository_uses_the_bundle_through_links():
    # A link for each file: with a link to a folder, the source distribution loses that folder.
    for file in (*BUNDLE.glob("commands/*.md"), *BUNDLE.glob("agents/*.md")):
        assert (BUNDLE / ".claude" / file.relative_to(BUNDLE)).resolve() == file
    assert not any((BUNDLE / ".claude" / name).is_symlink() for name in ("commands", "agents"))
    assert (BUNDLE / ".claude/settings.json").resolve() == BUNDLE / "hooks/hooks.json"
    assert {path.stem for path in BUNDLE.glob("commands/*.md")} == set(NAMES)
    assert json.loads((BUNDLE / ".claude-plugin/plugin.json").read_text())["version"] == seawall.__version__


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("5  --wave\u00a02", ["5", "--wave", "2"]),
        ("reject api --note it's and isn't", ["reject", "api", "--note", "it's", "and", "isn't"]),
        ("reject api --note “it's #1”", ["reject", "api", "--note", "it's #1"]),
        ("'my phase' C:\\x", ["my phase", "C:\\x"]),
        ('5 "open', ["5", '"open']),
    ],
)
def test_arguments_are_split_as_people_mean_them(typed, words):
    assert split_arguments(typed) == words


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("add the user's cart --fast; now", ["--", "add the user's cart --fast; now"]),
        ('"add the user\'s cart"', ["--", "add the user's cart"]),
        ("“add a cart”", ["--", "add a cart"]),
        ('"Save" should become "Keep"', ["--", '"Save" should become "Keep"']),
        ('"add a cart" --ws shop', ["add a cart", "--ws", "shop"]),
        ("", []),
    ],
)
def test_a_goal_is_one_argument_with_quotes_or_without(typed, words):
    assert goal_arguments(typed) == words
