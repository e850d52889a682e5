"""Makes a plan's verify command tell the truth by its exit code, in the folder that it is run in."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from seawall.plans.paths import relocate
from seawall.plans.script import MARK, Chain, Command, Outline, Unreadable

_VIEWERS = ("tail", "head", "tee", "cat")
_COUNTERS = ("wc", "sort", "uniq", "cut", "tr")
_NEVER_FAIL = ("echo", "printf", "true", ":", "sleep", "pwd", "cd", "set", "export")
_FAILURE = re.compile(r"(?i:\b(?:fail|error|missing|broken|wrong|violation|not ok))|NOT FOUND|\bBAD\b|[✗✘❌]")
_SUCCESS = re.compile(r"(?i)\b(?:pass|ok\b|good|clean|expected|success|correct|skip|no \w|0 |red\b)|[✓✔✅]")
_FAILURE_FIRST = re.compile(r"\W*(?:FAIL|ERROR|MISSING|NOT OK|[✗✘❌])")

# 141 is a command that `head` cut off. It gets 50 MB in which to finish and give its own code.
_ALL_PASSED = '_passed() { for _code; do case $_code in 0|141) ;; *) return "$_code";; esac; done; }\n'
_DRAIN = "; head -c 50000000 >/dev/null; }"


@dataclass(frozen=True)
class Prepared:
    script: str  # for `bash -c`
    proves: bool  # False if it always exits 0, which makes its output evidence and nothing more


def prepare(command: str, roots: Iterable[str], folder: Path) -> Prepared:
    text = relocate(command.replace(MARK, "").strip(), [*roots, str(folder)], MARK)
    try:
        outline = Outline(text)
    except Unreadable:
        strict = "set -e\n" if "\n" in text else ""
        return Prepared(strict + text.replace(MARK, shlex.quote(str(folder))), True)
    editor = _Editor(text)
    proves = editor.script(outline.chains, shlex.quote(str(folder)))
    places = {
        index: _quote(str(folder), place, text[index - 3 : index]) for index, place in outline.marks.items()
    }
    pieces = [editor.added.get(index, "") + places.get(index, char) for index, char in enumerate(text)]
    script = "".join(pieces).replace(MARK, ".") + editor.added.get(len(text), "")
    return Prepared(_ALL_PASSED * editor.uses_passed + script, proves)


def _quote(folder: str, place: str, before: str) -> str:
    if place == "" or before == "cd ":  # in quotes, `cd ` means that another shell will read it
        folder = shlex.quote(folder)
    if place == '"':
        return re.sub(r'["$`\\]', r"\\\g<0>", folder)
    return folder.replace("'", "'\\''") if place == "'" else folder


class _Editor:
    """Collects text to insert. Each method also answers whether its part can now fail."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.added: dict[int, str] = {}
        self.uses_passed = False
        self.exits = False

    def wrap(self, start: int, before: str, end: int, after: str) -> None:
        """Inner parts are wrapped first."""
        self.added[start] = before + self.added.get(start, "")
        self.added[end] = self.added.get(end, "") + after

    def script(self, chains: list[Chain], folder: str) -> bool:
        """Every line must pass, unless the author looks at its exit code."""
        can_fail = False
        lenient, moved = "set +e" in self.text, False
        for chain, following in zip(chains, [*chains[1:], None], strict=False):
            fails = self.chain(chain, alone=False)
            first = chain.pipelines[0][0]
            # Lines that each begin `cd web && ...` were written to be run one by one.
            if first.name == "cd" and len(chain.pipelines) > 1 and chain.ending != ";":
                if moved and not first.words[-1].startswith(("..", "-")):
                    self.wrap(chain.start, f"cd {folder} && ", chain.end, "")
                moved = True
            if following is None:
                return can_fail or fails or self.exits
            looked_at = re.search(r"\$\?|PIPESTATUS", self.text[following.start : following.end])
            tidying = len(chain.pipelines) == 1 and first.name in ("", "kill", "wait", "rm")
            if chain.ending == "\n" and not (lenient or looked_at or tidying):
                self.wrap(chain.start, "", chain.end, " || exit")
                can_fail |= fails
        return False

    def chain(self, chain: Chain, alone: bool) -> bool:
        can_fail = praised = False
        pipelines = chain.pipelines
        for index, pipeline in enumerate(pipelines):
            first = pipeline[0]
            fails = self.pipeline(pipeline, conditional=bool(first.after))
            said = _said(pipeline)
            conditional = bool(first.after) or (alone and len(pipelines) == 1)
            leaves = index + 1 < len(pipelines) and pipelines[index + 1][0].name in ("exit", "false")
            if said is not None and conditional and not leaves and _is_failure(said, praised, first.after):
                self.wrap(first.start, "{ ", first.end, "; exit 1; }")
                self.exits = True
                if first.after == "&&":
                    self._inverted(chain, index)
            praised = said is not None and first.after == "&&" and _SUCCESS.search(said) is not None
            can_fail = can_fail and fails if first.after == "||" else can_fail or fails
        return can_fail

    def _inverted(self, chain: Chain, index: int) -> None:
        """In `build && grep bad && echo FAIL || echo PASS` only the grep is meant to fail."""
        rest = chain.pipelines[index + 1 :]
        probe = chain.pipelines[index - 1][0]
        if not rest:
            self.wrap(probe.start, "{ ", chain.end, " || true; }")
        elif rest[0][0].after == "||" and (len(rest) > 1 or not rest[0][0].body) and len(rest[0]) == 1:
            self.wrap(probe.start, "{ ", rest[0][0].end, "; }")

    def pipeline(self, commands: list[Command], conditional: bool) -> bool:
        stages = [self.command(command, conditional and len(commands) == 1) for command in commands]
        count = len(commands)
        while count > 1 and commands[count - 1].name in _VIEWERS:
            count -= 1
        if commands[0].negated and count == len(commands):
            return True
        if count > 1 and commands[count - 1].name in _COUNTERS:
            return False
        if count == len(commands):
            return stages[-1]
        for command in commands[count:]:
            if command.name == "head":
                self.wrap(command.start, "{ ", command.end, _DRAIN)
        judged = [index for index in range(count) if not (index and _seeks_trouble(commands[index]))]
        codes = " ".join(f'"${{PIPESTATUS[{index}]}}"' for index in judged)
        self.wrap(
            commands[0].start, "{ ", commands[-1].end, f"; {'! ' * commands[0].negated}_passed {codes}; }}"
        )
        self.uses_passed = True
        return commands[0].negated or any(stages[index] for index in judged)

    def command(self, command: Command, conditional: bool) -> bool:
        if not command.body:
            if command.name == "exit":
                self.exits |= command.words[1:] != ["0"]
                return False
            self.exits |= command.name == "set" and re.search(r"-\w*e", " ".join(command.words)) is not None
            return command.name not in _NEVER_FAIL
        last = {chain.branch: chain for chain in command.body}
        can_fail = False
        for chain in command.body:
            ends = last[chain.branch] is chain
            fails = self.chain(chain, alone=ends and (conditional or chain.branch in ("then", "else")))
            can_fail |= fails and ends and (chain.branch != "" or command.name in ("(", "{"))
        return can_fail


def _said(pipeline: list[Command]) -> str | None:
    command = pipeline[0]
    return " ".join(command.words[1:]) if len(pipeline) == 1 and command.name in ("echo", "printf") else None


def _is_failure(said: str, praised: bool, after: str) -> bool:
    if _FAILURE_FIRST.match(said) and "expected)" not in said and "as expected" not in said:
        return True
    if after == "&&":  # `test && echo "error handling found"` is good news
        return False
    if praised and after == "||":
        return not re.search(r"(?i)skip|expected|\bpass|\bok\b", said)
    return bool(_FAILURE.search(said)) and not _SUCCESS.search(said)


def _seeks_trouble(command: Command) -> bool:
    """A filter like `grep -i error`, which finds nothing when all is well."""
    words = " ".join(command.words[1:])
    troubled = re.search(r"(?i)err|fail|warn|(?:^| )-\w?v", words)
    return command.name in ("grep", "egrep", "rg") and troubled is not None
