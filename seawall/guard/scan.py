"""The detectors of detect-secrets, on the few places in a file that could hold a key.

Only their patterns are used, never their checks against a service, so nothing leaves the machine.
The library takes longer to import than most diffs take to check, so it is loaded only for a candidate.
"""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import islice

from seawall.guard.secrets import looks_real

# Left out: the detectors that go by entropy alone or by a two-letter prefix, which flag hashes and ids.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "mailchimp": "MailchimpDetector",
    "npm": "NpmDetector",
    "openai": "OpenAIDetector",
    "square_oauth": "SquareOAuthDetector",
    "telegram_token": "TelegramBotTokenDetector",
}
_TOKEN = re.compile(r"[\w+/=-]{20,}", re.ASCII)
_SIGNS = re.compile(
    r"(?:api|auth|service|account|db|database|priv|private|client)_?key|secret|passw|pwd|authtoken|aws"
)
_SHAPES = re.compile(r"^(?:gl[a-z]+-|GR13|sk-|sq0csp-|AA)|-us\d\d?$|^[MNO][\w-]{23,25}$")
_AROUND = 80


def scan(text: str, before: str, guess: bool) -> dict[str, str]:
    """Value -> kind. With `guess`, also random-looking text that is assigned to a name like `password`."""
    old_lines = set(before.splitlines())
    lines = (line for line in text.splitlines() if line not in old_lines)
    places = list(dict.fromkeys(place for line in lines for place in _candidates(line)))
    if not places:
        return {}
    found = dict(islice(_guesses(places), 100)) if guess else {}
    excerpt = "\n".join(places)
    for module, name in _DETECTORS.items():
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)
        for pattern in detector.denylist:
            found |= {match[0]: detector.secret_type for match in pattern.finditer(excerpt)}
    return {value: kind for value, kind in found.items() if looks_real(value) and value in text}


def _candidates(line: str) -> Iterator[str]:
    for token in _TOKEN.finditer(line):
        if len(token[0]) > 300 or not _is_mixed(token[0]):
            continue
        lead = line[max(0, token.start() - _AROUND) : token.start()]
        nearby = (lead + token[0][:30]).lower()
        is_password = "://" in nearby and line.startswith("@", token.end())
        if is_password or _SHAPES.search(token[0]) or _SIGNS.search(nearby):
            yield lead + line[token.start() : token.end() + _AROUND]


def _guesses(places: list[str]) -> Iterator[tuple[str, str]]:
    from detect_secrets.plugins.basic_auth import BasicAuthDetector
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
    from detect_secrets.plugins.keyword import KeywordDetector

    entropy = Base64HighEntropyString().calculate_shannon_entropy
    detectors = {"password or key": KeywordDetector(), "password in a URL": BasicAuthDetector()}
    for place in places:
        for kind, detector in detectors.items():
            for value in detector.analyze_string(place):
                if _TOKEN.fullmatch(value) and _is_mixed(value) and entropy(value) > _least_entropy(value):
                    yield value, kind


def _least_entropy(value: str) -> float:
    """In bits a character: hexadecimal has at most 4."""
    return 3.2 if re.fullmatch("[0-9a-f]{32,}", value) else 4.0


def _is_mixed(token: str) -> bool:
    """Random text keeps switching between letters and digits. A name such as `oauth2_client_id` does not."""
    return len(re.findall(r"[0-9][A-Za-z]|[A-Z][A-Z][a-z][A-Z]", token)) >= 2
