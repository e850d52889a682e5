"""The data in a configuration file. One written in JavaScript is read as a syntax tree, and never run."""

import json
import tomllib
from pathlib import Path
from typing import Any

from ast_grep_py import SgNode

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.patterns.source import sound_tree

_SCRIPTS = (".js", ".cjs", ".mjs", ".ts", ".cts", ".mts")
_WRAPPERS = ("parenthesized_expression", "satisfies_expression", "as_expression", "spread_element")


def load(path: Path) -> Any:
    """None if the file is broken. Its own tool will say why."""
    try:
        text = read_text(path)
        if path.suffix == ".toml":
            return tomllib.loads(text)
        if path.suffix in _SCRIPTS:
            return _exported(text)
        return _json(text) if text.lstrip().startswith(("{", "/")) else _yaml(text)
    except (SeawallError, ValueError, RecursionError):
        return None


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:  # comments and trailing commas are usual in these files
        return _exported(f"export default ({text}\n)")


def _yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.safe_load(text) if text.strip() else {}
    except yaml.YAMLError:
        return None


def _exported(text: str) -> Any:
    if not (tree := sound_tree(text, "typescript")):
        return None
    names: dict[str, Any] = {}
    for node in tree.find_all(kind="variable_declarator"):
        names[node.named_children()[0].text()] = _value(node.field("value"), names)
    export = tree.find(any=[{"pattern": "export default $VALUE"}, {"pattern": "module.exports = $VALUE"}])
    return _value(export.get_match("VALUE"), names) if export else None


def _key(member: SgNode) -> str:
    return (
        "extends"
        if member.kind() == "spread_element"
        else (member.field("key") or member).text().strip("'\"")
    )


def _value(node: SgNode | None, names: dict[str, Any]) -> Any:
    """Whatever is computed is None. An object that spreads in another gets the key `extends`."""
    if node is None:
        return None
    kind, text = node.kind(), node.text()
    parts = [part for part in node.named_children() if part.kind() != "comment"]
    if kind == "object":
        return {_key(part): _value(part.field("value") or part, names) for part in parts}
    if kind in ("array", "arguments"):
        return [_value(part, names) for part in parts]
    if kind == "call_expression":  # defineConfig([...]) and its like
        return _value(node.field("arguments"), names)
    if kind in _WRAPPERS and parts:
        return _value(parts[0], names)
    if kind == "string":
        return text[1:-1]
    return int(text) if text.isdecimal() else {"true": True, "false": False}.get(text, names.get(text))
