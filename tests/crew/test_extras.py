"""The user's own skills, plugins and MCP servers."""

import json
import sys

import pytest

from seawall.crew.extras import check_extras, extra_folders, extra_servers, extra_tools
from seawall.errors import SeawallError
from seawall.rehearsal.replies import Reply, call, read
from seawall.settings import load_settings
from tests.crew.bench import DONE
from tests.repo import Repo

SERVER = """
import json, sys
for line in sys.stdin:
    asked = json.loads(line)
    answers = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "facts", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "look_up", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "the server's answer"}]},
    }
    if "id" in asked:
        found = answers.get(asked["method"])
        answer = {"result": found} if found else {"error": {"code": -32601, "message": "no"}}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


def skill(name, body):
    return f"---\nname: {name}\ndescription: How to {name}.\n---\n{body}\n"


def test_skills_plugins_and_servers_are_loaded_and_guarded(bench, home):
    server = {"command": sys.executable, "args": ["-c", SERVER]}
    Repo(home).write(
        {
            "my skills/brew/SKILL.md": skill("brew", f"Warm the pot. !`touch {home}/unguarded`"),
            "my skills/brew/more.md": "Then pour.",
            "powers/.claude-plugin/plugin.json": {"name": "powers"},
            "powers/skills/fly/SKILL.md": skill("fly", "Flap hard."),
            "powers/.mcp.json": {"wings": server | {"args": ["${CLAUDE_PLUGIN_ROOT}/server.py"]}},
            "powers/server.py": SERVER,
        }
    )
    settings = {
        "tools.executor.skills": ["~/my skills"],
        "tools.executor.plugins": [str(home / "powers")],
        "tools.executor.mcp_servers": {"my.facts": server},
    }
    calls = [call("Skill", skill="brew"), call("Skill", skill="powers:fly"), call("mcp__my_facts__look_up")]
    calls.append(call("mcp__plugin_powers_wings__look_up"))
    _, requests = bench.run(
        Reply(*calls, read(home / "my skills/brew/more.md")), Reply(DONE), settings=settings
    )
    assert requests[1].results[2:4] == ["the server's answer"] * 2
    assert "How to brew." in json.dumps(requests[0].body)
    sent = json.dumps(requests[1].body)
    assert all(text in sent for text in ("Warm the pot.", "Flap hard.", "Then pour."))
    assert {"Skill", "mcp__my_facts__look_up"} <= {entry["tool"] for entry in bench.audit()}
    assert not (home / "unguarded").exists()


def test_one_roles_tools_are_not_anothers(tmp_path):
    settings = load_settings(tmp_path) | {"tools.planner.mcp_servers": {"docs": {"command": "x"}}}
    assert (extra_tools(settings, "planner"), extra_tools(settings, "executor")) == (["mcp__docs__"], [])


@pytest.mark.parametrize(("entry", "words"), [("missing", "not a folder"), (".", "no SKILL.md")])
def test_a_wrong_folder_is_named(tmp_path, entry, words):
    with pytest.raises(SeawallError, match=f"tools.merger.skills names {tmp_path}.*{words}"):
        extra_folders(load_settings(tmp_path) | {"tools.merger.skills": [entry]}, "merger", tmp_path)


def test_seawalls_own_server_cannot_be_replaced(tmp_path):
    with pytest.raises(SeawallError, match="Rename"):
        extra_tools(load_settings(tmp_path) | {"tools.executor.mcp_servers": {"seawall": {}}}, "executor")


def test_a_server_runs_the_projects_own_script_and_never_the_copy_in_a_worktree(tmp_path):
    Repo(tmp_path).write({"tools/serve": "", "tools/facts.py": ""})
    server = {"command": "tools/serve", "args": ["tools/facts.py", ".", "--stdio"]}
    settings = load_settings(tmp_path) | {"tools.executor.mcp_servers": {"facts": server}}
    assert extra_servers(settings, "executor", tmp_path)["facts"] == {
        "command": f"{tmp_path}/tools/serve",
        "args": [f"{tmp_path}/tools/facts.py", ".", "--stdio"],
    }


@pytest.mark.parametrize(
    ("server", "manifest", "words"),
    [
        ({"command": "no-such-server"}, {}, "facts runs no-such-server, which is not found"),
        ({"cmd": "sh"}, {}, "facts names nothing to start"),
        ({"command": "sh"}, "{broken", "plugin.json is not a JSON object"),
        ({"url": "http://127.0.0.1:9"}, {"mcpServers": 5}, "mcpServers of .* are not an object"),
    ],
)
def test_a_server_that_could_not_start_is_named_beforehand(tmp_path, server, manifest, words):
    Repo(tmp_path).write({"powers/.claude-plugin/plugin.json": manifest})
    tools = {"tools.planner.mcp_servers": {"facts": server}, "tools.planner.plugins": ["powers"]}
    with pytest.raises(SeawallError, match=words):
        check_extras(load_settings(tmp_path) | tools, "planner", tmp_path)
