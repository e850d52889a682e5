"""From the text of a command to the programs that it runs, each with its arguments and folder."""

from __future__ import annotations

import re

from seawall.guard.shell.grammar import parse
from seawall.guard.shell.options import leading
from seawall.guard.shell.words import UNKNOWN, Scene
from seawall.guard.shell.wrappers import program, unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from tree_sitter import Node

    from seawall.guard.shell.heredocs import Document

# A redirect appears as a call of one of these, with its file.
WRITE, READ = "\0>", "\0<"
_LONGEST = 100_000
_MOST_STEPS = 50_000
_DEEPEST = 20
_LOOP_TURNS = 12


class Unreadable(Exception):
    """The message tells the agent how to rephrase."""


class Call:
    def __init__(self, argv: list[str], cwd: str) -> None:
        self.name, self.args, self.cwd = program(argv[0]), argv[1:], cwd


def calls_in(command: str, cwd: str, root: str, variables: dict[str, str]) -> list[Call]:
    """In the order in which they would start. A wrapper and what it wraps are both there."""
    if len(command) > _LONGEST or UNKNOWN in command:
        raise Unreadable("The command is too long, or holds a null byte. Create files with the Write tool.")
    walk = _Walk(Scene(b"", cwd, variables, root))
    walk.script(command)
    return walk.calls


