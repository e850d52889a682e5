"""Tells the commands of a `<verify>` block from its prose. In doubt it is prose, which code never runs."""

import re
import textwrap
from collections.abc import Iterator

from seawall.plans.model import Verify
from seawall.plans.script import Chain, Command, Outline, Unreadable
from seawall.plans.tags import TAG, decode

MAX_COMMAND = 100_000  # the system refuses a longer argument

_PROGRAMS = frozenset(
    """[ [[ ansible-lint awk bash bats bazel biome black bun bundle bunx cargo cat cd cmake cmp composer ctest
    curl dart deno diff docker docker-compose dotnet echo egrep env eslint exit export false file find flake8
    flutter gcc gh git go gofmt golangci-lint gradle grep hatch head helm java javac jest jq just kubectl ls
    make mix mkdir mkdocs mvn mypy node nox npm npx pdm perl php phpunit pip pipenv playwright pnpm poetry
    pre-commit prettier printf psql pyright pytest python rails rake rg rspec rubocop ruby ruff rustc sed set
    sh shellcheck sleep source sqlite3 stat swift tail terraform test timeout tox true tsc tsx turbo uv uvx
    vitest wc which xcodebuild yamllint yarn yq zig zsh""".split()  # noqa: SIM905
)
_ENGLISH = frozenset(
    """should must shall passes succeeds compiles returns shows exits prints outputs contains exists runs
    works fails builds completes produces reports displays finds matches confirms lists includes has is are
    the that with without and or to still successfully sure cleanly manually no — – → ->""".split()  # noqa: SIM905, RUF001
)
_PLACEHOLDER = re.compile(
    r"(?i:missing|manual(?:ly)?|n/a|none|todo|tbd|skip(?:ped)?|human|see|visual)(?![\w=./])"
)
_EXPECTATION = re.compile(r"^[ \t]*+(?:Expect(?:ed|s)?\b|Should |Must |→|=> ).*", re.M)
_EXPECTS_NOTHING = re.compile(
    r"(?i)\b(?:no|not|zero|empty|none|nothing|fails?|failing|absent|gone|removed|without|red)\b"
    r"|(?<!exit )(?<!exits )(?<!code )(?<![\w.-])0(?![\w.]| (?:error|warning|fail))(?<!failed: 0)"
)
_NEVER_ENDS = re.compile(r"\b(?:npm|pnpm|yarn|bun) (?:run )?(?:dev|start|serve)(?![\w:-])|--watch(?![\w=])")
_FENCED = re.compile(r"```(?:bash|sh|shell|zsh|console)?[ \t]*+\n((?:(?!```).)*+)```", re.S)
_TICKED = re.compile(r"(?:[-*] |\d+\. )?`([^`]+)`")


def read_verify(text: str) -> Verify:
    commands, prose = [], []
    tagged = False
    for opener, part in _parts(text):
        tagged |= bool(opener)
        if "exact" in opener:
            commands.append(decode(part))
        elif opener:
            found, rest = _automated(_unindented(part))
            commands += found
            prose.append(rest)
        else:
            prose.append(
                decode(TAG.sub(lambda tag: "" if tag["name"] in ("manual", "human-check") else tag[0], part))
            )
    if not tagged and "<manual" not in text and "<human-check" not in text:
        scripts = _unwrapped(_unindented(text))
        if all(_is_command(script, labelled=False) for script in scripts):
            return Verify(tuple(scripts))
    return Verify(tuple(commands), "\n".join(filter(None, prose)))


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """Each `<automated>` tag with its content, and ("", text) for what lies between them."""
    opener, start = "", 0
    for tag in TAG.finditer(text):
        mentioned = not tag["closing"] and text[tag.start() - 1 : tag.start()] == "`"
        if tag["name"] == "automated" and not mentioned:
            yield opener, text[start : tag.start()]
            opener, start = "" if tag["closing"] else tag[0], tag.end()
    yield opener, text[start:]


