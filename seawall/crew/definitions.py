"""Agent definitions: agents/<role>.md, with the codebase's patterns and the approach in a marked block.

The block belongs to Seawall and everything else in a project's copy belongs to the user. The block's first
line holds a fingerprint of the text that Seawall wrote around it, which tells an edited copy from an old one.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from seawall.bundle import BUNDLE
from seawall.errors import SeawallError
from seawall.files import read_text, write_text
from seawall.patterns.approach import HEADING, approach_text
from seawall.settings import Settings
from seawall.text import fingerprint

ROLES = ("executor", "validator", "debugger", "planner", "merger")

_BEGIN = "<!-- seawall:begin {} (`seawall patterns --write` replaces this block; edit outside it) -->"
_END = "<!-- seawall:end -->"
_MARK = re.compile(r"^[ \t]*<!-- seawall:(begin|end) ?(\w*).*\n?", re.MULTILINE)


def definition_path(root: Path, role: str) -> Path:
    return root / ".claude" / "agents" / f"seawall-{role}.md"


def system_prompt(role: str, root: Path, settings: Settings, files: Sequence[str] = ()) -> str:
    """The role's prompt, with fresh guidance for the package that `files` lie in."""
    before, after, _ = _around_block(root, role)
    parts = (_without_frontmatter(before.lstrip()), _advice(role, root, settings, files), after)
    return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"


def check_definition(role: str, root: Path) -> None:
    """Raises if the user's copy can't be read, without the cost of making its guidance."""
    _around_block(root, role)


def write_definitions(root: Path, settings: Settings) -> list[Path]:
    """Render every role into .claude/agents/, and return the paths. One that is up to date is untouched."""
    texts = {definition_path(root, role): _render(role, root, settings) for role in ROLES}
    for path, text in texts.items():
        _save(path, text)
    return list(texts)


def rewrite_approach(root: Path, approach: str) -> None:
    """Change only the approach, in those definitions that the project has."""
    section = re.compile(rf"^{HEADING}.*\n.*(?=\s*{_END})", re.MULTILINE)
    for role in ROLES:
        path = definition_path(root, role)
        if path.is_file() and (found := section.search(text := read_text(path))):
            _save(path, text[: found.start()] + approach_text(approach, root, role) + text[found.end() :])


def remove_definitions(root: Path) -> list[Path]:
    """Delete the definitions that the user has not edited, and return their paths."""
    paths = [definition_path(root, role) for role in ROLES]
    removed = [path for path in paths if path.is_file() and _is_unedited(path)]
    for path in removed:
        path.unlink()
    return removed


def _without_frontmatter(text: str) -> str:
    from frontmatter.default_handlers import YAMLHandler

    handler = YAMLHandler()
    with suppress(ValueError):  # it is never closed
        return handler.split(text)[1] if handler.detect(text) else text
    return text


def _save(path: Path, text: str) -> None:
    if not path.exists():
        write_text(path, text)
    elif read_text(path) != text:
        write_text(path, text.replace("\n", "\r\n") if b"\r\n" in path.read_bytes() else text)


def _is_unedited(path: Path) -> bool:
    try:
        before, after, stamp = _split(path)
    except SeawallError:
        return False
    return stamp == fingerprint(before + after)


def _render(role: str, root: Path, settings: Settings) -> str:
    before, after, stamp = _around_block(root, role)
    return f"{before}{_BEGIN.format(stamp)}\n{_advice(role, root, settings, ())}\n{_END}\n{after}"


def _advice(role: str, root: Path, settings: Settings, files: Sequence[str]) -> str:
    from seawall.patterns.guidance import guidance  # `seawall approach` has no time to load the parsers

    parts = (guidance(root, files), approach_text(settings["approach"], root, role))
    # An example could quote one of the marks, which would end the block early.
    return _MARK.sub("", "\n\n".join(filter(None, parts)))


def _around_block(root: Path, role: str) -> tuple[str, str, str]:
    """The user's text if they edited it. Otherwise the bundle's, so that an upgrade reaches the project."""
    path = definition_path(root, role)
    if path.exists() and not _is_unedited(path):
        return _split(path)
    text = read_text(BUNDLE / "agents" / f"{role}.md").rstrip("\n") + "\n\n"
    return text, "", fingerprint(text)


def _split(path: Path) -> tuple[str, str, str]:
    """The text before the block, the text after it, and the block's fingerprint."""
    text = read_text(path)
    marks = list(_MARK.finditer(text))
    if not marks:
        return text.rstrip("\n") + "\n\n", "", "edited"
    if [mark[1] for mark in marks] != ["begin", "end"]:
        line = text.count("\n", 0, marks[-1].start()) + 1
        raise SeawallError(
            f"{path}, line {line}: there must be one `seawall:begin` line and then one `seawall:end` line. "
            "Restore the pair, or delete the whole block."
        )
    return text[: marks[0].start()], text[marks[1].end() :], marks[0][2] or "edited"
