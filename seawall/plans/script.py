"""The outline of a shell script: enough to see what decides its exit code, and to edit it in place."""

import re
from dataclasses import dataclass, field

MARK = "\0"  # stands for a folder that will be filled in, quoted as its place demands
MAX_NESTING = 30

_GAP = re.compile(r"(?:[ \t]|\\\n)*+(#[^\n]*)?")
_OPERATOR = re.compile(r"&&|\|\||\|&?|;;?|&(?!>)|\n|\((?!\()|\)")
_PLAIN = re.compile(r"(?:[<>]&|&>|>\||[^\s\"'`\\$()|&;<>\0])++")
_HEREDOC = re.compile(r"<<(?!<)-?[ \t]*+\\?(['\"]?)(\w+)\1")
_CLOSERS = {"(": ")", "{": "}", "if": "fi", "for": "done", "while": "done", "until": "done"}
_BRANCHES = ("then", "elif", "else", "do")


class Unreadable(Exception):
    """The text is not shell, or uses a form that the outline does not cover."""


@dataclass
class Command:
    start: int
    end: int
    words: list[str] = field(default_factory=list)  # as typed; of a compound command, its first word
    body: list["Chain"] = field(default_factory=list)
    after: str = ""  # the operator before it in its chain: "", "|", "&&" or "||"
    negated: bool = False

    @property
    def name(self) -> str:
        return next((word for word in self.words if not re.match(r"\w+=", word)), "")


@dataclass
class Chain:
    """Pipelines joined by `&&` and `||`."""

    pipelines: list[list[Command]]
    branch: str  # the keyword that it comes under, such as "else"
    ending: str  # a newline, ";", "&", or "" at the end

    @property
    def start(self) -> int:
        return self.pipelines[0][0].start

    @property
    def end(self) -> int:
        return self.pipelines[-1][-1].end


class Outline:
    def __init__(self, text: str) -> None:
        self.text, self.index = text, 0
        self.marks: dict[int, str] = {}  # each MARK's place: '"', "'", "<<", or "" outside quotes
        self.comments: list[str] = []
        self._heredocs: list[str] = []
        self._advance(0)
        self.chains = self._list("", 0)

    def _advance(self, depth: int) -> None:
        """Moves on to the next token, which is "" at the end."""
        gap = _GAP.match(self.text, self.index)
        assert gap
        self.comments += [gap[1]] if gap[1] else []
        start = self.index = gap.end()
        if operator := _OPERATOR.match(self.text, start):
            self.index = operator.end()
        else:
            self._word(depth)
        self.token, self.start, self.end = self.text[start : self.index], start, self.index
        self.is_word = bool(self.token) and not operator
        if self.token == "\n":
            self._skip_heredocs()

    def _word(self, depth: int) -> None:
        text, start = self.text, self.index
        while self.index < len(text):
            here = text[self.index]
            if found := _PLAIN.match(text, self.index):
                self.index = found.end()
            elif found := _HEREDOC.match(text, self.index):
                self._heredocs.append(found[2])
                self.index = found.end()
            elif here in " \t\n|&;)":
                return
            elif here == "(" and self.index > start and text[self.index - 1] not in "$<>=":
                raise Unreadable
            else:
                self.index += 2 * text.startswith("<<<", self.index)
                self._step("", depth)

    def _step(self, inside: str, depth: int) -> None:
        """Passes one character, or all of the quotation or substitution that it opens."""
        here = self.text[self.index]
        self.index += 1
        if here == MARK:
            self.marks[self.index - 1] = inside if inside in ("'", '"') else ""
        elif inside == "'":
            return
        elif here == "\\":
            self.index += 1
        elif here == "$" and self.text.startswith("(", self.index):
            self.index += 1
            self._until(")", depth + 1)
        elif here == "`" or (inside != '"' and here in "\"'("):
            self._until(")" if here == "(" else here, depth + 1)

    def _until(self, closer: str, depth: int) -> None:
        while not self.text.startswith(closer, self.index):
            if self.index >= len(self.text) or depth > MAX_NESTING:
                raise Unreadable
            self._step(closer, depth)
        self.index += 1

    def _skip_heredocs(self) -> None:
        for word in self._heredocs:
            last = re.compile(rf"^[ \t]*+{word}$", re.M).search(self.text, self.index)
            if not last:
                raise Unreadable
            marks = re.compile(MARK).finditer(self.text, self.index, last.end())
            self.marks |= {mark.start(): "<<" for mark in marks}
            self.index = last.end()
        self._heredocs = []

    def _list(self, closer: str, depth: int) -> list[Chain]:
        chains, branch = [], ""
        while self.token != closer:
            if self.token in _BRANCHES and closer:
                branch = self.token
            elif self.token != "\n":
                pipelines = self._pipelines(depth)
                chains.append(Chain(pipelines, branch, self.token if self.token in "\n;&" else ""))
                if not chains[-1].ending:
                    continue
            self._advance(depth)
        return chains

    def _pipelines(self, depth: int) -> list[list[Command]]:
        pipelines = [[self._command("", depth)]]
        while (operator := self.token.replace("|&", "|")) in ("|", "&&", "||"):
            self._advance(depth)
            while self.token == "\n":
                self._advance(depth)
            if operator != "|":
                pipelines.append([])
            pipelines[-1].append(self._command(operator, depth))
        return pipelines

    def _command(self, after: str, depth: int) -> Command:
        command = Command(self.start, self.end, after=after, negated=self.token == "!")
        if command.negated:
            self._advance(depth)
        if depth > MAX_NESTING or self.token in ("case", "function", "fi", "done", "}", *_BRANCHES):
            raise Unreadable
        if closer := _CLOSERS.get(self.token):
            command.words.append(self.token)
            self._advance(depth)
            command.body = self._list(closer, depth + 1)
        elif not self.is_word:
            raise Unreadable
        testing = self.token == "[["
        while True:
            command.words.append(self.token)
            command.end, testing = self.end, testing and self.token != "]]"
            self._advance(depth)
            if self.token == "(" and not testing:
                raise Unreadable
            if not (self.is_word or (testing and self.token)):
                return command