def _unindented(text: str) -> str:
    """The tag's own indentation would break a heredoc or a Python one-liner."""
    # A no-break space outside quotes was pasted from a page, and the shell would take it for a letter.
    text = re.sub(r"(\"[^\"\n]*+\"|'[^'\n]*+')|\xa0", lambda found: found[1] or " ", text)
    first, _, rest = text.partition("\n")
    return decode(f"{first.strip()}\n{textwrap.dedent(rest)}")


def _unwrapped(text: str) -> list[str]:
    """The scripts in a text that holds only code blocks, or only backticked lines; else the text."""
    if text.startswith("```") and not _FENCED.sub("", text).strip():
        return [re.sub(r"(?m)^\$ ", "", textwrap.dedent(block).strip()) for block in _FENCED.findall(text)]
    lines = [_TICKED.fullmatch(line.strip()) for line in text.split("\n") if line.strip()]
    return [line[1].strip() for line in lines if line] if all(lines) else [text]


def _automated(text: str) -> tuple[list[str], str]:
    expectations = [line.strip() for line in _EXPECTATION.findall(text)]
    if any(map(_EXPECTS_NOTHING.search, expectations)) and re.search(r"\b(?:grep|rg|ls)\b", text):
        return [], text  # a search that should find nothing exits 1 when all is well
    scripts = _unwrapped(_EXPECTATION.sub("", text).strip())
    if all(_is_command(script, labelled=True) for script in scripts):
        return scripts, "\n".join(expectations)
    return [], text


def _is_command(text: str, labelled: bool) -> bool:
    """`labelled` text is inside `<automated>`, so it may call any program."""
    if len(text) > MAX_COMMAND or _PLACEHOLDER.match(text) or text.startswith(("`", "<", "- ")):
        return False
    try:
        outline = Outline(text)
    except Unreadable:
        return labelled and _is_tangled_command(text)
    if not labelled and (_NEVER_ENDS.search(text) or any(map(_EXPECTS_NOTHING.search, outline.comments))):
        return False
    commands = list(_simple_commands(outline.chains))
    if not commands or any(_is_sentence(command, labelled) for command in commands):
        return False
    return labelled or all(_is_program(chain.pipelines[0][0]) for chain in outline.chains)


def _is_tangled_command(text: str) -> bool:
    """Shell that the outline does not cover. A broken command runs too, so that its fault is seen."""
    words = re.split(r"[\"'\n]", text, maxsplit=1)[0].split()
    remark = re.search(r"\s\([a-zA-Z][^()]*+\)\.?$", text)
    return bool(re.match(r"[a-z\[(!./]|\w+=", text)) and _ENGLISH.isdisjoint(words) and not remark


def _simple_commands(chains: list[Chain]) -> Iterator[Command]:
    for command in (command for chain in chains for pipeline in chain.pipelines for command in pipeline):
        if command.body:
            yield from _simple_commands(command.body[command.name == "for" :])
        else:
            yield command


def _is_program(command: Command) -> bool:
    name = command.name
    if command.body or not name or name in _PROGRAMS:
        return True
    return bool(re.fullmatch(r"python[\d.]+|\./[\w./-]+|[\w./-]*bin/[\w.-]+|[\w./-]+\.sh", name))


def _is_sentence(command: Command, labelled: bool) -> bool:
    name, words = command.name, command.words
    if name in ("echo", "printf", "", "[", "[["):
        return False
    if re.fullmatch(r"[A-Z][a-z]*[:,]?|\d+[.)]|[^\x00-\x7f].*", name) and name != "Rscript":
        return True
    english = _ENGLISH.intersection(words[1:])
    if labelled:
        # One such word may be an argument, as in `grep -q should file`; a known program gets the benefit.
        ends_so = words[-1] in ("passes", "succeeds", "compiles") and name not in ("grep", "rg")
        return len(english) > _is_program(command) or ends_so or "—" in english
    if name in ("test", "find", "file", "set", "source", "export", "head", "tail", "which", "diff"):
        plain = len(words) > 2 and all(word.isalpha() for word in words)
        english |= {name} if plain else set()
    return bool(english) or bool(re.search(r"[a-z][.:,]$", words[-1])) or "`" in words[-1][:1]
