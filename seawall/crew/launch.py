"""The command line and environment of an unattended agent. tests/contract holds the reason for each part."""

import json
from importlib.metadata import version
from pathlib import Path

from seawall.crew.assignment import Assignment
from seawall.crew.credentials import cli_path
from seawall.crew.environment import cli_environment, credential_helpers
from seawall.crew.extras import OWN_SERVER, extra_folders, extra_servers
from seawall.crew.watch import QUICK_RETRIES
from seawall.guard.roles import TOOLS

HEADER = "X-Seawall-Agent"

_FIXED = {
    "CLAUDE_CODE_ENTRYPOINT": "sdk-py",
    "CLAUDE_AGENT_SDK_VERSION": version("claude-agent-sdk"),
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",
    # These add prompt, requests or start-up time.
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1",
    "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_TERMINAL_TITLE": "1",
    "CLAUDE_CODE_SKIP_MCP_DEBUG_LOG_FILES": "1",
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
    "ENABLE_TOOL_SEARCH": "false",
    "CLAUDE_CODE_SIMPLE_SYSTEM_PROMPT": "1",
    # Makes the CLI report a long retry-after, where it would just fail. `Watch` cuts the waiting short.
    "CLAUDE_CODE_RETRY_WATCHDOG": "1",
    "CLAUDE_CODE_MAX_RETRIES": str(QUICK_RETRIES),
    "MAX_STRUCTURED_OUTPUT_RETRIES": "20",
    # The transcript is whole by the time that the result is reported.
    "CLAUDE_CODE_EAGER_FLUSH": "1",
}
_SETTINGS = {
    "attribution": {"commit": "", "pr": ""},  # agents make no commits
    # The brief already holds AGENTS.md.
    "enabledPlugins": {f"cc-plugin-{name}@builtin": False for name in ("agents-md", "plugin-authoring")},
    "disableSkillShellExecution": True,  # a skill's inline commands would run outside the guard
}


def command(assignment: Assignment, transcript: Path | None) -> list[str]:
    """Starts the conversation, or goes on with the one in `transcript`."""
    role, settings = assignment.role, assignment.settings
    root = assignment.root or assignment.shell.cwd
    folders, servers = extra_folders(settings, role, root), extra_servers(settings, role, root)
    if assignment.tools:
        servers[OWN_SERVER] = {"type": "sdk", "name": OWN_SERVER}
    return [
        str(cli_path()),
        "--input-format=stream-json",
        "--output-format=stream-json",
        "--verbose",
        "--include-partial-messages",
        f"--model={assignment.model}",
        f"--system-prompt={assignment.system}",
        f"--tools={','.join([*TOOLS[role], *(['Skill'] if folders else [])])}",
        f"--json-schema={json.dumps(assignment.schema)}",
        # Not dontAsk, which refuses .claude/, .npmrc and the like even when the guard allows them.
        "--permission-mode=default",
        "--permission-prompt-tool=stdio",
        "--setting-sources=",
        f"--settings={json.dumps(_SETTINGS | credential_helpers())}",
        "--strict-mcp-config",
        f"--mcp-config={json.dumps({'mcpServers': servers})}",
        *(f"--plugin-dir={folder}" for folder in folders),
        *(
            [f"--resume={transcript}", "--await-initialize"]
            if transcript
            else [f"--session-id={assignment.session}"]
        ),
        *([] if assignment.keep else ["--no-session-persistence"]),
    ]


def environment(assignment: Assignment) -> dict[str, str]:
    env = cli_environment()
    if env.get("ANTHROPIC_BASE_URL"):
        # The system prompt opens with a hash of the brief, which only Anthropic's own cache knows to skip.
        env.setdefault("CLAUDE_CODE_ATTRIBUTION_HEADER", "0")
    theirs = env.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines()
    headers = [line for line in theirs if line.strip() and not line.lower().startswith(f"{HEADER.lower()}:")]
    label = assignment.label.encode("ascii", "backslashreplace").decode()
    attempt_ms = str(round(assignment.settings["limits.attempt_minutes"] * 60_000) + 60_000)
    return {
        **env,
        **_FIXED,
        "PWD": str(assignment.shell.cwd),
        "ANTHROPIC_CUSTOM_HEADERS": "\n".join([*headers, f"{HEADER}: {assignment.role} {label}"]),
        # finish_task runs the project's checks, and says nothing until they end.
        "MCP_TOOL_TIMEOUT": attempt_ms,
        "CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT": attempt_ms,
    }
