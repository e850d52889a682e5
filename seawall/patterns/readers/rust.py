"""Rust."""

import re

from ast_grep_py import SgNode

from seawall.patterns.source import Source, leading, parent_kind, text_of

_TEST = re.compile(r"#\[(?:\w+::)*(?:rs)?test\b")
_ROUTE = re.compile(r"#\[(?:get|post|put|patch|delete)\(|\b(?:State|Json|Path|Query)\(\w+\):")


def read(source: Source) -> None:
    source.mark_prose("line_comment", "block_comment", "string_literal", "raw_string_literal")
    for node in source.find("macro_definition"):  # rustfmt leaves these as they are
        source.prose.update(range(node.range().start.line, node.range().end.line + 1))
    for node in source.find("struct_item", "enum_item", "trait_item", "type_item"):
        source.name("types", text_of(node, "name"))
    for node in source.find("const_item", "static_item"):
        source.name("constants", text_of(node, "name"))
    for node in source.find("function_item"):
        _function(source, node)
    for node in source.find("visibility_modifier"):
        source.vote("exports", node.text())
    _imports(source)
    if _TEST.search(source.text):
        source.vote("tests.framework", "rstest" if "#[rstest" in source.text else "cargo test")
        if not source.is_test:
            source.vote("tests.location", "a #[cfg(test)] module in the source file")


def _function(source: Source, node: SgNode) -> None:
    source.name("functions", text_of(node, "name"))
    above = leading(node, "line_comment", "attribute_item")
    head = "\n".join(one.text() for one in above)
    first = above[0] if above else None
    if _TEST.search(head):
        source.example("test", node, first)
    elif _ROUTE.search(head + text_of(node, "parameters")):
        source.example("route", node, first)
    elif node.text().startswith("pub") or parent_kind(node) == "source_file":
        source.example("function", node, first)
    if node.text().startswith("pub ") and not source.is_test:
        source.vote("docstrings", "///" in head)


def _imports(source: Source) -> None:
    paths = [text_of(node, "argument") for node in source.tree.children() if node.kind() == "use_declaration"]
    crates = [path.partition("::")[0] for path in paths]
    for crate in crates:
        source.vote("imports.paths", {"crate": "crate::", "super": "super::"}.get(crate))
    if len(set(crates)) < len(crates):
        source.vote("imports.grouping", "one use per module")
    elif any("::" in path.partition("{")[2] for path in paths):
        source.vote("imports.grouping", "one nested use per crate")