class _Walk:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.calls: list[Call] = []
        self.printed = ""  # the latest literal text sent to standard output, which a shell may be fed
        self.folders: list[str] = []
        self.documents: dict[str, Document] = {}
        self.steps = self.depth = 0

    def script(self, text: str) -> None:
        outer = self.scene.source
        self.depth += 1
        self.steps += len(text) // 20
        if self.depth > _DEEPEST or text.count("<<") > 40:
            raise Unreadable("The command nests too much to be checked. Split it into simpler ones.")
        tree = self._parse(text)
        if tree.has_error and re.search(r"(?<!<)<<-? ?['\"\\]?[A-Za-z_]", text):
            from seawall.guard.shell.heredocs import lift

            if (tree := self._parse(lift(text, self.documents))).has_error:
                raise Unreadable(
                    "This here-document can't be checked. Put nothing after `<<EOF` on its line and use one "
                    "per command, or create the file with the Write tool."
                )
        self.visit(tree)
        if tree.has_error:
            self._guess(text)
        self.scene.source = outer
        self.depth -= 1

    def _parse(self, text: str) -> Node:
        self.scene.source = text.replace(UNKNOWN, "${_unknown}").encode(errors="replace")
        return parse(self.scene.source)

    def visit(self, node: Node, redirects: Sequence[Node] = ()) -> None:
        self.steps += 1
        if self.steps > _MOST_STEPS:
            raise Unreadable("The command does too much to be checked. Split it into simpler ones.")
        kind = node.type
        if kind == "command":
            self._command(node, redirects)
        elif kind == "redirected_statement" and (body := node.child_by_field_name("body")):
            self.visit(body, [*(child for child in node.named_children if child != body), *redirects])
        elif kind in ("list", "pipeline", "negated_command"):
            # The grammar hangs `a && b > f` on the whole list, but the redirect is the last command's.
            *first, last = _flattened(node)
            self._each(first)
            self.visit(last, redirects)
        else:
            self._each(redirects)
            self._other(node)

    def _other(self, node: Node) -> None:
        kind = node.type
        if kind in ("subshell", "command_substitution", "process_substitution", "function_definition"):
            before = self.scene.cwd, dict(self.scene.variables)
            self._each(node.named_children)
            self.scene.cwd, self.scene.variables = before
        elif kind == "for_statement":
            self._loop(node)
        elif kind == "file_redirect":
            self._redirect(node)
        elif kind == "heredoc_redirect":
            self._heredoc(node)
        elif kind in ("word", "regex") and node.parent and node.parent.type == "expansion":
            self._backticks(self.scene.text(node))
        else:
            self._each(node.named_children)
        if kind == "variable_assignment" and (name := node.child_by_field_name("name")):
            value = node.child_by_field_name("value")
            plain = value is None or (value.type != "array" and node.children[1].type == "=")
            known = self.scene.value(value) if value else ""
            self.scene.variables[self.scene.text(name)] = known if plain and len(known) < 4096 else UNKNOWN

    def _each(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.visit(node)

    def _command(self, node: Node, outer: Sequence[Node]) -> None:
        redirects = [*(child for child in node.named_children if child.type.endswith("_redirect")), *outer]
        words = [*node.children_by_field_name("name"), *node.children_by_field_name("argument")]
        for redirect in redirects:  # in `git >log push`, the grammar takes `push` for a second file
            words += redirect.children_by_field_name("destination")[1:]
            words += redirect.children_by_field_name("argument")
        lines = self._lines(words)
        before = dict(self.scene.variables)  # `NAME=value command` sets it for that command alone
        self._each([child for child in node.named_children if not child.type.endswith("_redirect")])
        stdin = self._stdin(redirects)
        heredocs = [redirect for redirect in redirects if redirect.type == "heredoc_redirect"]
        self._each([redirect for redirect in redirects if redirect not in heredocs])
        for argv in lines:
            self.run(argv, stdin)
        for child in node.named_children:
            if child.type == "variable_assignment":
                self.scene.variables = before
        self._each(heredocs)  # the rest of the line, such as `| sh`, is inside these

    def _lines(self, words: list[Node]) -> list[list[str]]:
        """The grammar splits a word at an escaped newline, and joins on a line that starts with `\\`."""
        lines: list[list[list[Node]]] = [[]]
        end = None
        for word in words:
            gap = " " if end is None else self.scene.between(end, word.start_byte)
            if self.scene.text(word).startswith("\n") or "\n" in gap.replace("\\\n", ""):
                lines.append([[word]])
            elif lines[-1] and end is not None and end <= word.start_byte and not gap.replace("\\\n", ""):
                lines[-1][-1].append(word)
            else:
                lines[-1].append([word])
            end = word.end_byte
        return [[text for parts in line for text in self.scene.words(*parts)] for line in lines]

    def run(self, argv: list[str], stdin: str) -> None:
        while argv and not argv[0]:
            argv = argv[1:]
        if not argv:
            return
        self.steps += len(argv) // 4
        call = Call(argv, self.scene.cwd)
        self.calls.append(call)
        self._follow(call, stdin)
        for inner in unwrap(argv, stdin):
            before = self.scene.cwd
            self.scene.enter(inner.folder)
            if inner.script:
                self.printed = ""
                self.script(inner.script)
            self.run(inner.argv, stdin)
            if call.name not in ("eval", "builtin", "command", "time"):
                self.scene.cwd = before

    def _follow(self, call: Call, stdin: str) -> None:
        """What a builtin does to the shell itself."""
        scene, operands = self.scene, leading(call.args)[1]
        if call.name == "popd" or (call.name == "cd" and operands == ["-"]):
            scene.cwd = self.folders.pop() if self.folders else UNKNOWN
        elif call.name in ("cd", "pushd"):
            self.folders.append(scene.cwd)
            scene.enter(operands[0] if operands else scene.variables["HOME"])
        elif call.name in ("read", "mapfile"):
            scene.variables.update(dict.fromkeys(operands, UNKNOWN))
        echoed = " ".join(operands).replace("\\n", "\n") if call.name in ("echo", "printf") else ""
        self.printed = stdin if call.name == "cat" and not operands else echoed

    def _stdin(self, redirects: Sequence[Node]) -> str:
        for redirect in redirects:
            if redirect.type == "herestring_redirect":
                return self.scene.value(redirect.named_children[-1])
            for child in redirect.named_children:
                if child.type == "heredoc_body":
                    return self.scene.text(child)
                if document := self.documents.get(self.scene.text(child)):
                    return document.text
        return self.printed

    def _redirect(self, node: Node) -> None:
        self._each(node.named_children)
        targets = node.children_by_field_name("destination")
        if not targets:
            return
        operator = self.scene.between(node.start_byte, targets[0].start_byte).strip()
        for file in self.scene.words(targets[0]):
            if document := self.documents.get(file):
                if document.expands and ("$(" in document.text or "`" in document.text):
                    self.script(_alone(document.text))
            elif not (operator.endswith(("&", "&-")) and (file.rstrip("-") or "0").isdigit()):
                self.calls.append(Call([WRITE if ">" in operator else READ, file], self.scene.cwd))

    def _heredoc(self, node: Node) -> None:
        printed, expands = self.printed, True
        for child in node.named_children:
            if child.type == "heredoc_start":
                expands = {"'", '"', "\\"}.isdisjoint(self.scene.text(child))
            elif child.type != "heredoc_body":
                self.printed = printed
                self.visit(child)
            elif expands:
                self._expansions(child)

    def _expansions(self, body: Node) -> None:
        text = self.scene.between(self.scene.source.rfind(b"\n", 0, body.start_byte) + 1, body.end_byte)
        if "$(" in text and re.search(r"(?m)^\s", text):
            self.script(_alone(text))
        else:
            self.visit(body)
            self._backticks(text)

    def _backticks(self, text: str) -> None:
        """The grammar passes over them in a here-document and in `${...}`."""
        if "`" in text:
            for script in re.sub(r"\\.", "", text).split("`")[1:-1:2]:
                self.script(script)

    def _loop(self, node: Node) -> None:
        values = node.children_by_field_name("value")
        self._each(values)
        words = [word for value in values for word in self.scene.words(value)]
        for word in words if 0 < len(words) <= _LOOP_TURNS else [*words[:1], UNKNOWN]:
            for name in node.children_by_field_name("variable"):
                self.scene.variables[self.scene.text(name)] = word
            self._each(node.children_by_field_name("body"))

    def _guess(self, text: str) -> None:
        """Where the grammar gave up, still look at which programs seem to start. Their files stay unknown."""
        unquoted = re.sub(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"?|\$\{""", "$", text)
        unquoted = re.sub("[{,}]", " ", unquoted)
        for piece in re.split(r"[;&|\n()`]|\b(?:then|do|else) ", unquoted):
            before, self.scene.cwd = self.scene.cwd, UNKNOWN
            self.run([UNKNOWN if "$" in word or word[0] == "/" else word for word in piece.split()], "")
            self.scene.cwd = before


def _alone(body: str) -> str:
    """A command that only expands this here-document. The grammar misses a `$(` that follows an indent."""
    flush = re.sub(r"(?m)^\s+", "", body).rstrip()
    return f": <<_END_\n{flush}\n_END_"


def _flattened(node: Node) -> list[Node]:
    """A long `a && b && c` nests to the left, deeper than Python's stack."""
    later: list[Node] = []
    while node.type == "list" and node.named_children[0].type == "list":
        later += reversed(node.named_children[1:])
        node = node.named_children[0]
    return [*node.named_children, *reversed(later)] or [node.children[0]]
