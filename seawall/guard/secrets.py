"""Keys in text: hiding them, and finding the ones that look real.

Redaction and the check on a Write run in the hook scripts, on the standard library alone. A pattern is
compiled only when the text holds one of its markers. The diff check adds detect-secrets, in `scan`.
"""

from __future__ import annotations

import os
import re

from seawall.guard.kinds import is_lockfile, is_test_path, names

HIDDEN = "[redacted]"
KEY_ADVICE = (
    "Read it from the environment instead. In a test, use an obvious fake, such as one that says EXAMPLE."
)

# (kind, markers, pattern). A look-behind comes after the first letters, where it does not slow the search.
_KEYS = (
    ("Anthropic key", ("sk-ant-",), r"sk-ant-[\w-]{16,}"),
    ("OpenAI key", ("sk-",), r"sk-(?:proj|svcacct|admin|or-v1)-[\w-]{32,}|sk-(?<![\w-]sk-)[A-Za-z0-9]{32,}"),
    ("AWS access key", ("AKIA", "ASIA"), r"A[KS]IA(?<![A-Z0-9+/]A.IA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{30,}"),
    ("GitHub token", ("github_pat_",), r"github_pat_\w{40,}"),
    ("GitLab token", ("glpat-",), r"glpat-[\w-]{20,}"),
    ("Google API key", ("AIza",), r"AIza(?<![\w+/]AIza)[\w-]{35}(?![\w+/-])"),
    ("Slack token", ("xox",), r"xox[abeprs]-\d[A-Za-z0-9-]{18,}"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/T\w+/B\w+/\w{16,}"),
    ("Stripe key", ("k_live_",), r"[sr]k_live_[A-Za-z0-9]{20,}"),
    ("SendGrid key", ("SG.",), r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("npm token", ("npm_",), r"npm_[A-Za-z0-9]{36,}"),
    ("PyPI token", ("pypi-AgE",), r"pypi-AgE[\w-]{50,}"),
    ("Hugging Face token", ("hf_",), r"hf_(?<!\whf_)[A-Za-z0-9]{34,}"),
    (
        "private key",
        ("PRIVATE KEY",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
        r"(?:\s|\\[nr]|[\w-]{1,20}: [\w,-]{1,80}(?![\w,-])){0,40}"
        r"[A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\r\n\\]|(?<=\n)[ \t]+(?=[A-Za-z0-9+/=]{16}))*"
        r"(?:[ \t]*-----END [A-Z ]{0,40}-----)?",
    ),
)
# Hidden in logs, but too often harmless to hold up a commit. Markers are in lower case; group 1 is kept.
_LIKELY = (
    (("eyj",), r"()eyJ(?<![\w-]eyJ)[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"),
    (("://",), r"(://[^\s:/@]{0,100}:)[^\s/@$]{3,200}(?=@)"),
    (("bearer ", "basic "), r"((?:[Bb]earer|: [Bb]asic) )(?=[\w.+/~-]{0,60}\d)[\w.+/~=-]{16,}"),
    (
        ("key", "token", "secret", "passw"),
        r"((?i:(?:api|access|secret|private|account)[_-]?key|token|secret|passw(?:or)?d)"
        r"[\"']?(?: ?[=:] ?)[\"']?)"
        r"(?=[\w+/-]{0,60}\d)[\w+/=-]{12,}(?![\w+/=(.-]*\()",
    ),
)
_CREDENTIALS = ("_KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "_PASS", "_PAT", "CREDENTIALS")
_SECRET_NAME = "SECRET|PASSW|APIKEY|(^|_)(KEY|TOKEN|PASS|PAT|SALT)(_|$)"
_HARMLESS_NAME = "PUBLI|^VITE_|_(ID|URL|FILE|PATH)$"
_ASSIGNMENT = r"""(?m)^[ \t]*(?:export +)?(\w+) *= *(?:"([^"\n]*)"|'([^'\n]*)'|(\S*))"""
_FAKE_WORDS = names("example sample test fake dummy mock placeholder your change redact")
_FAKE_RUNS = ("xxxxx", "aaaaaaaa", "00000000", "12345678", "abcdefgh")


_learnt: dict[str, str] = {}  # value -> variable, from the project's env files


class Secret:
    def __init__(self, kind: str, line: int) -> None:
        self.kind, self.line = kind, line

    def __repr__(self) -> str:
        return f"Secret({self.kind!r}, line {self.line})"


def credentials_in(env_file: str) -> dict[str, str]:
    """Value -> variable, for the lines of an env file that set a credential and not a placeholder."""
    found = {}
    for name, *forms in re.findall(_ASSIGNMENT, env_file):
        value = "".join(forms)
        if login := re.search("://[^:/@]*:([^/@]+)@", value):
            value = login[1]
        elif not re.search(_SECRET_NAME, name.upper()) or re.search(_HARMLESS_NAME, name.upper()):
            continue
        is_random = len(value) >= 12 and re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]", value)
        if is_random and looks_real(value) and not value.startswith(("/", "~/", "./", "${")):
            found[value] = name
    return found


def learn(credentials: dict[str, str]) -> None:
    """From now on, treat these like the credentials in this process's own environment."""
    _learnt.update(credentials)


def redact(text: str) -> str:
    for value in sorted(_own_credentials(), key=len, reverse=True):
        text = text.replace(value, HIDDEN)
    for _, markers, pattern in _KEYS:
        if any(marker in text for marker in markers):
            text = re.sub(pattern, HIDDEN, text)
    lowered = text.lower()
    for hints, pattern in _LIKELY:
        if any(hint in lowered for hint in hints):
            text = re.sub(pattern, rf"\1{HIDDEN}", text)
    return text


def known_keys(text: str) -> dict[str, str]:
    """Real-looking keys of well-known forms, and this process's own credentials: value -> kind."""
    own = _own_credentials().items()
    found = {value: f"credential (${name})" for value, name in own if len(value) >= 16 and value in text}
    for kind, markers, pattern in _KEYS:
        if any(marker in text for marker in markers):
            found |= dict.fromkeys(filter(looks_real, re.findall(pattern, text)), kind)
    return found


def find_secrets(path: str, text: str, before: str = "") -> list[Secret]:
    """The first few secrets in a file's text, less any that it held `before`."""
    secrets: dict[int, Secret] = {}
    for value, kind in _new_keys(path, text, before).items():
        if len(secrets) < 10:
            line = text.count("\n", 0, text.find(value)) + 1
            secrets[line] = Secret(kind, line)
    return [secrets[line] for line in sorted(secrets)]


def without_keys(path: str, text: str, before: str = "") -> str:
    """A file's text less what could not be committed. Unlike `redact`, it leaves working code as it is."""
    for value in sorted(_new_keys(path, text, before), key=len, reverse=True):
        text = text.replace(value, HIDDEN)
    return text


def _new_keys(path: str, text: str, before: str) -> dict[str, str]:
    from seawall.guard.scan import scan

    found = known_keys(text)
    if not is_lockfile(path):
        found = scan(text, before, guess=not is_test_path(path)) | found
    return {value: kind for value, kind in found.items() if value not in before}


def looks_real(value: str) -> bool:
    # A whole private key may hold a short word by chance.
    lowered = value.lower()
    return len(value) > 400 or not any(sign in lowered for sign in (*_FAKE_WORDS, *_FAKE_RUNS))


def _own_credentials() -> dict[str, str]:
    """Value -> variable. Paths and short words are left out: hiding `postgres` everywhere helps nobody."""
    values = {os.environ[name].strip(): name for name in os.environ if name.upper().endswith(_CREDENTIALS)}
    return _learnt | {
        value: name
        for value, name in values.items()
        if len(value) >= (16 if value.isalpha() else 8) and not value.startswith(("/", "~/"))
    }
