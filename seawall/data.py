"""Data from other people's files, which may have any shape."""

import json
from typing import Any

from seawall.errors import SeawallError


def parse_json(text: str, file: object, advice: str, **options: Any) -> Any:
    """An empty file holds an empty object. `options` are those of `json.loads`."""
    try:
        return json.loads(text.rstrip() or "{}", **options)
    except json.JSONDecodeError as error:
        fault = f"this is not valid JSON ({error.msg})"
        raise SeawallError(f"{file}, line {error.lineno}: {fault}. {advice}") from None


def dig(data: Any, keys: str) -> Any:
    """The value at a dotted key, or None."""
    for key in keys.split("."):
        data = data.get(key) if isinstance(data, dict) else None
    return data


def table_at(data: Any, keys: str) -> dict[str, Any]:
    """The table at a dotted key. Anything else there counts as an empty one."""
    return found if isinstance(found := dig(data, keys), dict) else {}
