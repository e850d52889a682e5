"""Reading and writing the user's text files."""

import os
from pathlib import Path

from seawall.errors import SeawallError


def read_text(path: Path, limit: int = 2_000_000) -> str:
    """The file's text, without a byte-order mark and with plain newlines."""
    try:
        if path.stat().st_size > limit:
            raise SeawallError(f"{path} is larger than the limit of {limit:,} bytes. Shorten or split it.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SeawallError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise SeawallError(f"{path} can't be read: {error.strerror}.") from None


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old text whole."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.seawall")
    try:
        draft.write_text(text, encoding="utf-8", errors="surrogateescape", newline="")
        if path.exists():
            draft.chmod(path.stat().st_mode)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
