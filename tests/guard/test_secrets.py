import string

import pytest

from seawall.guard.secrets import find_secrets, redact, without_keys
from tests.guard import keys
from tests.guard.keys import noise


@pytest.mark.parametrize("key", keys.WELL_KNOWN, ids=lambda key: key[:6])
def test_a_well_known_key_is_found_and_hidden(key):
    text = f'first\nvalue = "{key}"\nlast'
    assert [secret.line for secret in find_secrets("tests/test_a.py", text)] == [2]
    hidden = redact(text)
    assert hidden.startswith("first\n") and hidden.endswith("\nlast")
    assert not any(key[at : at + 12] in hidden for at in range(len(key) - 12))


def test_the_library_finds_further_kinds():
    lines = [
        f'aws_secret_access_key = "{noise(40)}"',
        f"DefaultEndpointsProtocol=https;Account{'Key'}={noise(86)}==;",
        f'square = "sq0{"csp"}-{noise(43)}"',
        f'password = "{noise(28)}"',
        f'const apiKey = "{noise(32, "0123456789abcdef")}";',
        f"url = 'postgres://app:{noise(24)}@db.internal/app'",
    ]
    assert [secret.line for secret in find_secrets("src/config.py", "\n".join(lines))] == [1, 2, 3, 4, 5, 6]


def test_hashes_names_and_obvious_test_values_are_not_secrets():
    lines = [
        f'"integrity": "sha512-{noise(86)}=="',
        f'commit = "{noise(40, string.hexdigits.lower())}"',
        'id = "3f2b8c1e-9a4d-4e7f-b6c5-0d1e2f3a4b5c"',
        'key = "AK' + 'IAIOSFODNN7EXAMPLE"',
        'key = "sk-' + 'ant-test-not-a-real-key-at-all"',
        'token = "gh' + "p_" + "x" * 36 + '"',
        'password = "correct-horse-battery-staple"',
        'secret = os.environ["OAUTH2_CLIENT_SECRET_V2"]',
        "url = 'postgres://postgres:postgres@localhost/app'",
        "class = 'task-management-overview-panel-with-a-long-name'",
        'if text.startswith("-----BEGIN RSA PRIVATE' + ' KEY-----"):',
    ]
    assert find_secrets("src/app.py", "\n".join(lines)) == []
    assert find_secrets("tests/test_login.py", f'password = "{noise(28)}"') == []
    assert find_secrets("web/package-lock.json", f'"js-tokens": "{noise(40)}", "secret": "{noise(30)}"') == []


def test_this_processs_own_credentials_are_hidden_whatever_they_look_like(monkeypatch):
    monkeypatch.setenv("GATEWAY_TOKEN", "plain-words-and-1-digit")
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    assert redact("postgres said plain-words-and-1-digit") == "postgres said [redacted]"
    assert "GATEWAY_TOKEN" in find_secrets("a.py", "x = 'plain-words-and-1-digit'")[0].kind


def test_likely_credentials_are_hidden_in_commands_and_output():
    value = noise(24)
    texts = [f"curl -H 'Authorization: Bearer {value}'", f"API_KEY={value} npm test", f"redis://:{value}@db"]
    texts += [f'{{"password": "{value}"}}', f"ey{'J'}{noise(20)}.{value}.{noise(30)}"]
    assert [text for text in texts if value in redact(text)] == []


def test_ordinary_text_is_left_as_it_is():
    text = "token = read_token_v2_from(path)\nhttp://localhost:3000/a@b key: value\nmax_tokens=4096 é"
    assert redact(text) == text


@pytest.mark.parametrize(
    "piece", ["eyJ", "sk-", "://a:", "token=", "-----BEGIN PRIVATE" + " KEY-----\n", "a1"]
)
def test_a_megabyte_built_to_stall_the_patterns_is_got_through(piece):
    text = piece * (1_000_000 // len(piece))
    assert redact(f"{text} {keys.GITHUB}").endswith(" [redacted]")
    assert find_secrets("a.txt", f"{text}\n{keys.GITHUB}")[-1].kind == "GitHub token"


def test_a_saved_file_loses_its_new_keys_and_nothing_else():
    kept = f'token = "test1234token5678"\nold = "{keys.AWS}"\n'
    text = f'{kept}new = "{keys.GITHUB}"\nsquare = "sq0{"csp"}-{noise(43)}"\n'
    assert without_keys("a.py", text, kept) == f'{kept}new = "[redacted]"\nsquare = "[redacted]"\n'
