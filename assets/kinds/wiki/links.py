"""Read a page's links, embeds, aliases, tags and sections, in time linear in its length."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from assets.kinds.wiki.headings import fold
from assets.kinds.wiki.properties import listed, split_front
from hub.text.blocks import read_blocks
from hub.text.cleaning import clean
from hub.text.sections import Section, split_sections

# Of one page. What is past these stays in its text, and is found by search.
MAX_LINKS, MAX_NAMES = 20_000, 200
MAX_NAME = 200  # characters of an alias or a tag

_HIDING = re.compile(r"\\[\\`<%\[#!]|`++|<!--|%%|<(code|pre|script|style)\b")
WIKI_LINK = re.compile(r"(?P<embed>!?)\[\[(?P<inner>(?>(?:[^\[\]\n]|\[[^\[\]\n]*+\]){1,1000}))\]\]")
TAG = re.compile(
    r"(?:(?<!\S)|(?<=[a-z\"']>))#(?P<tag>[^\s!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f"
    r"\u3000-\u303f\uff00-\uff0f\uff1a-\uff20\ufffc]++)"
)
_DESTINATION = r"<[^<>\n]{1,1000}+>|(?>(?:[^\s()<]|\([^\s()]{0,200}+\)){1,1000})"
_TITLE = r"""(?:\s++(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+'))?"""
_MARK = re.compile(
    rf"{WIKI_LINK.pattern}"
    # Only the bracket is taken, since a label may hold an image.
    r"|(?P<image>!?)\[(?=(?P<label>(?>(?:[^\[\]]|\[[^\[\]]{0,500}+\]){0,500}))\]"
    rf"\( *+(?P<href>{_DESTINATION}){_TITLE} *+(?P<close>\)))"
    rf"|^ {{0,3}}\[(?!\^)[^\[\]\n]{{1,200}}+\]: *+"
    rf"(?P<defined>(?=\S*[./])(?:{_DESTINATION})){_TITLE}$"
    rf"|{TAG.pattern}"
    r"|<[a-z]++\s[^<>]*+>",  # a colour in an attribute is no tag
    re.MULTILINE,
)
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//|www\.", re.IGNORECASE)


class Link(NamedTuple):
    target: str  # a name or a path; "" for the page that holds the link
    fragment: str = ""  # `Heading`, `Upper#Lower` or `^block`
    label: str = ""
    embed: bool = False


@dataclass(frozen=True)
class Parsed:
    links: list[Link]
    aliases: list[str]
    tags: list[str]  # folded, without the #
    sections: list[Section]  # of what follows the front matter


def wiki_link(inner: str, embed: bool = False) -> Link | None:
    """From what stands between [[ and ]]."""
    address, _pipe, label = inner.replace("\\|", "|").partition("|")
    target, _hash, fragment = address.partition("#")
    link = Link(target.strip(), fragment.strip(), label.strip(), embed)
    return link if link.target or link.fragment else None


def markdown_link(href: str, label: str = "", embed: bool = False) -> Link | None:
    """None for an address outside the wiki."""
    href = re.sub(r"\\([^\w\s])", r"\1", href.removeprefix("<").removesuffix(">").strip())
    if _ELSEWHERE.match(href):
        return None
    address, _hash, fragment = href.partition("#")
    target, fragment = (clean(unquote(one)).strip() for one in (address.split("?")[0], fragment))
    return Link(target, fragment, label.strip(), embed) if target or fragment else None


def tag_name(tag: str) -> str:
    return fold(tag.strip().lstrip("#").strip("/"))


def is_tag(written: str) -> bool:
    """Of what `TAG` found. `#12` is an issue's number."""
    return 0 < len(tag_name(written)) <= MAX_NAME and not written.strip("/-").isdecimal()


def with_parents(tag: str) -> list[str]:
    """`a/b` is also under `a`."""
    parts = tag.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]


def _hidden(text: str) -> Iterator[tuple[int, int]]:
    """Where a paragraph has code, comments and escaped marks."""
    runs: dict[int, deque[int]] = defaultdict(deque)
    for run in re.finditer("`+", text):
        runs[len(run[0])].append(run.end())
    unclosed: set[str] = set()
    at = 0
    while mark := _HIDING.search(text, at):
        at = mark.end()
        if mark[0][0] == "`":
            ends = runs[len(mark[0])]
            while ends and ends[0] <= at:
                ends.popleft()
            if not ends:
                continue
            at = ends[0]
        elif mark[0][0] != "\\":
            closer = f"</{mark[1]}>" if mark[1] else "%%" if mark[0] == "%%" else "-->"
            if closer in unclosed or (end := text.find(closer, at)) < 0:
                unclosed.add(closer)
                continue
            at = end + len(closer)
        yield mark.start(), at


def _replaced(text: str, by: Callable[[str], str]) -> str:
    pieces, at = [], 0
    for start, end in _hidden(text):
        pieces += [text[at:start], by(text[start:end])]
        at = end
    return "".join(pieces) + text[at:]


def _visible(text: str) -> str:
    """With what is hidden covered, so that all else keeps its place."""
    return _replaced(text, lambda hidden: "\ufffc" * len(hidden))


def without_comments(text: str) -> str:
    return _replaced(text, lambda hidden: "" if hidden.startswith(("%%", "<!--")) else hidden)


def marks_in(text: str) -> Iterator[tuple[Link | str | None, int, int]]:
    """A paragraph's links and tags, each with its start and end. A link may have code within it."""
    for mark in _MARK.finditer(_visible(text)):
        found = {k: text[slice(*mark.span(k))] for k, v in mark.groupdict().items() if v}
        span = mark.start(), max(mark.end(), mark.end("close"))
        if "inner" in found:
            yield wiki_link(found["inner"], "embed" in found), *span
        elif href := found.get("href") or found.get("defined"):
            yield markdown_link(href, found.get("label", ""), "image" in found), *span
        elif is_tag(found.get("tag", "")):
            yield found["tag"], *span


def _names(names: Iterable[str]) -> list[str]:
    distinct: dict[str, str] = {}
    for name in names:
        if 0 < len(name) <= MAX_NAME:
            distinct.setdefault(fold(name), unicodedata.normalize("NFC", name))
    return list(distinct.values())[:MAX_NAMES]


def is_plain(path: str) -> bool:
    """Whether the page is not Markdown, and so has no headings, links or tags."""
    return path.lower().endswith(".txt")


def parse_page(text: str, path: str = "") -> Parsed:
    if is_plain(path):
        return Parsed([], [], [], [Section((), 0, text)])
    front, body = split_front(text)
    blocks = read_blocks(body)
    marks: list[Link | str | None] = [
        wiki_link(found["inner"]) for found in WIKI_LINK.finditer(front)
    ]
    for block in blocks:
        if "[" in (prose := block.text) or "#" in prose:
            marks += (mark for mark, _start, _end in marks_in(prose))
    tags = [tag for one in listed(front, "tags", "tag") for tag in one.replace(",", " ").split()]
    tags += [mark for mark in marks if isinstance(mark, str)]
    return Parsed(
        [mark for mark in marks if isinstance(mark, Link)][:MAX_LINKS],
        _names(listed(front, "aliases", "alias")),
        _names(map(tag_name, tags)),
        split_sections(body, blocks),
    )
