"""Here-documents that the grammar can't read, such as `python - <<EOF 2>&1 | tail`, lifted from a command."""

from __future__ import annotations

import re

# A lifted document leaves a plain redirect behind: from this, and its number.
LIFTED = "/dev/fd/heredoc-"
_TOKEN = re.compile(
    r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<![^\s;&|(])#[^\n]*|<<<|\(\([^\n]{0,200}?\)\)|\n"""
    r"""|<<(?P<tabs>-?)[ \t]*(?P<word>'[\w-]+'|"[\w-]+"|\\?[\w-]+)(?=[\s;&|<>)])""",
    re.DOTALL,
)


class Document:
    def __init__(self, text: str, expands: bool) -> None:
        self.text, self.expands = text, expands


def lift(command: str, documents: dict[str, Document]) -> str:
    """The command without its here-documents, which join `documents`. Unchanged if one has no end."""
    pieces, at = [], 0
    opened: list[re.Match[str]] = []
    while token := _TOKEN.search(command, at):
        if token["word"]:
            pieces.append(f"{command[at : token.start()]}<{LIFTED}{len(documents) + len(opened)}")
            opened.append(token)
        else:
            pieces.append(command[at : token.end()])
        at = token.end()
        while opened and token[0] == "\n":
            start = opened.pop(0)
            word, indent = start["word"].strip("'\"\\"), "\t*" if start["tabs"] else ""
            if not (end := re.compile(rf"(?m)^{indent}{word}$").search(command, at)):
                return command
            documents[f"{LIFTED}{len(documents)}"] = Document(
                command[at : end.start()], word == start["word"]
            )
            at = end.end() + 1
    return command if opened else "".join(pieces) + command[at:]
