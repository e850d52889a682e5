"""Reading what linters, type checkers and compilers print, as keys that survive edits elsewhere in a file."""

import re
from collections.abc import Iterator

from seawall.checks.runners import Report, bounded_lines, numbered

_FILE = r"(?P<file>[^\s:][^:\n]*?\.\w+)"
_FORMS = [
    re.compile(pattern, re.M)
    for pattern in (
        # mypy, pyright, flake8, pylint, go, gcc, biome's and ruff's short forms
        rf"^ *(?:vet: )?{_FILE}:\d+(?::\d+)?(?::| -) (?P<message>.+)",
        # tsc, bare or behind a bundler
        rf"^{_FILE}\(\d+,\d+\): (?P<message>.+)",
        # rustc, clippy, ruff
        rf"^(?P<message>\S.*)\n *--> {_FILE}(?::cell \d+)?:\d+",
        # biome
        rf"^{_FILE}(?::\d+:\d+)? (?P<message>[\w/]+) .*━$",
        # formatters
        rf"^(?P<message>\[warn\]|[Ww]ould reformat:?|Diff in) {_FILE}(?::\d+:| at line \d+:)?$",
    )
]
_ESLINT = re.compile(r"^(\S.*\.\w+)$|^ *\d+:\d+ +((?:error|warning|Error:|Warning:) .*)", re.M)
_HOOK = re.compile(r"^.*\.{3}(?:\(.*\))?(Passed|Failed|Skipped)$", re.M)
_POSITION = re.compile(r"\b(lines?|columns?|col) \d+|\(\d+ ?[>/] ?\d+[^()]*\)|:\d+(:\d+)?\b|\[\*\] ")
# After these, the tool has not looked at everything.
_GAVE_UP = re.compile(
    r"too many errors|errors prevented further checking|compilation terminated|Failed to compile"
    r"|error TS1[01]\d\d:|could not compile|Diagnostics not shown"
)


def read_findings(output: str) -> Report:
    text = bounded_lines(output)
    keys = list(_hook_keys(text)) if "\n- hook id: " in text else _keys(text)
    return Report((), None, numbered(keys), whole=not _GAVE_UP.search(text))


def _keys(text: str) -> list[str]:
    found = [(match["file"], match["message"]) for form in _FORMS for match in form.finditer(text)]
    file = ""
    for header, message in _ESLINT.findall(text):
        file = header or file
        found += [(file, message)] if message else []
    found = [(file, message) for file, message in found if not re.match(r"note|info|help", message)]
    # Warnings fail a check only where nothing worse is reported.
    errors = [(file, message) for file, message in found if not message.lower().startswith("warning")]
    return [f"{file.removeprefix('./')}: {_stable(message)}" for file, message in errors or found]


def _hook_keys(text: str) -> Iterator[str]:
    """pre-commit: a failed hook's findings, or else whatever it said."""
    parts = _HOOK.split(text)
    for verdict, said in zip(parts[1::2], parts[2::2], strict=True):
        if verdict == "Failed":
            hook, *lines = said.strip().removeprefix("- hook id: ").split("\n")
            plain = [
                re.sub(r"\d+ files?|\d+\.\d+", "N", _stable(line)) for line in lines if line[:2] not in "- "
            ]
            yield hook
            yield from (f"{hook}: {key}" for key in _keys(said) or plain)


def _stable(message: str) -> str:
    return " ".join(_POSITION.sub("", message).split())
