"""What a word of a command becomes: quotes, variables, braces, `~` and globs, as far as they can be known."""

from __future__ import annotations

import os
import re
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

# Stands for any part of a word that is known only at run time. No real argument can hold it.
UNKNOWN = "\0"
MOST_WORDS = 200
# While a word is built, its unquoted special characters are kept apart from quoted ones as these.
_SPECIAL, _MARKS = "*?[]{},~ ", "\x01\x02\x03\x04\x05\x06\x07\x0e\x0f"
_MARK = str.maketrans(_SPECIAL, _MARKS)
_UNMARK = str.maketrans(_MARKS, _SPECIAL)
_UNQUOTED_VALUE = str.maketrans("*?[] \t\n", "\x01\x02\x03\x04\x0f\x0f\x0f")


class Scene:
    """The source being read, and the state of the shell that would run it."""

    def __init__(self, source: bytes, cwd: str, variables: dict[str, str], root: str) -> None:
        self.source, self.cwd, self.variables, self.root = source, cwd, variables, root

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def enter(self, folder: str) -> None:
        whole = os.path.join(self.cwd, folder)
        self.cwd = UNKNOWN if UNKNOWN in whole else os.path.normpath(whole)

    def words(self, *nodes: Node) -> list[str]:
        """The arguments that one written word turns into."""
        marked = "".join(self._marked(node, quoted=False) for node in nodes)
        pieces = [piece for piece in marked.split("\x0f") if piece] if "\x0f" in marked else [marked]
        spread = (word for piece in pieces for word in _braces(piece))
        return [match for word in spread for match in self._globbed(self._home(word))]

    def value(self, node: Node) -> str:
        """A word where the shell neither splits nor globs, as in an assignment."""
        return self._home(self._marked(node, quoted=False)).translate(_UNMARK)

    def _marked(self, node: Node, quoted: bool) -> str:
        kind, text = node.type, self.text(node)
        if kind in ("concatenation", "command_name", "translated_string"):
            return "".join(self._marked(child, quoted) for child in node.named_children)
        if kind == "string":
            return self._string(node)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return _c_string(text[2:-1])
        if kind in ("simple_expansion", "expansion", "command_substitution"):
            value = self._output(text) if kind == "command_substitution" else self._variable(text.strip())
            return value if quoted else value.translate(_UNQUOTED_VALUE)
        if kind in ("process_substitution", "arithmetic_expansion", "brace_expression"):
            return UNKNOWN
        if "\\" not in text:
            return text.translate(_MARK).replace("\x0f", " ")
        parts = re.split(r"(?s)\\(.)", text.lstrip("\n"))
        return "".join(part.strip("\n") if at % 2 else part.translate(_MARK) for at, part in enumerate(parts))

    def _string(self, node: Node) -> str:
        parts, at = [], node.start_byte + 1
        for child in node.named_children:
            if child.type != "string_content":
                text = self.text(child)  # the grammar counts the blanks before an expansion as part of it
                start = child.start_byte + len(text) - len(text.lstrip())
                parts += [_unescaped(self.between(at, start)), self._marked(child, quoted=True)]
                at = child.end_byte
        return "".join(parts) + _unescaped(self.between(at, node.end_byte - 1))

    def _variable(self, text: str) -> str:
        name, has_default, default = text[1:].removeprefix("{").removesuffix("}").partition(":-")
        if name == "PWD":
            return self.cwd
        return self.variables.get(name, UNKNOWN) or (UNKNOWN if has_default and default else "")

    def _output(self, text: str) -> str:
        """What a substitution prints, for the few whose output is plain without running them."""
        words = text.strip().removeprefix("$(").strip("`").removesuffix(")").split()
        if words == ["pwd"]:
            return self.cwd
        if words == ["git", "rev-parse", "--show-toplevel"]:
            return self.root
        if words[:1] == ["jobs"] or (words[:-1] == ["cat"] and words[-1].endswith("pid")):
            return self.variables["!"]
        if words[:-1] in (["which"], ["command", "-v"], ["echo"]) and words[-1].isalnum():
            return words[-1]
        return UNKNOWN

    def _home(self, word: str) -> str:
        if word == "\x0e" or word.startswith("\x0e/"):
            return self.variables["HOME"] + word[1:]
        if word.startswith("\x0e") and UNKNOWN not in word:
            return os.path.expanduser(word.translate(_UNMARK))  # another user's
        return word

    def _globbed(self, word: str) -> list[str]:
        plain = word.translate(_UNMARK)
        depth = sum(not {"\x01", "\x02", "\x03"}.isdisjoint(part) for part in word.split("/"))
        if not depth or UNKNOWN in word or not os.path.isdir(self.cwd):
            return [plain]
        if depth > 3:  # too much of the disk to list
            return [UNKNOWN]
        import glob

        found = glob.iglob(glob.escape(word).translate(_UNMARK), root_dir=self.cwd)
        return sorted(islice(found, MOST_WORDS)) or [plain]


def _braces(word: str) -> list[str]:
    """`a{b,c}` is `ab ac`."""
    if word.count("\x07") * len(word) > 100_000:  # too much to spell out
        return [UNKNOWN]
    done: list[str] = []
    waiting = [word]
    while waiting and len(done) < MOST_WORDS:
        word = waiting.pop()
        group = "\x07" in word and re.search("\x05([^\x05\x06\x07]*\x07[^\x05\x06]*)\x06", word)
        if group:
            choices = reversed(group[1].split("\x07")[:MOST_WORDS])
            waiting += [word[: group.start()] + choice + word[group.end() :] for choice in choices]
        else:
            done.append(word)
    return done


def _unescaped(text: str) -> str:
    return re.sub(r'\\(?:([$`"\\])|\n)', r"\1", text) if "\\" in text else text


def _c_string(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) > 1 or code in "01234567":
            return chr(int(code[1:], 16) if code[0] in "xu" else int(code, 8))
        return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code if code in "\\'\"" else escape[0])

    return re.sub(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)", character, text)
