"""What the CLI inherits. It loads none of the user's settings, so what it needs of them is handed over."""

import os
from pathlib import Path
from typing import Any

from seawall.data import parse_json
from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.workspace.process import clean_environment

# How the user reaches the API. Other CLAUDE* variables describe the Claude Code session that started us,
# or change what an agent is: CLAUDE_CODE_SIMPLE, for one, turns hooks off.
_KEPT = (
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_SECURESTORAGE_",
    "CLAUDE_CODE_API_KEY_HELPER_",
    "CLAUDE_CODE_ATTRIBUTION_HEADER",
    "CLAUDE_CODE_CERT_",
    "CLAUDE_CODE_CLIENT_",
    "CLAUDE_CODE_DISABLE_",
    "CLAUDE_CODE_EFFORT_LEVEL",
    "CLAUDE_CODE_ENABLE_TELEMETRY",
    "CLAUDE_CODE_EXTRA_BODY",
    "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_PROXY_",
    "CLAUDE_CODE_SKIP_",
    "CLAUDE_CODE_USE_",
)
_CREDENTIAL_HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh")


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def cli_environment() -> dict[str, str]:
    """Our environment, over the `env` of the user's Claude Code settings."""
    saved = {name: str(value) for name, value in _user_settings().get("env", {}).items()}
    return {
        name: value
        for name, value in (saved | clean_environment()).items()
        if not name.startswith("CLAUDE") or name.startswith(_KEPT)
    }


def credential_helpers() -> dict[str, Any]:
    return {name: value for name, value in _user_settings().items() if name in _CREDENTIAL_HELPERS and value}


def _user_settings() -> dict[str, Any]:
    path = config_folder() / "settings.json"
    advice = "It may say how to reach the API, so fix it first."
    found = parse_json(read_text(path), path, advice) if path.is_file() else {}
    if not isinstance(found, dict) or not isinstance(found.get("env", {}), dict):
        raise SeawallError(f"{path} must hold a JSON object, and so must its `env`. Fix it, then run again.")
    return found
