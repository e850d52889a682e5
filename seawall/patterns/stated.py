"""The style that a project's own configuration states for a file. It outranks what the code shows."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import editorconfig

from seawall.data import dig
from seawall.patterns.configs import Config, Configs, as_list
from seawall.patterns.languages import SCRIPTS
from seawall.patterns.votes import Value

# Options under common names: tabs, width, quotes, semicolons, line_length. None is "not said".
Options = dict[str, Any]
Reader = Callable[[Config, Path], Options]


def stated_style(configs: Configs, file: Path, language: str) -> dict[str, tuple[Value, str]]:
    """Each trait that is configured, with the name of the file that says so."""
    said: dict[str, tuple[Any, str]] = {}
    for options, origin in _layers(configs, file, language):
        for key, value in options.items():
            if _is_valid(key, value):
                said.setdefault(key, (value, origin))
    tabs, width = said.pop("tabs", None), said.pop("width", None)
    if tabs and tabs[0]:
        said["indent"] = ("tabs", tabs[1])
    elif tabs and width:
        said["indent"] = (f"{width[0]} spaces", width[1])
    return {trait: pair for trait, pair in said.items() if pair[0] != "preserve"}


def _layers(configs: Configs, file: Path, language: str) -> Iterator[tuple[Options, str]]:
    """Strongest first: the formatter, then the linter, then EditorConfig."""
    if language == "go":  # gofmt has no options, whatever an editor is told
        return
    editor = (_editorconfig(file), ".editorconfig")
    for tool, reader, defaults in _TOOLS.get("script" if language in SCRIPTS else language, ()):
        if config := configs.nearest(tool, file.parent):
            yield reader(_cascade(configs, config) if tool == "eslint" else config, file), config.path.name
            if tool in ("prettier", "biome"):  # these read EditorConfig before using their defaults
                yield editor
            # ruff is often only the linter, and its formatter's defaults then mean nothing.
            formats = config.get("format") is not None if tool == "ruff" else True
            if config.whole and formats and config.get("formatter.enabled") is not False:
                yield defaults, config.path.name
    yield editor


def _cascade(configs: Configs, config: Config) -> Config:
    """An .eslintrc adds its rules to those of the one above it."""
    folder = config.path.parent
    stands_alone = config.path.name.startswith("eslint.config") or config.get("root") or folder == configs.top
    above = None if stands_alone else configs.nearest("eslint", folder.parent)
    if not above or not isinstance(config.data, dict):
        return config
    inherited = {"rules": _cascade(configs, above).get("rules")}
    rules = [block["rules"] for block in (inherited, config.data) if isinstance(block.get("rules"), dict)]
    return Config(config.path, config.data | {"rules": {name: one[name] for one in rules for name in one}})


def _is_valid(key: str, value: Any) -> bool:
    if key == "quotes":
        return value in ("single", "double", "preserve")
    return type(value) is bool if key in ("tabs", "semicolons") else type(value) is int and value > 0


def _choice(value: Any, meanings: dict[Any, Any]) -> Any:
    return meanings.get(value) if isinstance(value, str | bool) else None


_IS_TAB = {"tab": True, "space": False}


def _editorconfig(file: Path) -> Options:
    try:
        found = editorconfig.get_properties(str(file))
    except (editorconfig.EditorConfigError, OSError, ValueError, re.error):
        return {}
    numbers = {key: int(value) for key, value in found.items() if value.isdecimal()}
    return {
        "tabs": _IS_TAB.get(found.get("indent_style", "")),
        "width": numbers.get("indent_size"),
        "line_length": numbers.get("max_line_length"),
    }


def _prettier(config: Config, file: Path) -> Options:
    options = dict(config.data) if isinstance(config.data, dict) else {}
    for override in as_list(config.get("overrides")):
        applies = config.covers(dig(override, "files"), file)
        if applies and not config.covers(dig(override, "excludeFiles"), file):
            options |= more if isinstance(more := override.get("options"), dict) else {}
    return {
        "tabs": options.get("useTabs"),
        "width": options.get("tabWidth"),
        "quotes": _choice(options.get("singleQuote"), {True: "single", False: "double"}),
        "semicolons": options.get("semi"),
        "line_length": options.get("printWidth"),
    }


def _biome(config: Config, file: Path) -> Options:
    if config.get("formatter.enabled") is False:
        return {}
    options: Options = {}
    overrides = as_list(config.get("overrides"))
    applying = [one for one in overrides if config.covers(dig(one, "includes") or dig(one, "include"), file)]
    for block in (config.data, *applying):
        for section in (dig(block, "formatter"), dig(block, "javascript.formatter")):
            options |= section if isinstance(section, dict) else {}
    return {
        "tabs": _choice(options.get("indentStyle"), _IS_TAB),
        "width": options.get("indentWidth"),
        "quotes": options.get("quoteStyle"),
        "semicolons": _choice(options.get("semicolons"), {"always": True, "asNeeded": False}),
        "line_length": options.get("lineWidth"),
    }


def _eslint(config: Config, file: Path) -> Options:
    rules: dict[str, Any] = {}
    for block in (*as_list(config.data), *as_list(config.get("overrides"))):
        if isinstance(dig(block, "rules"), dict) and (
            "files" not in block or config.covers(block["files"], file)
        ):
            # A plug-in's rule replaces the core one, which is then turned off: so "off" goes first.
            for name, rule in sorted(block["rules"].items(), key=lambda item: _is_on(item[1])):
                rules[str(name).rpartition("/")[2]] = as_list(rule) if _is_on(rule) else None

    def option(name: str, default: Any) -> Any:
        return [*rules[name], default][1] if rules.get(name) else None

    indent, length = option("indent", 4), option("max-len", 80)
    return {
        "tabs": None if indent is None else indent == "tab",
        "width": indent,
        "quotes": option("quotes", "double"),
        "semicolons": _choice(option("semi", "always"), {"always": True, "never": False}),
        "line_length": length.get("code", 80) if isinstance(length, dict) else length,
    }


def _is_on(rule: Any) -> bool:
    return as_list(rule)[:1] in (["error"], ["warn"], [1], [2])


def _ruff(config: Config, file: Path) -> Options:
    width = config.get("indent-width")
    return {
        "tabs": _choice(config.get("format.indent-style") or (width and "space"), _IS_TAB),
        "width": width,
        "quotes": config.get("format.quote-style") or config.get("lint.flake8-quotes.inline-quotes"),
        "line_length": config.get("line-length"),
    }


def _black(config: Config, file: Path) -> Options:
    unquoted = config.get("skip-string-normalization") or config.get("skip_string_normalization")
    return {
        "quotes": "preserve" if unquoted else None,
        "line_length": config.get("line-length") or config.get("line_length"),
    }


def _rustfmt(config: Config, file: Path) -> Options:
    return {
        "tabs": config.get("hard_tabs"),
        "width": config.get("tab_spaces"),
        "line_length": config.get("max_width"),
    }


_PYTHON = {"tabs": False, "width": 4, "quotes": "double", "line_length": 88}
_SCRIPT = {"width": 2, "quotes": "double", "semicolons": True, "line_length": 80}
_TOOLS: dict[str, tuple[tuple[str, Reader, Options], ...]] = {
    "python": (("black", _black, _PYTHON), ("ruff", _ruff, _PYTHON)),
    "script": (
        ("biome", _biome, _SCRIPT | {"tabs": True}),
        ("prettier", _prettier, _SCRIPT | {"tabs": False}),
        ("eslint", _eslint, {}),
    ),
    "rust": (("rustfmt", _rustfmt, {"tabs": False, "width": 4, "line_length": 100}),),
}
