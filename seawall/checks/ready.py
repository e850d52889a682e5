"""What the settings say about when the app is ready."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from seawall.errors import SeawallError
from seawall.settings import SETTINGS_FILE, Settings

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Signs(NamedTuple):
    pattern: re.Pattern[str] | None
    port: int | None
    url: str

    def address(self, free_port: int) -> tuple[str, int]:
        """The URL to ask, and the port in it."""
        url = re.sub(r"\$PORT\b|\$\{PORT\}", str(free_port), self.url)
        parts = urlsplit(url)
        usual = _DEFAULT_PORTS[parts.scheme]
        return url, parts.port or usual


def ready_signs(settings: Settings) -> Signs:
    pattern, url = ((settings.get(f"checkpoint.ready_{key}") or "").strip() for key in ("pattern", "url"))
    try:
        signs = Signs(
            re.compile(pattern, re.M) if pattern else None, settings.get("checkpoint.ready_port"), url
        )
    except (re.error, OverflowError) as error:
        raise SeawallError(
            f"checkpoint.ready_pattern is not a regular expression ({error}). Correct it in {SETTINGS_FILE}; "
            "put a backslash before a bracket that is meant literally."
        ) from None
    try:
        if url:
            signs.address(1)
    except (KeyError, ValueError):
        raise SeawallError(
            f"checkpoint.ready_url is not a URL such as http://localhost:$PORT/health. "
            f"Correct it in {SETTINGS_FILE}."
        ) from None
    return signs
