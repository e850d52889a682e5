"""Which language a file is in, and which files say nothing about how the project's own people write."""

import re
from functools import lru_cache

# The names are ast-grep's own. It panics on a language that it does not know, so only these are parsed.
_SUFFIXES = {
    "python": "py",
    "typescript": "ts tsx mts cts",
    "javascript": "js jsx mjs cjs",
    "go": "go",
    "rust": "rs",
    "java": "java",
    "kotlin": "kt",
    "csharp": "cs",
    "swift": "swift",
    "scala": "scala",
    "ruby": "rb",
    "php": "php",
    "c": "c",
    "cpp": "cc cpp cxx hpp",
    "lua": "lua",
    "elixir": "ex exs",
    "bash": "sh bash",
    "css": "css",
    "vue": "vue",
    "svelte": "svelte",
}
_LANGUAGES = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

# Vue and Svelte files are read by their script blocks.
SCRIPTS = ("typescript", "javascript", "vue", "svelte")

_FOREIGN_FOLDER = re.compile(
    r"(?:^|/)(?:\.[^/]+|node_modules|bower_components|site-packages|venv|_*vendor(?:ed|s)?|third[-_]?party"
    r"|Pods|_*generated_*|_*fixtures?_*|testdata|__snapshots__|migrations)(?:/|$)"
    # Under src/ these are ordinary words, not a tool's output.
    r"|^(?:(?!src/)[^/]+/)*(?:dist|build|out|target|coverage|htmlcov|external)(?:/|$)"
)
_FOREIGN_NAME = re.compile(
    r"[.-](?:min|bundle|chunk|umd)\.\w+$|[._](?:pb|pb2|pb2_grpc|gen|generated|designer)\.\w+$|^zz_generated"
    r"|^next-env\.d\.ts$",
    re.IGNORECASE,
)
_GENERATED = re.compile(
    r"^\s*(?:#|//|/?\*|\"\"\"|--|<!--).*"
    r"(?:@generated|do not (?:edit|modify)|(?:auto-?|automatically |code |file (?:is |was )?)generated)",
    re.IGNORECASE | re.MULTILINE,
)


def language_of(path: str) -> str | None:
    stem, _, suffix = path.rpartition(".")
    return _LANGUAGES.get(suffix) if stem else None


def is_foreign(path: str) -> bool:
    """Vendored, generated or minified, going by its path."""
    folder, _, name = path.rpartition("/")
    return _is_foreign_folder(folder) or bool(_FOREIGN_NAME.search(name))


@lru_cache(maxsize=64)  # paths come sorted, a folder at a time
def _is_foreign_folder(folder: str) -> bool:
    return bool(_FOREIGN_FOLDER.search(folder))


def looks_generated(text: str) -> bool:
    """Its header says that a program wrote it, or its lines are too long for a person's."""
    return len(text) > 200 * (text.count("\n") + 1) or bool(_GENERATED.search(text[:800]))
