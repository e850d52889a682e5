import json
import os
import pty
import shlex
import subprocess
import sys

import pytest

from seawall.bundle import BUNDLE
from seawall.cli.claude.commands import NAMES
from tests.bundle.claude import LOCAL, commands_for, init
from tests.repo import Repo

THEIR_HOOKS = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "echo é"}]}]}
THEIR_LINE = {"statusLine": {"type": "command", "command": "my-line"}}


def snapshot(repo):
    paths = [path for path in repo.path.rglob("*") if ".git" not in path.parts]
    paths += [repo.path / ".git/info/exclude", repo.path / ".git/config"]
    return {path: path.is_file() and path.read_bytes() for path in paths}


def local(repo):
    return json.loads((repo.path / LOCAL).read_bytes())


def test_init_installs_commands_agents_and_hooks_and_removal_leaves_no_trace(repo):
    before = snapshot(repo)
    init(repo)
    assert {path.stem for path in repo.path.glob(".claude/commands/*.md")} == set(NAMES)
    assert len(list(repo.path.glob(".claude/agents/seawall-*.md"))) == 5
    assert shlex.quote(sys.executable) in commands_for(repo, "UserPromptExpansion")[0]
    assert "statusLine" in local(repo)
    init(repo, "--remove")
    assert snapshot(repo) == before


@pytest.mark.parametrize(
    "theirs",
    [
        json.dumps({"hooks": THEIR_HOOKS, "permissions": {"allow": ["Bash(ls)"]}} | THEIR_LINE),
        "\ufeff" + json.dumps({"hooks": THEIR_HOOKS | {"Stop": []}}, indent="\t").replace("\n", "\r\n"),
        '{"hooks": {}}',
        "",
    ],
    ids=["one line", "as Windows saves it", "no hooks", "empty"],
)
def test_init_twice_then_removal_leaves_the_users_files_byte_for_byte(repo, theirs):
    repo.write({LOCAL: theirs, ".claude/commands/mine.md": "Mine.\n", ".claude/agents/mine.md": "Mine.\n"})
    before = snapshot(repo)
    init(repo)
    once = snapshot(repo)
    init(repo)
    assert snapshot(repo) == once
    assert ("echo é" in commands_for(repo, "PreToolUse")) == ("echo" in theirs)
    init(repo, "--remove")
    assert snapshot(repo) == before


def test_settings_that_changed_after_init_survive_removal_with_no_dead_hook(repo):
    init(repo)
    settings = local(repo) | {"permissions": {"allow": ["Bash(ls)"]}}
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "mine"})
    repo.write({LOCAL: settings})
    init(repo, "--remove")
    stop = [{"hooks": [{"type": "command", "command": "mine"}]}]
    assert local(repo) == {"hooks": {"Stop": stop}, "permissions": {"allow": ["Bash(ls)"]}}


@pytest.mark.parametrize("tracked", [False, True])
def test_no_path_of_this_machine_is_left_to_be_committed(repo, tracked):
    if tracked:
        repo.commit({LOCAL: {"hooks": THEIR_HOOKS}})
    init(repo, "--approach", "UI-First")
    repo.git("add", "--all")
    staged = repo.git("diff", "--cached")
    assert "execute-phase.md" in staged
    assert ("# seawall init" in staged) == tracked
    for path in (sys.prefix, BUNDLE, repo.path):
        assert str(path) not in staged


@pytest.mark.parametrize(
    "place",
    [
        "project/commands/execute-phase.md",
        "project/skills/execute-phase/SKILL.md",
        "user/commands/execute-phase.md",
    ],
)
def test_a_command_of_the_same_name_keeps_it_and_the_user_is_told(repo, home, place):
    level, _, name = place.partition("/")
    theirs = {"project": repo.path, "user": home}[level] / ".claude" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("Another tool's.\n")
    assert f"/execute-phase is taken by {theirs}, so Seawall's is /seawall:execute-phase" in init(repo)
    assert (repo.path / ".claude/commands/seawall/execute-phase.md").exists()
    init(repo, "--remove")
    assert theirs.read_text() == "Another tool's.\n"
    assert not (repo.path / ".claude/commands/seawall").exists()


def test_an_edited_command_is_kept_but_one_saved_with_crlf_is_still_ours(repo):
    init(repo)
    edited, resaved = ".claude/commands/scope.md", ".claude/commands/approach.md"
    text = repo.read(edited) + "Be brief.\n"
    repo.write({edited: text, resaved: repo.read(resaved).replace("\n", "\r\n")})
    assert f"{edited} has your edits" in init(repo)
    assert edited in init(repo, "--remove")
    assert repo.read(edited) == text
    assert not (repo.path / resaved).exists()


@pytest.mark.parametrize("level", ["user", "project"])
def test_a_status_line_at_another_level_is_never_hidden_even_if_it_came_later(repo, home, level):
    init(repo)
    folder = {"project": repo.path, "user": home}[level] / ".claude"
    folder.mkdir(exist_ok=True)
    (folder / "settings.json").write_text(json.dumps(THEIR_LINE))
    assert "status --line" in init(repo)
    assert "statusLine" not in local(repo)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (LOCAL, '{\n  "hooks": {}\n  "env": {}\n}', "line 3"),
        (LOCAL, "[]", "a JSON object"),
        (LOCAL, '{"hooks": {"Stop": "x"}}', "hooks.Stop"),
        (".claude/seawall.json", '{"approach": "sideways"}', "approach"),
    ],
)
def test_malformed_settings_get_a_clear_error_and_nothing_is_touched(repo, name, text, said):
    repo.write({name: text})
    before = snapshot(repo)
    done = repo.seawall("init")
    assert (done.returncode, name in done.stderr, said in done.stderr) == (2, True, True)
    assert snapshot(repo) == before


def test_an_unknown_approach_changes_nothing(repo):
    assert repo.seawall("init", "--approach", "sideways").returncode == 2
    assert not (repo.path / ".claude").exists()


def at_a_terminal(repo, typed):
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    subprocess.run(
        [sys.executable, "-m", "seawall", "init"], cwd=repo.path, stdin=theirs, stdout=theirs, check=True
    )
    os.write(theirs, b"\0")
    shown = b""
    while not shown.endswith(b"\0"):
        shown += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    return shown.decode()


def test_the_approach_is_offered_once_at_a_terminal_and_the_settings_name_a_schema(repo):
    assert "In which order" not in init(repo)
    assert "In which order" in at_a_terminal(repo, b"Ground-Up\n")
    assert "In which order" not in at_a_terminal(repo, b"\n")
    settings = json.loads(repo.read(".claude/seawall.json"))
    assert settings["approach"] == "ground-up"
    assert "approach" in json.loads(repo.read(f".claude/{settings['$schema']}"))["properties"]


def test_the_home_folder_is_refused(home):
    dotfiles = Repo(home)
    dotfiles.git("init", "-q")
    assert "home folder" in dotfiles.seawall("init").stderr
    assert not (home / ".claude").exists()
