"""Scope entries (files, folders and globs): what they match, where they meet, and authors' absolute paths."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

MAX_WILDCARDS = 8  # with more, matching could take very long, so the entry is taken as a plain name

_WILD = re.compile(r"\*+|\?|\{[^{}/,]*+,[^{}]*+\}")
_DRIVE = re.compile(r"(?:([A-Za-z]):|(?:/mnt)?/([A-Za-z]))(?=/)")


def scope_regex(entries: Iterable[str]) -> str:
    """A plain regex that fully matches each relative path that the entries cover."""
    return "|".join(dict.fromkeys(_regex(entry) for entry in entries if entry)) or "(?!)"


def _bare(entry: str) -> str:
    entry = entry.removeprefix("./").rstrip("/")
    return "**" if entry in ("", ".") else entry


def is_glob(entry: str) -> bool:
    return 0 < len(_WILD.findall(entry)) <= MAX_WILDCARDS


@lru_cache(maxsize=4096)
def _regex(entry: str) -> str:
    entry = _bare(entry)
    literal = rf"(?s:{re.escape(entry)}(?:/.*)?)"
    if not is_glob(entry):
        return literal
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    # Brackets are folder names, as in app/[id]/page.tsx. A name with no wildcard may be a folder.
    pattern = re.sub(r"[][\\]", r"\\\g<0>", entry)
    patterns = [pattern] if "*" in entry.rpartition("/")[2] else [pattern, f"{pattern}/**"]
    try:
        regexes = glob.translate(patterns, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE, limit=200)[0]
    except PatternLimitException:
        return literal
    return "|".join(f"(?:{regex.removeprefix('^').removesuffix('$')})" for regex in regexes)


def overlap(a: Iterable[str], b: Iterable[str]) -> list[str]:
    """The paths that both scopes cover: of two entries that meet, the narrower."""
    ours, theirs = set(a), set(b)
    pairs = meetings(ours | theirs)
    found = (two for one, two in pairs if (one in ours and two in theirs) or (one in theirs and two in ours))
    return sorted((ours & theirs).union(found))


def meetings(entries: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs (wider, narrower) of different entries that can cover one file. Only relatives are compared."""
    by_base: dict[str, list[str]] = {}
    for entry in entries:
        by_base.setdefault(_base(_bare(entry)), []).append(entry)
    for base, group in by_base.items():
        for above in ("", *ancestors(base), base):
            for wider in by_base.get(above, ()):
                yield from ((wider, one) for one in group if one != wider and _meet(_bare(wider), _bare(one)))


def ancestors(path: str) -> list[str]:
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def _base(entry: str) -> str:
    """The part of an entry that has no wildcard: the whole of it, or a folder."""
    return _WILD.split(entry)[0].rpartition("/")[0] if is_glob(entry) else entry


def _meet(wider: str, narrower: str) -> bool:
    if not is_glob(wider):
        return True
    if not is_glob(narrower):
        may_be_folder = "." not in narrower.rpartition("/")[2]
        deep = "**" in wider or wider.count("/") > narrower.count("/")
        if may_be_folder and deep and narrower.startswith(_WILD.split(wider)[0]):
            return True
        return re.fullmatch(_regex(wider), narrower) is not None
    if "**" not in wider + narrower and wider.count("/") != narrower.count("/"):
        return False
    one, two = _WILD.split(wider), _WILD.split(narrower)
    starts = one[0].startswith(two[0]) or two[0].startswith(one[0])
    return starts and (one[-1].endswith(two[-1]) or two[-1].endswith(one[-1]))


def relocate(text: str, roots: Iterable[str], to: str) -> str:
    """Point every absolute path under one of the roots at `to`."""
    known = frozenset(root for one in roots if (root := one.replace("\\", "/").rstrip("/")))
    if not known:
        return text

    def moved(found: re.Match[str]) -> str:
        windows = "\\" in found[1].replace("\\ ", " ")
        return to + (re.sub(r"\\+", "/", found[2]) if windows else found[2])

    # `to` maps to itself, so that a worktree under a root is not moved twice.
    return _root_pattern(known | {to} if to.startswith("/") and to != "/" else known).sub(moved, text)


@lru_cache(maxsize=64)
def _root_pattern(roots: frozenset[str]) -> re.Pattern[str]:
    spellings = "|".join(_spellings(root) for root in sorted(roots, key=len, reverse=True))
    return re.compile(
        rf"(?:(?<![\w./~\\}})-])|(?<=file://))({spellings})(?![\w-]|\.\w)((?:\\{{1,2}}[\w.*-]++)*+)"
    )


def _spellings(root: str) -> str:
    """One folder is C:\\a, C:/a, /c/a or /mnt/c/a, depending on the shell; and ~/a is $HOME/a."""
    start = ""
    if drive := _DRIVE.match(root):
        letter = drive[1] or drive[2]
        start, root = f"(?i:{letter}:|(?:/mnt)?/{letter})", root[drive.end() :]
    elif root.startswith("~/"):
        start, root = r"(?:~|\$HOME|\$\{HOME\})", root[1:]
    parts = (re.escape(part).replace("\\ ", r"\\? ") for part in root.split("/"))
    return start + (r"(?:/|\\{1,2})" if drive else "/").join(parts)
