"""The skills, plugins and MCP servers that the settings give to a role."""

import re
from pathlib import Path

from seawall.errors import SeawallError
from seawall.settings import SETTINGS_FILE, Settings

OWN_SERVER = "seawall"


def extra_tools(settings: Settings, role: str) -> list[str]:
    """What the guard must admit besides the role's own tools: names, and "mcp__server__" prefixes."""
    servers, plugins = settings[f"tools.{role}.mcp_servers"], settings[f"tools.{role}.plugins"]
    if OWN_SERVER in servers:
        raise SeawallError(
            f"{SETTINGS_FILE}: tools.{role}.mcp_servers can't use the name {OWN_SERVER}. Rename it."
        )
    tools = [f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', name)}__" for name in servers]
    return [*tools, "Skill"] if plugins or settings[f"tools.{role}.skills"] else tools


def extra_folders(settings: Settings, role: str, root: Path) -> list[Path]:
    """Each plugin's folder, and each skill's. A `skills` entry is one skill, or a folder of them."""
    found = []
    for kind in ("plugins", "skills"):
        for entry in settings[f"tools.{role}.{kind}"]:
            folder = (root / Path(entry.strip()).expanduser()).resolve()
            where = f"{SETTINGS_FILE}: tools.{role}.{kind} names {folder}"
            if not folder.is_dir():
                raise SeawallError(f"{where}, which is not a folder. Correct the path, or remove it.")
            if kind == "plugins" or (folder / "SKILL.md").is_file():
                found.append(folder)
            elif skills := sorted(folder.glob("*/SKILL.md")):
                found += [skill.parent.resolve() for skill in skills]
            else:
                raise SeawallError(f"{where}, which holds no SKILL.md. Name a skill's folder.")
    return found
