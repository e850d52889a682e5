import subprocess
import sys

import pytest

from seawall.crew.credentials import billing_source
from seawall.errors import SeawallError
from tests.repo import Repo

LOGIN = {
    "claudeAiOauth": {
        "accessToken": "made-up",
        "expiresAt": 4_000_000_000_000,
        "scopes": ["user:inference"],
        "subscriptionType": "max",
    }
}


@pytest.mark.parametrize(
    ("env", "settings", "words"),
    [
        ({"ANTHROPIC_API_KEY": "made-up"}, {}, "ANTHROPIC_API_KEY, billed per token"),
        ({"ANTHROPIC_API_KEY": "made-up", "ANTHROPIC_AUTH_TOKEN": "made-up"}, {}, "ANTHROPIC_AUTH_TOKEN"),
        ({"CLAUDE_CODE_OAUTH_TOKEN": "made-up", "ANTHROPIC_API_KEY": ""}, {}, "subscription"),
        ({"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_API_KEY": "made-up"}, {}, "Bedrock"),
        ({"CLAUDE_CODE_USE_BEDROCK": "0"}, {"env": {"CLAUDE_CODE_USE_VERTEX": 1}}, "Vertex"),
        ({}, {"apiKeyHelper": "echo made-up"}, "apiKeyHelper"),
        ({}, {"env": {"ANTHROPIC_API_KEY": "made-up"}}, "ANTHROPIC_API_KEY"),
    ],
)
def test_the_billing_source_is_named_and_its_value_is_not(home, monkeypatch, env, settings, words):
    Repo(home).write({".claude/settings.json": settings})
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    line = billing_source()
    assert words in line and "made-up" not in line and "overrides" not in line


def test_a_key_beside_a_subscription_login_says_that_it_overrides_it(home, monkeypatch):
    Repo(home).write({".claude/.credentials.json": LOGIN})
    assert "subscription (max)" in billing_source()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up")
    assert "overrides your Claude login" in billing_source()


def test_no_credentials_says_how_to_log_in():
    with pytest.raises(SeawallError, match=r"No credentials.*ANTHROPIC_API_KEY.*auth login"):
        billing_source()


@pytest.mark.parametrize(("text", "words"), [('{\n"env": {,}}', "line 2"), ('{"env": []}', "JSON object")])
def test_broken_claude_settings_are_named(home, text, words):
    Repo(home).write({".claude/settings.json": text})
    with pytest.raises(SeawallError, match=f"settings.json.*{words}"):
        billing_source()


def test_only_a_running_agent_pays_for_importing_the_sdk():
    code = """
import sys, seawall.crew.credentials as c, seawall.crew.extras, seawall.crew.session as session
assert c.cli_path().is_file() and "claude_agent_sdk" not in sys.modules
session.preload()
assert "claude_agent_sdk" in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
