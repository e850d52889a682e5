"""The known tags of a plan's body. Bodies are not XML, and a parser for it would drop `&&` and `<`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_NAMES = (
    "objective|execution_context|context|tasks|task|feature|verification|success_criteria|output"
    "|name|title|files|file|read_first|action|behavior|implementation|verify|automated|manual|human-check"
    "|acceptance_criteria|done|precondition|what-built|how-to-verify|resume-signal|instructions"
    "|decision|options|option|pros|cons"
)
_ATTRIBUTE = r"""([\w-]{1,40}) ?= ?(?:"([^"\n]{0,300})"|'([^'\n]{0,300})'|([^\s<>"']{1,300}+))"""
_ATTRIBUTES = rf"(?:\s{{1,40}}+(?:{_ATTRIBUTE}|[\w-]{{1,40}}+)){{0,12}}+\s{{0,40}}+"
_GARBLED = r"(?<=<task) [^<>\n]{1,300}+"  # a stray comma or quote must not cost the plan a task
TAG = re.compile(rf"<(?P<closing>/?)(?P<name>{_NAMES})(?P<attributes>{_ATTRIBUTES}|{_GARBLED})>")
_FENCE = re.compile(r"^[ \t]*+```++(.*)", re.M)
_MENTION = re.compile(r"(?<=[\s(])`</?[a-z][^`\n]{0,200}+`|<!--\s{0,40}+<task\b(?:[^-]|-(?!->)){0,20000}+")
_MARKDOWN_LEAD = re.compile(r"\n[ \t]*+(?:#{1,6} |[-*] |\d{1,3}\. )?(?:\*\*)?\Z")
_FIRST_FIELD = re.compile(r"\s{0,80}+<(?:name|title|files|action)>")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'", "#39": "'", "#x27": "'", "#34": '"'}
ENTITY = re.compile(f"&({'|'.join(_ENTITIES)});")
_ESCAPED_SHELL = re.compile(r"&amp;(?:&amp;|[12])|2&gt;|\w &[lg]t; [\w/\"$]")


@dataclass(frozen=True)
class Element:
    name: str
    attributes: dict[str, str]
    start: int
    end: int
    inner: str
    shape: str  # `inner`, with its example tags blanked out

    def children(self) -> list["Element"]:
        return elements(self.inner, self.shape, anywhere=True)


def decode(text: str) -> str:
    """Expands entities, unless a bare `&` or `<` shows that the author means them as they stand."""
    text = text.strip()
    if text.startswith("<![CDATA[") and text.endswith("]]>"):
        return text[9:-3].strip()
    if "&" not in text or (re.search("[&<]", ENTITY.sub("", text)) and not _ESCAPED_SHELL.search(text)):
        return text
    return ENTITY.sub(lambda found: _ENTITIES[found[1]], text)


def readable(text: str) -> str:
    """The text with its tags, and with the entities between them expanded."""
    if not ENTITY.search(text):
        return text.strip()
    edges = [0, *(edge for tag in TAG.finditer(text) for edge in tag.span()), len(text)]
    parts = (text[start:end] for start, end in pairwise(edges))
    return "".join(part.replace(part.strip(), decode(part), 1) for part in parts).strip()


def blank(text: str, spans: list[tuple[int, int]]) -> str:
    """The same text at the same offsets, with no tag left inside the spans."""
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], text[start:end].replace("<", "_")]
        done = end
    return "".join([*parts, text[done:]])


def shape_of(text: str) -> str:
    """Blanks the tags that are only examples: in backticks, in a code block or commented out."""
    fences = list(_FENCE.finditer(text))
    blocks = []
    for opener, closer in pairwise(fences):
        # Only a fence that names a language surely opens a block.
        if opener[1].strip()[:1].isalpha() and _closes_only_its_own(text[opener.end() : closer.start()]):
            blocks.append((opener.end(), closer.start()))
    shape = _without_mentions(blank(text, blocks))
    # Some plans keep their real tasks in code blocks.
    return shape if re.search(r"<task[\s>]", shape) else _without_mentions(text)


def _without_mentions(text: str) -> str:
    mentions = (found for found in _MENTION.finditer(text) if found[0][1] != "<" or _opens(found[0]))
    return blank(text, [found.span() for found in mentions])


