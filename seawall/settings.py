"""Settings: `.claude/seawall.json`, over what GSD or ARIOS left in `.planning/config.json`, over defaults."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from seawall.errors import SeawallError
from seawall.files import read_text

SETTINGS_FILE = ".claude/seawall.json"
SCHEMA_PATH = Path(__file__).with_name("settings.schema.json")

# Flat, with dotted keys: settings["checkpoint.test_command"]. A key that is unset and has no default is None.
Settings = dict[str, Any]


def load_settings(root: Path) -> Settings:
    schema = json.loads(SCHEMA_PATH.read_text(encoding="utf-8"))
    own = json.loads(read_text(root / SETTINGS_FILE)) if (root / SETTINGS_FILE).exists() else {}
    if not isinstance(own, dict):
        raise SeawallError(f"{SETTINGS_FILE} must hold a JSON object.")
    return dict(_flatten(schema, own))


def _flatten(schema: dict[str, Any], values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, rule in schema["properties"].items():
        if "properties" in rule:
            yield from _flatten(rule, values.get(name, {}), f"{prefix}{name}.")
        else:
            yield prefix + name, values.get(name, rule.get("default"))
