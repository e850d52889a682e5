"""Picking paths out of lists as people write them: with bullets, quotes, notes and line numbers."""

import posixpath
import re
from collections.abc import Iterator

MAX_ENTRY = 1_000

_LEAD = re.compile(
    r"(?:[-*+•] ++|\d+[.)] ++)?(?:\**(?i:new|create|created|modify|modified|edit|update|delete|add|read)\b"
    r"(?:\**:\**| (?=\S*[./`])) *+)?@?(?=.)"
)
_NOTE = re.compile(r"\s(?:[(§#←]|[-–—]{1,2}\s|\[[A-Za-z ]+\]$|//)|:\s|(?<=\w)\((?i:new|modified|deleted)\)")  # noqa: RUF001
_PIECE = re.compile(r"`[^`\n]*+`|(?<![^\s,])\([^()\n]*+\)|\{[^{}\n]*+\}|[^,;\n]")
_LINES = re.compile(r"(?::|#L)\d[\d,L:-]*$")
_EXTENSION = re.compile(r"[\w*)\]}-]?\.[A-Za-z*{][\w{},*-]{0,30}$")
_NO_FILE = re.compile(r"(?i)(?:none|n/a|null|tbd|nothing|various|no|e\.g\.?|i\.e\.?|etc\.?|[-~.]{2,}|[-~—])$")
_BARE_NAME = re.compile(r"(?![A-Z]+-\d+$)[\w.@+*{},\[\]-]+")  # Makefile, but not the decision D-12


def listed_paths(text: str) -> Iterator[str]:
    """The paths in a `<files>` or `<read_first>` block."""
    untagged = re.sub(r"</?(?:file|path|new|old_path)\b[^<>]{0,100}>", "\n", text.replace("\xa0", " "))
    for line in untagged.split("\n"):
        line = line.strip()
        if line.startswith("[") and line.endswith("]") and ("," in line or '"' in line):
            line = line[1:-1]
        for piece in re.finditer(rf"(?:{_PIECE.pattern})++", line[: MAX_ENTRY * 20]):
            yield from paths_in(piece[0])
            if re.search(r"\s[–—-]{1,2}\s|^[^()]*\([^)]*$", piece[0][:MAX_ENTRY]):  # noqa: RUF001
                break  # the rest of the line is a remark, commas and all


def paths_in(entry: str) -> list[str]:
    """The paths that one entry names: usually one, and none if it is only a remark."""
    entry = entry.strip()
    if len(entry) > MAX_ENTRY or not (lead := _LEAD.match(entry)):
        return []
    if not re.match(r"@[\w-]+/", entry) or entry.startswith("@src/"):
        entry = entry[lead.end() :]
    if exact := re.match(r"`([^`]+)`|\"([^\"]+)\"|'([^']+)'|\*\*([\w.][^*]*\w)\*\*", entry):
        name = exact[exact.lastindex or 0].strip()
        return [tidy(name)] if name and not name.startswith("<") else []
    entry = _NOTE.split(entry, maxsplit=1)[0].strip()
    if entry.startswith("(") and not re.match(r"\([\w.-]+\)/", entry):
        return []
    words = [word.strip("`").rstrip(".:") or word for word in entry.split()]
    if len(words) == 1:
        named = _is_path(words[0]) or (_BARE_NAME.fullmatch(words[0]) and not _NO_FILE.match(words[0]))
        return [tidy(words[0])] if named else []
    if _has_spaces(words):
        return [tidy(entry)]
    return [tidy(word) for word in words if _is_path(word)] if words and _is_path(words[0]) else []


def _is_path(word: str) -> bool:
    shaped = "/" in word or "\\" in word or _EXTENSION.search(_LINES.sub("", word))
    return bool(shaped) and "://" not in word and not _NO_FILE.match(word)


def _has_spaces(words: list[str]) -> bool:
    """Whether the words are one path, like `docs/User Guide.md`."""
    if not words or len(words) > 6 or _NO_FILE.match(words[0]) or words[0].lower() in ("all", "any", "the"):
        return False
    unfinished = not any(
        _EXTENSION.search(word) or word.endswith(("/", "*")) or word == "and" for word in words[:-1]
    )
    return unfinished and bool(_EXTENSION.search(words[-1]) or words[-1].endswith("/"))


def tidy(path: str) -> str:
    """One spelling: forward slashes, no `./`, no line numbers, and `*` for a `<placeholder>`."""
    path = re.sub(r"\\(?=[][() ])", "", path).replace("\\", "/")
    path = re.sub(r"<[\w -]+>", "*", _LINES.sub("", path)) or path
    return posixpath.normpath(path) + ("/" if path.endswith("/") and path.strip("/.") else "")


def is_outside(path: str) -> bool:
    return re.match(r"/|~/|[A-Za-z]:/|\$\{?HOME\b|\.\.(?:/|$)", path) is not None
