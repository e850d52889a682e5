"""Which files to learn from: a bounded sample, and always the same one for the same files."""

import os
import re
import stat
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from seawall.guard.kinds import is_manifest, is_secret_path, is_test_path
from seawall.patterns.languages import is_foreign, language_of
from seawall.workspace.git import Git

# Parsing is nearly all of the cost, so these bound the time on a repository of any size.
_TOTAL_BYTES = 900_000
_TOTAL_FILES = 240
_LARGE, _TOO_LARGE = 40_000, 300_000

_ASIDE = re.compile(
    r"(?:^|/)(?:docs?|website|examples|samples|demos|bench(?:es|marks?)?)/|^(?:example|demo)/"
)
_ROUTES = re.compile(r"route|controller|handler|endpoint|views\b|\bapi\b", re.IGNORECASE)
_MARKS = ("linguist-generated", "linguist-vendored")
_LIST = ("ls-files", "-z", "--others", "--exclude-standard", "--exclude=node_modules/", "--exclude=.*/")


def list_files(root: Path) -> tuple[str, ...]:
    """The files on disk that git would not ignore, without those marked as generated or vendored."""
    root = root.resolve()
    # Looking up attributes nearly doubles the time, so it is done only where there may be some.
    marked = any((folder / ".gitattributes").exists() for folder in (root, *root.parents))
    unmarked = [f":(exclude,attr:{mark}{value})" for mark in _MARKS for value in ("", "=true") if marked]
    with tempfile.TemporaryDirectory() as folder:
        # With an empty index, a file that was committed in spite of an ignore rule is left out too.
        env = {"GIT_INDEX_FILE": f"{folder}/index"}
        listed = Git(root).run(*_LIST, "--", ".", *unmarked, env=env).stdout
        if not listed:  # Not a repository: git still reads the ignore files, given an empty one.
            Git(Path(folder))("init", "--quiet", "--bare", "--template=")
            listed = Git(root, Path(folder)).run(*_LIST, "--", ".", *unmarked).stdout
    return tuple(sorted(os.fsdecode(listed).split("\0")[:-1]))


def find_packages(files: Iterable[str]) -> set[str]:
    """The folders that hold a manifest, each with its closing slash."""
    manifests = (path for path in files if is_manifest(path) or path.endswith((".csproj", "deno.jsonc")))
    return {path[: path.rfind("/") + 1] for path in manifests}


def package_of(path: str, packages: set[str]) -> str:
    """The innermost package around the path, or "" for the project itself."""
    while path := path.rpartition("/")[0]:
        if f"{path}/" in packages:
            return f"{path}/"
    return ""


def sample(root: Path, files: Sequence[str]) -> dict[str, list[str]]:
    """Paths by language, commonest language first. Each gets a share of the budget, and none is starved."""
    own = defaultdict(list)
    for path in _own(files):
        own[language_of(path) or ""].append(path)
    total = sum(len(paths) ** 0.5 for paths in own.values())
    return {
        name: _take(root, paths, len(paths) ** 0.5 / total)
        for name, paths in sorted(own.items(), key=lambda item: (-len(item[1]), item[0]))
    }


def _own(paths: Sequence[str]) -> list[str]:
    """Shuffled by a hash of the path, so that one more file barely changes the sample."""
    own = [path for path in paths if language_of(path) and not is_foreign(path)]
    is_aside = cache(_ASIDE.search)
    main = [path for path in own if not is_aside(path[: path.rfind("/") + 1])] or own
    return sorted(main, key=lambda path: zlib.crc32(os.fsencode(path)))


def _take(root: Path, paths: list[str], share: float) -> list[str]:
    # Tests and routes can be too rare for a plain sample to meet, and sources can be lost among tests.
    head = paths[:2000]
    tests = islice(filter(is_test_path, head), 5)
    routes = islice(filter(_ROUTES.search, head), 5)
    sources = islice((path for path in head if not is_test_path(path)), 20)
    wanted = list(dict.fromkeys([*tests, *routes, *sources, *paths[:_TOTAL_FILES]]))
    sizes = {path: _size(root / path) for path in wanted[: max(30, int(_TOTAL_FILES * share))]}
    taken, room = [], _TOTAL_BYTES * share
    for path in sorted(sizes, key=lambda path: sizes[path] > _LARGE):
        if room > 0 and 0 < sizes[path] <= _TOO_LARGE and not is_secret_path(path):
            taken.append(path)
            room -= sizes[path]
    return taken


def _size(path: Path) -> int:
    """Nothing for a link, which could lead to a secret or out of the project."""
    try:
        found = path.lstat()
    except OSError:
        return 0
    return found.st_size if stat.S_ISREG(found.st_mode) else 0
