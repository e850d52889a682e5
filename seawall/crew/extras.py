"""The skills, plugins and MCP servers that the settings give to a role. Relative paths start at `root`."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.settings import SETTINGS_FILE, Settings

OWN_SERVER = "seawall"


def check_extras(settings: Settings, role: str, root: Path) -> None:
    """Raise before anything is spent. The CLI would go on without a server that it can't start."""
    extra_folders(settings, role, root)
    servers = extra_servers(settings, role, root)
    for name in settings[key := f"tools.{role}.mcp_servers"]:
        command, env = str(servers[name].get("command", "")), servers[name].get("env")
        where = f"{SETTINGS_FILE}: {key}.{name}"
        if not (command or "url" in servers[name]):
            raise SeawallError(f"{where} names nothing to start. Give it a command or a url.")
        elsewhere = "${" in command or (isinstance(env, dict) and "PATH" in env)
        if command and not elsewhere and not shutil.which(command):
            raise SeawallError(f"{where} runs {command}, which is not found. Install it, or correct it.")


def extra_tools(settings: Settings, role: str, root: Path = Path()) -> list[str]:
    """What the guard must admit besides the role's own tools: names, and "mcp__server__" prefixes."""
    tools = [f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', name)}__" for name in extra_servers(settings, role, root)]
    has_skills = settings[f"tools.{role}.plugins"] or settings[f"tools.{role}.skills"]
    return [*tools, "Skill"] if has_skills else tools


def extra_folders(settings: Settings, role: str, root: Path) -> list[Path]:
    """Each plugin's folder, and each skill's. A `skills` entry is one skill, or a folder of them."""
    found = _folders(settings, f"tools.{role}.plugins", root)
    for folder in _folders(settings, key := f"tools.{role}.skills", root):
        if not (skills := list(folder.glob("SKILL.md")) or sorted(folder.glob("*/SKILL.md"))):
            raise SeawallError(
                f"{SETTINGS_FILE}: {key} names {folder}, which holds no SKILL.md. Name a skill's folder."
            )
        found += [skill.parent.resolve() for skill in skills]
    return found


def extra_servers(settings: Settings, role: str, root: Path) -> dict[str, Any]:
    """The CLI starts only the servers that it is handed, so those of plugins are listed too."""
    key = f"tools.{role}.mcp_servers"
    servers = {name: _from_project(server, root) for name, server in settings[key].items()}
    if OWN_SERVER in servers:
        raise SeawallError(f"{SETTINGS_FILE}: {key} can't use the name {OWN_SERVER}. Rename that server.")
    for plugin in _folders(settings, f"tools.{role}.plugins", root):
        manifest = _plugin_file(plugin, ".claude-plugin/plugin.json")
        declared = manifest.get("mcpServers", [])
        for source in (".mcp.json", *(declared if isinstance(declared, list) else [declared])):
            listed: Any = _plugin_file(plugin, source) if isinstance(source, str) else source
            listed = listed.get("mcpServers", listed) if isinstance(listed, dict) else None
            if not isinstance(listed, dict):
                raise SeawallError(
                    f"The mcpServers of {plugin} are not an object. Fix that, or drop the plugin."
                )
            prefix = f"plugin_{manifest.get('name', plugin.name)}_"
            servers |= {prefix + name: server for name, server in listed.items()}
    return servers


def _from_project(server: dict[str, Any], root: Path) -> dict[str, Any]:
    """A server starts in the agent's worktree, with no sandbox, so it must not run the copy that is there."""

    def locate(word: object) -> object:
        return str(root / word) if isinstance(word, str) and os.path.isfile(root / word) else word

    command = {"command": locate(server["command"])} if "/" in str(server.get("command")) else {}
    args = {"args": list(map(locate, server["args"]))} if isinstance(server.get("args"), list) else {}
    return server | command | args


def _folders(settings: Settings, key: str, root: Path) -> list[Path]:
    folders = [(root / Path(entry.strip()).expanduser()).resolve() for entry in settings[key]]
    if missing := next((folder for folder in folders if not folder.is_dir()), None):
        raise SeawallError(
            f"{SETTINGS_FILE}: {key} names {missing}, which is not a folder. Correct the path."
        )
    return folders


def _plugin_file(plugin: Path, name: str) -> dict[str, Any]:
    path = plugin / name.removeprefix("${CLAUDE_PLUGIN_ROOT}/")
    text = read_text(path) if path.is_file() else "{}"
    try:
        return dict(json.loads(text.replace("${CLAUDE_PLUGIN_ROOT}", json.dumps(str(plugin))[1:-1])))
    except (ValueError, TypeError) as error:
        raise SeawallError(f"{path} is not a JSON object ({error}). Fix it, or drop the plugin.") from None
