"""One conversation with the CLI, through the SDK."""

import asyncio
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, SdkMcpTool, create_sdk_mcp_server

from seawall.crew import launch, transcripts
from seawall.crew.assignment import Assignment, Tool
from seawall.crew.extras import OWN_SERVER
from seawall.crew.hooks import Hooks
from seawall.crew.transport import CliProcess
from seawall.crew.watch import Watch
from seawall.guard.secrets import redact


async def converse(assignment: Assignment, watch: Watch) -> None:
    """Returns when `watch` has an ending, and no process, tool call or gate of the agent's is left running."""

    def observe(message: dict[str, Any]) -> None:
        with watch.guarding():
            watch.observe(message)

    async def begin() -> None:
        with watch.guarding():
            await client.connect(assignment.resume or assignment.brief)

    options = _options(assignment, watch)
    argv = launch.command(assignment, transcripts.find(assignment.session))
    cli = CliProcess(argv, assignment.shell.cwd, launch.environment(assignment), observe)
    client = ClaudeSDKClient(options, cli)
    # In a task, so that the time limits also cover a CLI that never answers.
    beginning = asyncio.create_task(begin())
    try:
        await watch.wait()
        if watch.idle:
            await cli.leave()
    finally:
        cli.kill()
        beginning.cancel()
        await asyncio.gather(beginning, return_exceptions=True)
        await client.disconnect()
        await watch.abandon_work()


def _options(assignment: Assignment, watch: Watch) -> ClaudeAgentOptions:
    hooks = Hooks(assignment, watch)
    server = create_sdk_mcp_server(OWN_SERVER, tools=[_served(tool, watch) for tool in assignment.tools])
    return ClaudeAgentOptions(
        hooks=hooks.matchers(),
        can_use_tool=hooks.permit,
        mcp_servers={OWN_SERVER: server},
        verbatim_prompts=True,  # or `@/any/path` in a plan would pull in that file
    )


def _served(tool: Tool, watch: Watch) -> SdkMcpTool[Any]:
    async def handler(arguments: dict[str, Any]) -> dict[str, Any]:
        with watch.guarding():
            worked, text = await watch.work(tool.call(arguments))
        return {"content": [{"type": "text", "text": redact(text)}], "is_error": not worked}

    return SdkMcpTool(tool.name, tool.description, tool.schema, handler)
