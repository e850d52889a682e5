"""JavaScript and TypeScript."""

import re

from ast_grep_py import SgNode

from seawall.patterns.source import Source, leading, parent_kind, text_of

_STATEMENTS = (
    "expression_statement",
    "lexical_declaration",
    "variable_declaration",
    "return_statement",
    "throw_statement",
    "import_statement",
)
_TYPES = ("interface_declaration", "type_alias_declaration", "enum_declaration", "abstract_class_declaration")
_FUNCTIONS = ("arrow_function", "function_expression")
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_ROUTE = re.compile(
    r"\w+\s*\.(?:get|post|put|patch|delete)\(\s*[\"'`]/[^\n]*(?:=>|function|,\s*\w+\)|,$)", re.M
)
_TEST = re.compile(r"(?:it|test)\(")
_JSX = re.compile(r"</[\w.]*>|/>")
_ALIAS = re.compile(r"[@~#]/|\$lib/|src/")
_RUNNERS = {"@jest/globals": "jest", "@playwright/test": "playwright"} | {
    name: name for name in ("vitest", "node:test", "bun:test", "ava", "tape", "tap", "uvu", "mocha")
}


def read(source: Source) -> None:
    source.mark_prose("string", "template_string", "comment", "regex")
    for node in source.find("string"):
        if parent_kind(node) != "jsx_attribute":  # formatters treat these apart
            source.quotes(node.text())
    for node in source.find(*_STATEMENTS):
        _statement(source, node)
    for node in source.find("class_declaration", *(() if source.language == "javascript" else _TYPES)):
        source.name("types", text_of(node, "name"))
    for node in source.find("method_definition"):
        _method(source, node)
    for node in source.find("function_declaration", "variable_declarator"):
        _declaration(source, node)
    for node in source.find("export_statement"):
        source.vote("imports.modules", "esm")
        if not source.is_test and not node.field("source"):
            source.vote("exports", "default" if node.text().startswith("export default") else "named")
    for node in source.find("call_expression"):
        if text_of(node, "function") == "require":
            _import(source, "commonjs", text_of(node, "arguments")[2:-2])


def _statement(source: Source, node: SgNode) -> None:
    text = node.text()
    if parent_kind(node) != "for_statement":
        source.vote("semicolons", text.endswith(";"))
    if node.kind() == "import_statement":
        _import(source, "esm", text_of(node, "source")[1:-1])
    elif text.startswith(("module.exports", "exports.")):
        source.vote("imports.modules", "commonjs")
        source.vote("exports", "default" if re.match(r"module\.exports = [^{]", text) else "named")
    elif source.is_test and _TEST.match(text):
        source.example("test", node)
    elif _ROUTE.match(text):
        source.example("route", node)


def _import(source: Source, system: str, target: str) -> None:
    source.vote("imports.modules", system)
    if source.is_test:
        source.vote("tests.framework", _RUNNERS.get(target))
    alias = _ALIAS.match(target)
    # Projects with an alias still reach a neighbour by ./, so that says nothing against one.
    if alias or target.startswith("../"):
        source.vote("imports.paths", f"alias {alias[0]}" if alias else "relative")
    if target.startswith(("./", "../")) and not re.search(r"\.(?:s?css|json|svg|png|vue|svelte)$", target):
        source.vote("imports.extensions", bool(re.search(r"\.[cm]?[jt]sx?$", target)))


def _method(source: Source, node: SgNode) -> None:
    name = text_of(node, "name")
    if name != "constructor" and parent_kind(node) == "class_body":
        source.name("functions", name)
        decorators = leading(node, "decorator")
        if any(one.text()[1:].partition("(")[0].upper() in _VERBS for one in decorators):
            source.example("route", node, decorators[0])


def _declaration(source: Source, node: SgNode) -> None:
    name = text_of(node, "name")
    function = node if node.kind() == "function_declaration" else node.field("value")
    statement = node if function is node else node.parent()
    if not function or not statement or parent_kind(statement) not in ("program", "export_statement"):
        return
    if function is node or function.kind() in _FUNCTIONS:
        exported = parent_kind(statement) == "export_statement"
        _function(source, name, function, (statement.parent() if exported else None) or statement)
    elif function.kind() in ("string", "number") and statement.text().startswith("const"):
        source.name("constants", name)


def _function(source: Source, name: str, function: SgNode, statement: SgNode) -> None:
    if source.is_test:
        return
    if name in _VERBS or (name == "handler" and "/api/" in f"/{source.path}"):
        kind = "route"
    elif name[:1].isupper() and _JSX.search(function.text()):
        kind = "component"
    else:
        kind = "function"
    is_constructor = kind == "function" and name[:1].isupper() and "this." in function.text()
    if kind != "route" and not is_constructor:
        source.name(f"{kind}s", name)
    source.vote("function_style", "arrow" if function.kind() == "arrow_function" else "function keyword")
    comments = [one for one in leading(statement, "comment") if one.text().startswith("/**")]
    source.vote("docstrings", bool(comments))
    if source.language == "javascript":
        source.vote("type_annotations", any(re.search(r"@\w+ \{", one.text()) for one in comments))
    elif kind == "function":
        source.vote("return_types", bool(function.field("return_type")))
    if source.language != "javascript" and text_of(function, "parameters") != "()":
        source.vote("type_annotations", ":" in text_of(function, "parameters"))
    source.example(kind, statement, comments[-1] if comments else None)
