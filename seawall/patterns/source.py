"""One parsed file, and the evidence that the readers gather from it."""

import re
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ast_grep_py import SgNode, SgRoot

from seawall.errors import SeawallError
from seawall.files import read_text
from seawall.guard.kinds import is_test_path
from seawall.patterns.languages import looks_generated
from seawall.patterns.votes import Tally, Value, case_of

_SCRIPT_BLOCK = re.compile(r"^<script\b[^\n]*>\n(.*?)(?:^</script>|\Z)", re.DOTALL | re.MULTILINE)
_COMPONENT_LANGUAGES = ("vue", "svelte")


@dataclass(frozen=True)
class Example:
    path: str
    code: str


@dataclass
class Source:
    path: str
    language: str
    text: str
    tree: SgNode
    is_test: bool
    lines: list[str]
    votes: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Counter))
    examples: defaultdict[str, list[Example]] = field(default_factory=lambda: defaultdict(list))
    # Numbers of the lines that no formatter would wrap: comments and long strings.
    prose: set[int] = field(default_factory=set)

    def find(self, *kinds: str, most: int | None = 200) -> list[SgNode]:
        """The first few are evidence enough, and a step to a node's parent costs as much as its depth."""
        return self.tree.find_all(any=[{"kind": kind} for kind in kinds])[:most]

    def vote(self, trait: str, value: Value | None) -> None:
        if value is not None:
            self.votes[trait][value] += 1

    def name(self, what: str, name: str) -> None:
        case = case_of(name)
        # URL or IO would be written so in PascalCase too.
        if what == "constants" or case != "UPPER_SNAKE_CASE" or "_" in name.strip("_"):
            self.vote(f"naming.{what}", case)

    def quotes(self, literal: str) -> None:
        """A string that holds a quotation mark had its own chosen for it."""
        if "'" not in literal[1:-1] and '"' not in literal[1:-1]:
            self.vote("quotes", "single" if literal[0] == "'" else "double")

    def mark_prose(self, *kinds: str) -> None:
        for node in self.find(*kinds, most=None):
            start, end = node.range().start, node.range().end
            if start.line != end.line or end.column - start.column > 40 or "comment" in node.kind():
                self.prose.update(range(start.line, end.line + bool(end.column)))

    def example(self, kind: str, node: SgNode, first: SgNode | None = None) -> None:
        """Offer the node's lines, from those of `first` if a comment or an attribute belongs with it."""
        if (kind == "test" or not self.is_test) and len(self.examples[kind]) < 8:
            lines = self.lines[(first or node).range().start.line : node.range().end.line + 1]
            self.examples[kind].append(Example(self.path, textwrap.dedent("\n".join(lines))))


def parse(root: Path, path: str, language: str) -> Source | None:
    """None for a file that can't be read or parsed, or that a program wrote."""
    try:
        text = read_text(root / path)
    except SeawallError:
        return None
    if looks_generated(text):
        return None
    grammar = "tsx" if path.endswith(".tsx") else language
    if language in _COMPONENT_LANGUAGES:
        text, grammar = "".join(_SCRIPT_BLOCK.findall(text)), "typescript"
    tree = sound_tree(text, grammar)
    return Source(path, language, text, tree, is_test_path(path), text.split("\n")) if tree else None


def sound_tree(text: str, grammar: str) -> SgNode | None:
    """None if the text is empty or has a syntax error."""
    tree = SgRoot(text, grammar).root()
    if not text.strip() or tree.find(kind="ERROR"):
        return None
    # The parser hides some errors by making up the missing token, which then has no text.
    return tree if all(node.is_named() for node in tree.find_all(regex="^$")) else None


def text_of(node: SgNode, field_name: str) -> str:
    part = node.field(field_name)
    return part.text() if part else ""


def parent_kind(node: SgNode) -> str:
    parent = node.parent()
    return parent.kind() if parent else ""


def leading(node: SgNode, *kinds: str) -> list[SgNode]:
    """The comments or attributes directly above the node, from the top."""
    found: list[SgNode] = []
    while len(found) < 40 and (above := node.prev()) and above.kind() in kinds:
        if above.range().start.line + above.text().rstrip("\n").count("\n") + 1 < node.range().start.line:
            break
        found.append(node := above)
    return found[::-1]
