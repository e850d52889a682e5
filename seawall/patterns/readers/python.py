"""Python."""

import re

from ast_grep_py import SgNode

from seawall.patterns.source import Source, parent_kind, text_of

_LITERALS = ("string", "integer", "float", "tuple", "true", "false")
_ROUTE = re.compile(r"@(?:\w+\.(?:route|get|post|put|patch|delete|websocket)\(\s*[\"'](?:/|[\"'])|api_view)")
_DOCSTRING_STYLES = {
    "google": re.compile(r"^ *(?:Args|Returns|Raises|Yields):$", re.MULTILINE),
    "numpy": re.compile(r"^ *(?:Parameters|Returns)\n *---", re.MULTILINE),
    "sphinx": re.compile(r"^ *:(?:param|returns?|raises)\b", re.MULTILINE),
}


def read(source: Source) -> None:
    source.mark_prose("string", "comment")
    # Before Python 3.12, a string inside an f-string had to use the other quotes.
    nested = {one.range() for part in source.find("interpolation") for one in part.find_all(kind="string")}
    for node in source.find("string"):
        literal = node.text().lstrip("rbufRBUF")
        if not literal.startswith(('"""', "'''")) and node.range() not in nested:
            source.quotes(literal)
    for node in source.find("class_definition"):
        source.name("types", text_of(node, "name"))
    for node in source.find("function_definition"):
        _function(source, node)
    for node in (part for statement in source.tree.children() for part in statement.children()[:1]):
        value = node.field("right") if node.kind() == "assignment" else None
        if value and value.kind() in _LITERALS and text_of(node, "left").isidentifier():
            source.name("constants", text_of(node, "left"))
    if source.is_test:
        source.vote("tests.framework", _framework(source.text))
    else:
        _module(source)


def _function(source: Source, node: SgNode) -> None:
    name, parameters = text_of(node, "name"), text_of(node, "parameters")
    whole = node.parent() if parent_kind(node) == "decorated_definition" else node
    assert whole
    if source.is_test:  # its names and hints follow the framework, not the project
        if name.startswith("test"):
            source.example("test", whole)
        return
    source.name("functions", name)
    typed = node.field("return_type") or re.search(r"^\W*\w+:|,\s*\w+:", parameters)
    source.vote("type_annotations", bool(typed))
    if name.startswith("_") or any(one.kind() == "function_definition" for one in whole.ancestors()):
        return
    docstring = _docstring(node)
    source.vote("docstrings", bool(docstring))
    styles = (style for style, mark in _DOCSTRING_STYLES.items() if mark.search(docstring))
    source.vote("docstring_style", next(styles, None))
    django_view = source.path.endswith("views.py") and parameters.startswith("(request")
    is_route = django_view or any(_ROUTE.match(one.text()) for one in whole.children())
    source.example("route" if is_route else "function", whole)


def _docstring(function: SgNode) -> str:
    body = function.field("body")
    first = body.child(0) if body else None
    inner = first.child(0) if first and first.kind() == "expression_statement" else None
    return inner.text() if inner and inner.kind() == "string" else ""


def _module(source: Source) -> None:
    folders = source.path.split("/")[:-1]
    for node in source.find("import_from_statement"):
        module = text_of(node, "module_name")
        if module.startswith("."):
            source.vote("imports.paths", "relative")
        elif module.partition(".")[0] in folders:
            source.vote("imports.paths", "absolute")
    if source.votes["naming.functions"] or source.votes["naming.types"]:
        source.vote("exports", "listed in __all__" if "\n__all__" in source.text else "no __all__")


def _framework(text: str) -> str | None:
    if re.search(r"^(?:import pytest|from pytest|(?:async )?def test)", text, re.MULTILINE):
        return "pytest"
    return "unittest" if re.search(r"^class \w+\(.*TestCase\b", text, re.MULTILINE) else None