def _closes_only_its_own(block: str) -> bool:
    """A block that closes a tag from outside it has lost its closing fence, and runs over real tags."""
    opened = set()
    for tag in TAG.finditer(block):
        if tag["closing"] and tag["name"] not in opened:
            return False
        opened.add(tag["name"])
    return True


def _opens(mention: str) -> bool:
    return not mention.startswith("`</") or TAG.fullmatch(mention[1:-1]) is not None


def _stands_alone(shape: str, tag: re.Match[str]) -> bool:
    """A tag starts a line or follows another tag. In the middle of a sentence it is a mention."""
    before = shape[max(0, tag.start() - 200) : tag.start()]
    if tag["name"] == "task":
        listed = tag["attributes"].strip() and _MARKDOWN_LEAD.search(before)
        if listed or _FIRST_FIELD.match(shape, tag.end()):
            return True
    return before.rstrip(" \t\xa0")[-1:] in ("", "\n", ">")


def _element(text: str, shape: str, tag: re.Match[str], inner_end: int, end: int) -> Element:
    pairs = re.findall(_ATTRIBUTE, tag["attributes"])
    attributes = {name.lower(): decode("".join(values)) for name, *values in pairs}
    inside = slice(tag.end(), inner_end)
    return Element(tag["name"], attributes, tag.start(), end, text[inside], shape[inside])


def elements(text: str, shape: str, anywhere: bool = False) -> list[Element]:
    """The outermost elements. One that is never closed ends where the next begins."""
    tags = [tag for tag in TAG.finditer(shape) if anywhere or tag["closing"] or _stands_alone(shape, tag)]
    closers: dict[str, list[re.Match[str]]] = {}
    for tag in reversed(tags):
        if tag["closing"]:
            closers.setdefault(tag["name"], []).append(tag)
    found: list[Element] = []
    for index, tag in enumerate(tags):
        if tag["closing"] or (found and tag.start() < found[-1].end):
            continue
        later = closers.get(tag["name"], [])
        while later and later[-1].start() < tag.end():
            later.pop()
        if later:
            found.append(_element(text, shape, tag, *later[-1].span()))
        else:
            end = tags[index + 1].start() if index + 1 < len(tags) else len(text)
            found.append(_element(text, shape, tag, end, end))
    return found


def task_elements(text: str, shape: str) -> list[Element]:
    """The real tasks. One inside another is an example, unless the outer one was never closed."""
    pairs = list(_task_pairs(shape))
    ends = {opener.start(): closer for opener, closer in pairs}
    real: list[re.Match[str]] = []
    examples: list[tuple[int, int]] = []
    inside_until = 0
    for opener in sorted((opener for opener, _ in pairs), key=lambda tag: tag.start()):
        closer = ends[opener.start()]
        if opener.start() >= inside_until and _stands_alone(shape, opener):
            real.append(opener)
            inside_until = closer.end() if closer else 0
        elif closer and (not examples or opener.start() >= examples[-1][1]):
            examples.append((opener.start(), closer.end()))
    shape = blank(shape, examples)
    found = []
    for opener, limit in zip(real, [*(tag.start() for tag in real[1:]), len(text)], strict=False):
        end = shape.rfind("</task>", opener.end(), limit)
        if end >= 0:
            found.append(_element(text, shape, opener, end, end + len("</task>")))
        else:
            stop = re.compile(r"</tasks>|^<(?:verification|success_criteria|output)>", re.M)
            end = after.start() if (after := stop.search(shape, opener.end(), limit)) else limit
            found.append(_element(text, shape, opener, end, end))
    return found


def _task_pairs(shape: str) -> Iterator[tuple[re.Match[str], re.Match[str] | None]]:
    opened: list[re.Match[str]] = []
    for tag in TAG.finditer(shape):
        if tag["name"] != "task":
            continue
        if tag["closing"]:
            if opened:
                yield opened.pop(), tag
            continue
        rest = shape[tag.end() : tag.end() + 500].partition("\n")[0].strip()
        starts_a_sentence = opened and rest[:1].isalpha()
        if "</task>" in rest or (_stands_alone(shape, tag) and not starts_a_sentence):
            opened.append(tag)
    yield from ((opener, None) for opener in opened)
