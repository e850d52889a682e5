"""A codebase's conventions, by language."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from seawall.guard.checkout import find_top
from seawall.patterns import layout
from seawall.patterns.configs import Configs
from seawall.patterns.examples import best_examples
from seawall.patterns.languages import SCRIPTS
from seawall.patterns.readers import go, other, python, rust, script
from seawall.patterns.source import Example, Source, parse
from seawall.patterns.sources import sample
from seawall.patterns.stated import stated_style
from seawall.patterns.votes import PLAIN, Value, verdict

# Every trait, with the words that introduce it to a person or an agent.
TRAITS = {
    "indent": "indent",
    "quotes": "quotes",
    "semicolons": "semicolons",
    "line_length": "line length",
    "naming.files": "file names",
    "naming.functions": "function names",
    "naming.types": "type names",
    "naming.constants": "constant names",
    "naming.components": "component names",
    "naming.component_files": "component file names",
    "naming.exported": "exported names",
    "imports.modules": "modules",
    "imports.paths": "own imports",
    "imports.extensions": "file extensions in imports",
    "imports.grouping": "import grouping",
    "exports": "exports",
    "function_style": "top-level functions",
    "type_annotations": "type annotations",
    "return_types": "return types",
    "docstrings": "doc comments",
    "docstring_style": "docstring style",
    "tests.framework": "test framework",
    "tests.location": "test location",
    "tests.naming": "test file names",
}

_READERS = {"python": python.read, "go": go.read, "rust": rust.read} | dict.fromkeys(SCRIPTS, script.read)
_DICTATED = re.compile(r"index|main|mod|lib|page|layout|route|loading|error|not-found|[\[+(].*")
_TEST_FOLDER = re.compile(r"^(?:[^/]+/)*?(?:tests?|specs?|__tests__)/", re.IGNORECASE)
_TEST_NAME = re.compile(r"(test[_-]).+|.+?([._-](?:test|spec)|Tests?|Spec)")
# One test shows where tests go, whereas one string does not show which quotes are used.
_ENOUGH = {"tests": 1, "naming": 2}
_GLOBAL_RUNNERS = ("vitest", "jest", "mocha", "jasmine")


@dataclass(frozen=True)
class Patterns:
    traits: dict[str, Value | None]  # None is unknown
    unsettled: set[str]  # the unknown traits that do apply to this code
    configured: dict[str, str]  # trait -> the name of the file that states it
    examples: dict[str, Example]
    files_read: int


def survey(root: Path, files: Sequence[str]) -> dict[str, Patterns]:
    """The patterns of these files, commonest language first."""
    root = root.resolve()
    configs = Configs(Path(find_top(str(root)) or root))
    found = {}
    for language, paths in sample(root, files).items():
        sources = [source for path in paths if (source := parse(root, path, language))]
        for source in sources:
            _READERS.get(language, other.read)(source)
            layout.read_indents(source)
            _read_path(source, root, configs)
        if sources:
            traits = _infer(sources, language)
            some = sources[:: 1 + len(sources) // 40]  # enough to tell how most files are configured
            stated = [stated_style(configs, root / one.path, language) for one in some]
            configured = _overrule(traits, stated)
            met = {"indent", *(trait for one in sources for trait, tally in one.votes.items() if tally)}
            met |= {"line_length"} if _has_line_limit(language) else set()
            unsettled = {trait for trait in met if traits[trait] is None}
            found[language] = Patterns(traits, unsettled, configured, best_examples(sources), len(sources))
    return found


def _infer(sources: list[Source], language: str) -> dict[str, Value | None]:
    traits = {
        trait: verdict((one.votes[trait] for one in sources), _ENOUGH.get(trait.partition(".")[0], 3))
        for trait in TRAITS
    }
    if _has_line_limit(language):
        traits["line_length"] = layout.line_limit(sources)
    if language in ("python", "rust"):  # here a one-word name is simply a short snake_case one
        for trait in ("naming.files", "naming.functions"):
            names = Counter(case for one in sources for case in one.votes[trait].elements())
            if names.total() >= 3 and set(names) <= {PLAIN, "snake_case"}:
                traits[trait] = "snake_case"
    if not any(one.votes["naming.files"] for one in sources):
        traits["naming.files"] = traits["naming.component_files"]
    return traits


def _has_line_limit(language: str) -> bool:
    return language in _READERS and language != "go"


def _overrule(traits: dict[str, Value | None], stated: list[dict[str, tuple[Value, str]]]) -> dict[str, str]:
    """Put in what is configured for most files. Packages that are configured differently make it unknown."""
    configured = {}
    for trait in TRAITS:
        said = [one[trait] for one in stated if trait in one]
        if 2 * len(said) > len(stated):
            traits[trait] = verdict((Counter([value]) for value, _ in said), enough=1)
            if traits[trait] is not None:
                configured[trait] = next(origin for value, origin in said if value == traits[trait])
    return configured


def _read_path(source: Source, root: Path, configs: Configs) -> None:
    name = source.path.rpartition("/")[2]
    stem, _, suffix = name.rpartition(".")
    if not source.is_test:
        is_component = suffix in ("tsx", "jsx", "vue", "svelte") or source.votes["naming.components"]
        if not _DICTATED.fullmatch(stem) and not stem.endswith(".config"):
            source.name("component_files" if is_component else "files", name.partition(".")[0])
    elif source.examples["test"] or _TEST_NAME.fullmatch(stem):  # not a helper that lives among the tests
        folder = _TEST_FOLDER.match(source.path)
        place = "__tests__/" if "__tests__/" in source.path else folder[0] if folder else "beside the source"
        source.vote("tests.location", place)
        mark = _TEST_NAME.fullmatch(stem)
        shape = f"{mark[1] or ''}*{mark[2] or ''}" if mark else "*"
        source.vote(
            "tests.naming", f"{shape}.{suffix.removesuffix('x') if source.language in SCRIPTS else suffix}"
        )
        if source.language in SCRIPTS and not source.votes["tests.framework"]:
            source.vote("tests.framework", _global_runner(root / source.path, configs))


def _global_runner(file: Path, configs: Configs) -> str | None:
    """A test that imports no runner uses the globals of the one that its package, or the top one, needs."""
    for folder in (file.parent, configs.top):
        package = configs.nearest("npm", folder)
        needed = [name for name in _GLOBAL_RUNNERS if package and package.get(f"devDependencies.{name}")]
        if len(needed) == 1:
            return needed[0]
    return None
