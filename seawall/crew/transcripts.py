"""The conversations that the CLI keeps on disk, so that an agent can be resumed."""

import contextlib
import json
import shutil
from pathlib import Path
from typing import Any

from seawall.crew.environment import config_folder
from seawall.files import write_text
from seawall.guard.secrets import redact


def find(session: str) -> Path | None:
    """It is filed under the worktree where it began, which may not be where it goes on."""
    return next(config_folder().glob(f"projects/*/{session}.jsonl"), None)


def forget(session: str) -> None:
    for path in list(config_folder().glob(f"projects/*/{session}.jsonl")):
        path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            path.parent.rmdir()
    scrub(session)


def scrub(session: str) -> None:
    """Delete the long tool outputs that the CLI saved beside the transcript, and mask the secrets in it."""
    for place in ("projects/*", "session-env"):
        for folder in list(config_folder().glob(f"{place}/{session}")):
            shutil.rmtree(folder, ignore_errors=True)
    if path := find(session):
        entries = []
        for line in path.read_bytes().splitlines():
            with contextlib.suppress(ValueError):  # a kill can cut the last line short
                entries.append(json.loads(line))
        if (masked := redacted(entries)) != entries:
            write_text(path, "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in masked))


def redacted(value: Any) -> Any:
    """A JSON value with its secrets masked. Thinking is signed and images are encoded, so they stay."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, list):
        return [redacted(item) for item in value]
    if isinstance(value, dict) and value.get("type") not in ("thinking", "redacted_thinking", "base64"):
        return {name: redacted(item) for name, item in value.items()}
    return value
