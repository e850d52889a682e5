"""Who pays for the agents. Seawall has no login of its own and stores no token."""

import json
import shlex
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

from seawall.crew.environment import cli_environment, config_folder, credential_helpers
from seawall.errors import SeawallError
from seawall.workspace import process

_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}


def cli_path() -> Path:
    """The CLI inside the SDK, found without the cost of importing it."""
    spec = find_spec("claude_agent_sdk")
    if spec and spec.origin and (bundled := Path(spec.origin).parent / "_bundled" / "claude").is_file():
        return bundled
    if installed := shutil.which("claude"):
        return Path(installed)
    raise SeawallError("The Agent SDK has no Claude Code CLI for this platform. Install Claude Code.")


def how_to_log_in() -> str:
    command = "claude" if shutil.which("claude") else shlex.quote(str(cli_path()))
    return f"Set ANTHROPIC_API_KEY, or log in with `{command} auth login`, then run again."


def billing_source() -> str:
    """One line on what the CLI will bill, by its own order of preference."""
    env = cli_environment()
    for name, cloud in _CLOUDS.items():
        if env.get(name, "").strip().lower() in ("1", "true", "yes", "on"):
            return f"{cloud} ({name}), billed per token to that account"
    keys = {
        "the token in ANTHROPIC_AUTH_TOKEN": env.get("ANTHROPIC_AUTH_TOKEN"),
        "the API key in ANTHROPIC_API_KEY": env.get("ANTHROPIC_API_KEY"),
        "the key from your apiKeyHelper": credential_helpers().get("apiKeyHelper"),
    }
    if key := next((name for name, value in keys.items() if value), None):
        overrides = "; it overrides your Claude login, so remove it to use that" if _has_login(env) else ""
        return f"{key}, billed per token{overrides}"
    if env.get("CLAUDE_CODE_OAUTH_TOKEN"):
        return "your Claude subscription (CLAUDE_CODE_OAUTH_TOKEN), within its usage limits"
    return _stored_login(env)


def _has_login(env: dict[str, str]) -> bool:
    """Told without opening the token. On macOS that is in the keychain, and only the account shows."""
    account = Path(env.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    return (
        bool(env.get("CLAUDE_CODE_OAUTH_TOKEN"))
        or (config_folder() / ".credentials.json").is_file()
        or (account.is_file() and b'"oauthAccount"' in account.read_bytes())
    )


def _stored_login(env: dict[str, str]) -> str:
    try:
        asked = process.run([str(cli_path()), "auth", "status"], Path("/"), env, timeout=20)
        status = json.loads(asked.stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        raise SeawallError(
            f"Claude Code could not say whether you are logged in. {how_to_log_in()}"
        ) from None
    if not status.get("loggedIn"):
        raise SeawallError(f"No credentials for Claude were found. {how_to_log_in()}")
    if plan := status.get("subscriptionType"):
        return f"your Claude subscription ({plan}), within its usage limits"
    return f"your Claude Code login ({status.get('authMethod')})"
