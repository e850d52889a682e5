"""The scripts in hooks/, started as Claude Code starts them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import seawall
from seawall.bundle import BUNDLE
from seawall.guard.audit import read_log

PLAN = """---
wave: 1
files_modified: [src/app.py]
---
<task type="auto"><name>Greet</name><action>Say hello.</action></task>
"""


def fire(folder, tool, tool_input, *, script="pre", hooks=BUNDLE / "hooks", flags=(), raw=None, **event):
    event = {"tool_name": tool, "tool_input": tool_input, "cwd": str(folder), **event}
    return subprocess.run(
        [sys.executable, "-I", "-S", *flags, str(hooks / f"{script}_tool_use.py")],
        input=json.dumps(event) if raw is None else raw,
        env=os.environ | {"CLAUDE_PROJECT_DIR": str(folder)},
        capture_output=True,
        text=True,
    )


def answer(*args, **options):
    done = fire(*args, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] if done.stdout else ""


def write(folder, path, **options):
    return answer(folder, "Write", {"file_path": str(folder / path), "content": "x"}, **options)


def bash(folder, command, **options):
    return answer(folder, "Bash", {"command": command}, **options)


@pytest.fixture
def scoped(repo):
    repo.commit({".planning/phases/05-greet/05-04-PLAN.md": PLAN})
    done = repo.seawall("scope", "05-04")
    assert done.returncode == 0 and "src/app.py" in done.stdout, done.stderr
    return repo


def test_with_no_scope_and_no_run_the_hooks_say_and_write_nothing(repo, tmp_path):
    assert [write(repo.path, ".env"), bash(repo.path, "git push"), write(tmp_path, "a")] == ["", "", ""]
    assert write(repo.path, "a", raw="not json") == write(repo.path, "a", script="post") == ""
    assert not (repo.path / ".git/seawall").exists()


def test_a_scope_holds_the_conversation_and_its_subagents_until_it_is_lifted(scoped):
    assert write(scoped.path, "src/app.py") == ""
    assert write(scoped.path, "src/other.py", agent_id="a1", agent_type="Explore") == "deny"
    assert bash(scoped.path, "echo x > src/other.py") == "deny"
    assert answer(scoped.path, "WebSearch", {"query": "x"}) == ""
    bash(scoped.path, "false", script="post", hook_event_name="PostToolUseFailure")
    log = list(read_log(scoped.path / ".git/seawall/audit.jsonl"))
    assert [record["decision"] for record in log] == ["allow", "deny", "deny", "allow", "allow"]
    assert (log[1]["agent"], log[1]["plan"], log[4]["reason"]) == (
        "conversation/Explore",
        "05-04",
        "outcome: failed",
    )
    assert "05-04" in scoped.seawall("scope").stdout
    scoped.seawall("scope", "off")
    assert write(scoped.path, "src/other.py") == ""


def test_under_a_scope_a_search_passes_over_secret_files_and_is_not_waved_through(scoped):
    said = json.loads(fire(scoped.path, "Grep", {"pattern": "KEY", "glob": "*"}).stdout)["hookSpecificOutput"]
    assert said["updatedInput"]["glob"].startswith("* !.env*") and "permissionDecision" not in said


def test_the_users_untracked_files_are_not_the_conversations_to_delete(scoped):
    scoped.write({"notes/draft.txt": "mine"})
    assert bash(scoped.path, "rm -r notes") == "deny"


def test_a_damaged_scope_denies_everything_but_the_way_out(scoped):
    assert write(scoped.path, "src/app.py", raw="{") == "deny"
    (scoped.path / ".git/seawall/scope.json").write_text("{")
    scoped.write({".claude/seawall.json": "{"})
    assert write(scoped.path, "src/app.py") == bash(scoped.path, "seawall scope off; ls") == "deny"
    assert bash(scoped.path, "seawall scope off") == ""
    assert "damaged" in scoped.seawall("scope").stderr
    assert scoped.seawall("scope", "off").returncode == 0
    assert write(scoped.path, "src/other.py") == ""


def test_an_unknown_plan_leaves_the_scope_as_it_was(scoped):
    assert scoped.seawall("scope", "05-09").returncode == 2
    assert write(scoped.path, "src/other.py") == "deny"


def test_a_linked_worktree_has_a_scope_of_its_own(scoped, tmp_path):
    linked = tmp_path / "linked"
    scoped.git("worktree", "add", "-q", str(linked))
    assert write(linked, "src/other.py") == ""
    scoped.seawall("scope", "05-04", cwd=linked)
    assert [write(linked, "src/app.py"), write(linked / ".planning", "../src/other.py")] == ["", "deny"]


def test_during_a_run_an_edit_to_a_running_plans_file_is_asked_about(repo):
    live = {"pid": os.getpid(), "top": str(repo.path), "running": {"05-02": r"src/api\.py"}}
    repo.write({".git/seawall/live.json": live})
    assert [write(repo.path, "src/api.py"), write(repo.path, "a.py"), bash(repo.path, "ls")] == [
        "ask",
        "",
        "",
    ]
    with subprocess.Popen(["true"]) as gone:
        repo.write({".git/seawall/live.json": live | {"pid": gone.pid}})
    assert write(repo.path, "src/api.py") == ""


@pytest.mark.parametrize("hooks", ["hooks", "seawall/_bundle/hooks"], ids=["plugin", "wheel"])
def test_the_scripts_work_from_a_copy_with_no_dependencies_beside_it(scoped, tmp_path, hooks):
    copy = tmp_path / "copy"
    shutil.copytree(Path(seawall.__file__).parent, copy / "seawall", ignore=shutil.ignore_patterns("_bundle"))
    shutil.copytree(BUNDLE / "hooks", copy / hooks)
    assert [bash(scoped.path, command, hooks=copy / hooks) for command in ("ls", "git push")] == ["", "deny"]


def test_another_python_hands_over_to_the_one_that_set_the_scope(scoped):
    stored = ".git/seawall/scope.json"
    scoped.write({"python": f'#!/bin/sh\necho called > "$0.log"\nexec "{sys.executable}" "$@"\n'})
    (scoped.path / "python").chmod(0o755)
    changed = {"runtime": "cpython-39 0.0", "python": str(scoped.path / "python")}
    scoped.write({stored: json.loads(scoped.read(stored)) | changed})
    assert [bash(scoped.path, "ls"), bash(scoped.path, "git push")] == ["", "deny"]
    assert scoped.read("python.log") == "called\n"


def test_deciding_on_a_write_loads_no_slow_module(scoped):
    done = fire(
        scoped.path, "Write", {"file_path": "src/other.py", "content": "x"}, flags=["-X", "importtime"]
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "seawall.guard.decide" in loaded
    assert loaded.isdisjoint({"pathlib", "dataclasses", "typing", "subprocess", "tree_sitter"})
