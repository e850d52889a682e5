"""The formatter and linter that a project has configured for a file. Nothing here runs them."""

import re
from dataclasses import dataclass
from pathlib import Path

from seawall.data import dig
from seawall.guard.kinds import is_lockfile
from seawall.patterns.configs import Config, Configs, as_list
from seawall.patterns.languages import SCRIPTS, is_foreign, language_of
from seawall.patterns.stated import stated_style

_BIOME_DATA = (".json", ".jsonc", ".css", ".graphql")
_PRETTIER_DATA = (*_BIOME_DATA, ".scss", ".less", ".html", ".md", ".mdx", ".yaml", ".yml", ".astro")


@dataclass(frozen=True)
class Tool:
    name: str
    folder: Path  # where it must run to find its configuration and ignore list
    options: tuple[str, ...] = ()


def formatter_for(configs: Configs, file: Path) -> Tool | None:
    language = language_of(file.name)
    if file.suffix in (".py", ".pyi"):
        return _python_formatter(configs, file)
    if language in ("go", "rust"):
        # These two are given one file at a time, and format whatever they are given.
        if is_foreign(file.relative_to(configs.top).as_posix()):
            return None
        return _rustfmt(configs, file) if language == "rust" else _configured(configs, file, "gofmt")
    if is_lockfile(file.name):
        return None
    if language in SCRIPTS or file.suffix in _BIOME_DATA:
        biome = configs.nearest("biome", file.parent)
        if biome and biome.get("formatter.enabled") is not False and language not in ("vue", "svelte"):
            return Tool("biome", biome.path.parent)
    return _prettier(configs, file) if language in SCRIPTS or file.suffix in _PRETTIER_DATA else None


def linters_for(configs: Configs, file: Path) -> list[Tool]:
    found = []
    if file.suffix in (".py", ".pyi"):
        found = [_configured(configs, file, "ruff") or _hooked(configs, file, "ruff", "ruff", "ruff-check")]
    elif language_of(file.name) in SCRIPTS:
        found = [_configured(configs, file, "eslint"), _configured(configs, file, "biome")]
    return [tool for tool in found if tool]


def _configured(configs: Configs, file: Path, name: str) -> Tool | None:
    config = configs.nearest(name, file.parent)
    return Tool(name, config.path.parent) if config else None


def _hooked(configs: Configs, file: Path, name: str, *ids: str) -> Tool | None:
    """A tool that only pre-commit names. A hook with options of its own is left to pre-commit."""
    config = configs.nearest("pre-commit", file.parent)
    for hook in as_list([dig(repo, "hooks") for repo in as_list(config and config.get("repos"))]):
        options = [one for one in as_list(dig(hook, "args")) if "fix" not in str(one)]
        if (
            config
            and dig(hook, "id") in ids
            and not options
            and not _matches(dig(hook, "exclude"), config, file)
        ):
            return Tool(name, config.path.parent)
    return None


def _prettier(configs: Configs, file: Path) -> Tool | None:
    config = configs.nearest("prettier", file.parent)
    if not config and (dependent := configs.nearest("prettier-dependency", file.parent)):
        # Its defaults must not undo what ESLint asks for, or no edit could satisfy both.
        origins = {origin for _, origin in stated_style(configs, file, "javascript").values()}
        config = dependent if origins <= {".editorconfig"} else None
    ignore = configs.nearest("prettier-ignore", file.parent)
    options = (f"--ignore-path={ignore.path}",) if ignore else ()
    return Tool("prettier", config.path.parent, options) if config else None


def _python_formatter(configs: Configs, file: Path) -> Tool | None:
    ruff, black = (configs.nearest(name, file.parent) for name in ("ruff", "black"))
    if black and not (ruff and len(ruff.path.parts) > len(black.path.parts)):
        # Black applies its lists only to files that it finds itself, not to those that it is given.
        lists = (black.get(key) for key in ("exclude", "extend-exclude", "extend_exclude"))
        return (
            None
            if any(_matches(one, black, file, "/") for one in lists)
            else Tool("black", black.path.parent)
        )
    # Here ruff is only the linter, and its formatter would fight the project's style.
    single = ruff and ruff.get("lint.flake8-quotes.inline-quotes") == "single" and ruff.get("format") is None
    if single or configs.nearest("yapf", file.parent):
        return None
    return (
        _hooked(configs, file, "black", "black")
        or _configured(configs, file, "ruff")
        or _hooked(configs, file, "ruff", "ruff-format")
    )


def _matches(pattern: object, config: Config, file: Path, lead: str = "") -> bool:
    if not isinstance(pattern, str) or not pattern:
        return False
    path = lead + file.relative_to(config.path.parent).as_posix()
    try:
        return bool(re.search(pattern, path, re.VERBOSE if "\n" in pattern else 0))
    except re.error:
        return True  # the tool would refuse to run too


def _rustfmt(configs: Configs, file: Path) -> Tool | None:
    crate, style = (configs.nearest(name, file.parent) for name in ("cargo", "rustfmt"))
    if not (crate or style) or (style and style.covers(style.get("ignore"), file)):
        return None
    edition = crate and crate.get("edition")
    if isinstance(edition, dict):  # edition.workspace = true
        workspace = configs.nearest("cargo-workspace", file.parent)
        edition = workspace and workspace.get("edition")
    return Tool("rustfmt", file.parent, (f"--edition={edition}",) if edition else ())
