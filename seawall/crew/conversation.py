"""One conversation with the CLI, through the SDK."""

import asyncio
import contextlib
import logging
from typing import Any, cast

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, SdkMcpTool, Transport, create_sdk_mcp_server

from seawall.crew.assignment import Assignment, Tool
from seawall.crew.extras import OWN_SERVER
from seawall.crew.hooks import Hooks
from seawall.crew.lane import Lane
from seawall.crew.transport import CliProcess
from seawall.crew.watch import Watch
from seawall.guard.secrets import redact

# Whatever it logs also reaches `Watch`, which tells the user once, and with secrets masked.
logging.getLogger("claude_agent_sdk").addHandler(logging.NullHandler())


async def converse(assignment: Assignment, watch: Watch, cli: CliProcess) -> None:
    """Returns when `watch` has an ending, and none of the agent's processes or tool calls is left."""

    async def begin() -> None:
        with watch.guarding():
            await client.connect(assignment.resume or assignment.brief)

    lane = Lane()
    options = _options(assignment, watch, lane)
    client = ClaudeSDKClient(options, cast(Transport, cli))
    # In a task, so that the time limits also cover a CLI that never answers.
    beginning = asyncio.create_task(begin())
    # These run in reverse order, each even after a second cancellation.
    async with contextlib.AsyncExitStack() as steps:
        steps.push_async_callback(lane.close)
        steps.push_async_callback(client.disconnect)
        steps.push_async_callback(lambda: asyncio.gather(beginning, return_exceptions=True))
        steps.callback(beginning.cancel)
        steps.callback(cli.kill)
        steps.push_async_callback(lambda: cli.leave(watch.idle))
        await watch.wait()


def _options(assignment: Assignment, watch: Watch, lane: Lane) -> ClaudeAgentOptions:
    hooks = Hooks(assignment, watch, lane)
    server = create_sdk_mcp_server(
        OWN_SERVER, tools=[_served(tool, watch, lane) for tool in assignment.tools]
    )
    return ClaudeAgentOptions(
        hooks=hooks.matchers(),
        can_use_tool=hooks.permit,
        mcp_servers={OWN_SERVER: server},
        verbatim_prompts=True,  # or `@/any/path` in a plan would pull in that file
    )


def _served(tool: Tool, watch: Watch, lane: Lane) -> SdkMcpTool[Any]:
    async def handler(arguments: dict[str, Any]) -> dict[str, Any]:
        with watch.guarding():
            worked, text = await lane.run(tool.call, arguments)
        return {"content": [{"type": "text", "text": redact(text)}], "is_error": not worked}

    # Without `properties`, the SDK takes a schema for a table of names and types.
    return SdkMcpTool(tool.name, tool.description, {"properties": {}} | tool.schema, handler)
