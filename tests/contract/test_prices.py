"""Our live prices are the CLI's own."""

import asyncio

import pytest
from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

from seawall.crew.meter import priced
from seawall.rehearsal.replies import Reply
from tests.crew.bench import serving

MODELS = (
    *("sonnet", "opus", "haiku", "fable", "a-gateways-own-name"),
    *(f"claude-sonnet-{version}" for version in ("4-5", "4-6", "5", "5-5")),
    *(f"claude-opus-{version}" for version in ("4-1", "4-5", "4-8", "5", "5-5")),
    *("claude-haiku-4-5", "claude-fable-5", "claude-fable-5-1"),
)
USAGE = {
    "input_tokens": 1009,
    "output_tokens": 2003,
    "cache_creation_input_tokens": 5003,
    "cache_creation": {"ephemeral_1h_input_tokens": 1999},
}
# Either side of the point where a long prompt costs more.
CACHE_READS = (100_000 - 1009 - 5003, 100_001 - 1009 - 5003)


def test_each_model_is_priced_as_the_cli_prices_it(tmp_path):
    usages = [USAGE | {"cache_read_input_tokens": count} for count in CACHE_READS]
    ours, theirs = {}, {}

    async def compare(server):
        env = {"CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP": "1", "DISABLE_COMPACT": "1"}
        async with ClaudeSDKClient(ClaudeAgentOptions(cwd=tmp_path, tools=[], env=env)) as client:
            total = 0
            for model in MODELS:
                await client.set_model(model)
                for index, usage in enumerate(usages):
                    server.script = lambda request, usage=usage: Reply(usage=usage)
                    await client.query("Hello.")
                    ending = [message async for message in client.receive_response()][-1]
                    theirs[model, index], total = ending.total_cost_usd - total, ending.total_cost_usd
                    ours[model, index] = priced(server.requests[-1].model, usage).usd

    with serving(Reply()) as server:
        asyncio.run(compare(server))
    assert ours == pytest.approx(theirs)
