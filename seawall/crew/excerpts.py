"""The pieces that briefs are made of: sections, files and diffs, each within a size."""

import re
from collections.abc import Iterable
from pathlib import Path

from seawall.guard.kinds import is_secret_path
from seawall.guard.secrets import redact

_LOCKFILE = re.compile(r"(\.lock|-lock\.(json|yaml)|\.lockb|go\.sum|\.min\.(js|css)|\.map|\.snap)$")
_MASKED = "parts are masked here: never write the mask back"
_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")


def sections(*parts: tuple[str, str | Iterable[str]]) -> str:
    """Headed sections. A list becomes bullets, and an empty section is left out."""
    bodies = (
        (title, body if isinstance(body, str) else "\n".join(f"- {item}" for item in body))
        for title, body in parts
    )
    return redact("\n\n".join(f"# {title}\n{body.strip()}" for title, body in bodies if body.strip()))


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n[cut: {len(text) - limit:,} more characters]"


def read_inside(top: Path, file: Path, limit: int) -> str | None:
    """The start of a text file, unless it is secret or lies outside `top`, whatever links lead to it."""
    try:
        real = file.resolve()
        if not (real.is_relative_to(top) and real.is_file()):
            return None
        inside = real.relative_to(top)
        if ".git" in inside.parts or is_secret_path(inside.as_posix()) or is_secret_path(file.name):
            return None
        with real.open(encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(limit + 1)
    except (OSError, ValueError, RuntimeError):
        return None
    if "\0" in text:
        return None
    return text if len(text) <= limit else f"{text[:limit]}\n[cut: the rest is in {file}]"


class Shelf:
    """Files for a brief, most useful first, until the room is used up."""

    def __init__(self, room: int = 60_000) -> None:
        self.room = room
        self._shown: dict[str, str] = {}
        self._left_out: list[str] = []

    def add(self, top: Path, folder: Path, path: str, limit: int = 24_000, note: str = "") -> bool:
        if path in self._shown:
            return True
        text = None if _LOCKFILE.search(path) else read_inside(top, folder / path, limit)
        if text is not None:
            self.put(path, text, note if redact(text) == text else _MASKED)
        return text is not None

    def put(self, path: str, text: str, note: str = "") -> None:
        if len(text) > self.room:
            self._left_out.append(path)
        elif path not in self._shown:
            self.room -= len(text)
            about = f' note="{note}"' if note else ""
            self._shown[path] = f'<file path="{path}"{about}>\n{text.rstrip()}\n</file>'

    def __str__(self) -> str:
        left_out = [path for path in dict.fromkeys(self._left_out) if path not in self._shown]
        rest = [f"Left out for size: {', '.join(left_out)}"] if left_out else []
        return "\n".join([*self._shown.values(), *rest])


def project_instructions(top: Path, root: Path) -> str:
    """CLAUDE.md or AGENTS.md, of the repository and of the project in it, with the files that they import."""
    shelf = Shelf(24_000)
    for folder in dict.fromkeys((top, root)):
        for name in _INSTRUCTIONS:
            if text := read_inside(top, folder / name, 16_000):
                file = folder / name
                imports = re.findall(r"^@(\S+)\s*$", text, re.MULTILINE)
                for one in (file, *(file.parent / path for path in imports if not path.startswith("/"))):
                    shelf.add(top, top, one.relative_to(top).as_posix(), 16_000)
                break
    return sections(("The project's own instructions", str(shelf)))


def fit_diff(diff: str, limit: int = 80_000) -> str:
    """The diff within a size. Small files stay whole, large ones share the rest, and all are named."""
    files = re.split(r"^(?=diff --git )", diff, flags=re.MULTILINE)[1:]
    headers = [file.partition("\n")[0] for file in files]
    files = [
        f"{header}\n[not shown]\n"
        if _LOCKFILE.search(header) or is_secret_path(header.rpartition(" b/")[2])
        else re.sub(r"^index \w+\.\.\w+.*\n", "", file, count=1, flags=re.MULTILINE)
        for header, file in zip(headers, files, strict=True)
    ]
    share = limit
    for position, size in enumerate(sorted(map(len, files))):
        if size > (share := limit // (len(files) - position)):
            break
        limit -= size
    return "".join(
        f"{shorten(file, max(share, len(header))).rstrip()}\n"
        for header, file in zip(headers, files, strict=True)
    )
