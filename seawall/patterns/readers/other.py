"""Languages for which only indentation and naming are read."""

import re

from seawall.patterns.source import Source, text_of

# The kinds of node that declare a function, and those that declare a type.
_KINDS = {
    "java": ("method_declaration", "class_declaration interface_declaration enum_declaration"),
    "kotlin": ("function_declaration", "class_declaration object_declaration"),
    "csharp": ("method_declaration", "class_declaration interface_declaration struct_declaration"),
    "swift": ("function_declaration", "class_declaration protocol_declaration"),
    "scala": ("function_definition", "class_definition trait_definition object_definition"),
    "ruby": ("method singleton_method", "class module"),
    "php": ("function_definition method_declaration", "class_declaration interface_declaration"),
    "c": ("function_declarator", "struct_specifier type_definition"),
    "cpp": ("function_declarator", "class_specifier struct_specifier"),
    "lua": ("function_declaration", ""),
    "bash": ("function_definition", ""),
}


def read(source: Source) -> None:
    if source.language == "elixir":  # its tree has only calls
        for node in source.find("call"):
            if match := re.match(r"def(p|module)? (?:\w+\.)*(\w+)", node.text()):
                source.name("types" if match[1] == "module" else "functions", match[2])
    if source.is_test or source.language not in _KINDS:
        return
    for what, kinds in zip(("functions", "types"), _KINDS[source.language], strict=True):
        for node in source.find(*kinds.split()) if kinds else ():
            unlabelled = (one.text() for one in node.children() if one.kind().endswith("identifier"))
            name = text_of(node, "name") or text_of(node, "declarator") or next(unlabelled, "")
            *owners, word = re.split(r"::|[.:]", name)
            # A mention of someone else's struct, a constructor or an operator is not a choice of name.
            is_mention = node.kind().endswith("specifier") and not node.field("body")
            if re.fullmatch(r"[\w?!-]+", word) and word not in owners and not is_mention:
                source.name(what, word)
