"""Bash syntax trees, from tree-sitter."""

from __future__ import annotations

import functools
from importlib.machinery import PathFinder

from tree_sitter import Language, Node, Parser

# The grammar's scanner indexes a C table with the code of a character, so it only ever sees ASCII.
_ASCII = bytes(range(128)) + b"x" * 128


def parse(source: bytes) -> Node:
    """Take a node's text from `source`, by its offsets."""
    return Parser(_bash()).parse(source.translate(_ASCII)).root_node


@functools.cache
def _bash() -> Language:
    # Importing the package itself brings in importlib.resources, which takes a third of a hook's time.
    package = PathFinder.find_spec("tree_sitter_bash")
    spec = package and PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    if spec and spec.loader and (binding := spec.loader.create_module(spec)):
        spec.loader.exec_module(binding)
        return Language(binding.language())
    from tree_sitter_bash import language

    return Language(language())
