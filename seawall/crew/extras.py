"""The skills, plugins and MCP servers that the settings give to a role. Relative folders start at `root`."""

import json
import re
from pathlib import Path
from typing import Any

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.settings import SETTINGS_FILE, Settings

OWN_SERVER = "seawall"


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
    servers = dict(settings[key := f"tools.{role}.mcp_servers"])
    if OWN_SERVER in servers:
        raise SeawallError(f"{SETTINGS_FILE}: {key} can't use the name {OWN_SERVER}. Rename that server.")
    for plugin in _folders(settings, f"tools.{role}.plugins", root):
        manifest = _plugin_file(plugin, ".claude-plugin/plugin.json")
        declared = manifest.get("mcpServers", [])
        for source in (".mcp.json", *(declared if isinstance(declared, list) else [declared])):
            listed: Any = _plugin_file(plugin, source) if isinstance(source, str) else source
            prefix = f"plugin_{manifest.get('name', plugin.name)}_"
            servers |= {prefix + name: server for name, server in listed.get("mcpServers", listed).items()}
    return servers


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
