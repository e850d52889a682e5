"""Go. A name's first letter decides whether it is exported, so exported names are counted apart."""

import re

from ast_grep_py import SgNode

from seawall.patterns.source import Source, leading, text_of

_HANDLER = re.compile(r"http\.ResponseWriter|\*gin\.Context|echo\.Context|\*fiber\.Ctx")
_LIBRARIES = {"onsi/ginkgo": "ginkgo", "stretchr/testify": "testify", '"testing"': "testing"}


def read(source: Source) -> None:
    source.mark_prose("comment", "raw_string_literal", "interpreted_string_literal")
    for node in source.find("import_spec_list"):
        # Only a list with both the standard library and other modules shows whether they are kept apart.
        if len({"." in path.partition("/")[0] for path in re.findall(r'"(.*)"', node.text())}) == 2:
            grouped = "\n\n" in node.text()
            source.vote("imports.grouping", "standard library apart" if grouped else "one block")
    if source.is_test:
        source.vote("tests.framework", next((_LIBRARIES[at] for at in _LIBRARIES if at in source.text), None))
        for node in source.find("function_declaration"):
            if text_of(node, "name").startswith("Test"):
                source.example("test", node)
        return
    for node in source.find("type_spec"):
        if (name := text_of(node, "name"))[:1].isupper() or "_" in name:
            source.name("types", name)
    for node in source.find("const_spec"):
        _name(source, "constants", text_of(node, "name"))
    for node in source.find("function_declaration", "method_declaration"):
        _function(source, node)


def _function(source: Source, node: SgNode) -> None:
    name, comments = text_of(node, "name"), leading(node, "comment")
    _name(source, "functions", name)
    if name[:1].isupper():
        source.vote("docstrings", bool(comments))
    kind = "route" if _HANDLER.search(text_of(node, "parameters")) else "function"
    source.example(kind, node, comments[0] if comments else None)


def _name(source: Source, what: str, name: str) -> None:
    source.name("exported" if name[:1].isupper() and "_" not in name else what, name)
