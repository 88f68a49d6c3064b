"""Markdown that other people wrote, as safe HTML that loads nothing from elsewhere."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from urllib.parse import unquote

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markdown_it.utils import EnvType

# Past this, rendering would hold up the page, so the text is shown as it is.
MAX_LENGTH = 300_000
SPARE_STEPS = 1000  # in parsing, beyond one for each character
# No id of the panel's own starts so, and so a heading cannot take the place of one.
ID_PREFIX = "h-"
ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")

# From a relative link's path, decoded and without its fragment, to an address in the panel.
Resolver = Callable[[str], str | None]

_MARKED = {"a", "span", "div", "details", "summary", "li", "th", "td", "img"}


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    id: str


@dataclass(frozen=True)
class Document:
    html: SafeString
    outline: list[Heading] = field(default_factory=list)


def _image(
    renderer: object, tokens: Sequence[Token], index: int, options: object, env: object
) -> str:
    token = tokens[index]
    source = str(token.attrs["src"])
    if token.meta.get("own"):
        return f'<img src="{escape(source)}" alt="{escape(token.content)}">'
    return f'<a href="{escape(source)}">{escape(token.content or source)}</a>'


class _TooMuch(Exception):
    pass


def _count_step(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Lines are read again for each quote above them, and a table fills in its missing cells."""
    state.env["steps"] = state.env.get("steps", 0) + 1
    if max(state.env["steps"], len(state.tokens) // 3) > len(state.src) + SPARE_STEPS:
        raise _TooMuch
    return False


def _weigh_addresses(state: StateCore) -> None:
    """One definition may be referred to any number of times."""
    tokens = (child for token in state.tokens for child in token.children or ())
    size = sum(len(str(value)) for token in tokens for value in token.attrs.values())
    if size > 10 * len(state.src) + MAX_LENGTH:
        raise _TooMuch


class _Parser(MarkdownIt):
    """A short text may take minutes or make gigabytes. Such a one is read as a block of code."""

    def parse(self, src: str, env: EnvType | None = None) -> list[Token]:
        try:
            return super().parse(src, env)
        except _TooMuch:
            return [Token("code_block", "code", 0, content=src, block=True)]


def new_parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
    everywhere = ["paragraph", "reference", "blockquote", "list"]
    parser.block.ruler.before("table", "count_step", _count_step, {"alt": everywhere})
    parser.core.ruler.after("inline", "weigh_addresses", _weigh_addresses)
    parser.add_render_rule("image", _image)
    return parser


_parser = new_parser()


def as_it_is(text: str) -> SafeString:
    return cleaned(f"<pre>{escape(text)}</pre>")


def render_markdown(text: str) -> SafeString:
    return cleaned(_parser.render(text)) if len(text) <= MAX_LENGTH else as_it_is(text)


def render_inline(line: str) -> SafeString:
    return cleaned(_parser.renderInline(line))


def words_of(tokens: Iterable[Token] | None) -> str:
    return "".join(" " if one.type.endswith("break") else one.content for one in tokens or ())


def _slug(heading: str) -> str:
    """As code hosts make it, since that is what links in such files were written for."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def _next_slug(heading: str, seen: Counter[str]) -> str:
    slug = base = _slug(heading)
    while seen[slug]:
        slug = f"{base}-{seen[base]}"
        seen[base] += bool(seen[slug])
    seen[slug] += 1
    return slug


def slugs_of(headings: Iterable[str]) -> list[str]:
    """What `render_document` calls a text's headings, given in order and as they are written."""
    seen = Counter[str]()
    read = (words_of(_parser.parseInline(one)[0].children) for one in headings)
    return [_next_slug(heading, seen) for heading in read]


def _anchored(tokens: list[Token], earlier: Iterable[str]) -> list[Heading]:
    outline, seen = [], Counter(slugs_of(earlier))
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            text = words_of(tokens[at + 1].children)
            slug = _next_slug(text, seen)
            token.attrs["id"] = ID_PREFIX + slug
            outline.append(Heading(int(token.tag[1]), text, ID_PREFIX + slug))
    return outline


def _resolved(written: str, resolver: Resolver | None) -> str | None:
    path, _hash, fragment = written.partition("#")
    to = ""
    if path:
        to = (resolver and resolver(unquote(path.partition("?")[0]))) or ""
        if not to:
            return None
    return to + (f"#{ID_PREFIX}{_slug(unquote(fragment))}" if fragment else "") or None


def render_document(
    text: str, link: Resolver, image: Resolver | None = None, earlier: Iterable[str] = ()
) -> Document:
    """With anchors on its headings, and relative links that lead where `link` says.

    An image is shown if `image` gives it an address, and is a link otherwise.
    `earlier` are the headings before it, if it is a later part of a long text.
    """
    if len(text) > MAX_LENGTH:
        return Document(as_it_is(text))
    tokens, own = _parser.parse(text), set()
    outline = _anchored(tokens, earlier)
    for token in (child for block in tokens for child in block.children or ()):
        name = {"link_open": "href", "image": "src"}.get(token.type)
        if name is None or ABSOLUTE.match(written := str(token.attrs[name])):
            continue
        to = _resolved(written, image) if name == "src" else None
        token.meta["own"] = bool(to)
        if to := to or _resolved(written, link):
            token.attrs[name] = to
            own.add(to)
    return Document(cleaned(_parser.renderer.render(tokens, _parser.options, {}), own), outline)


def cleaned(html: str, own: Collection[str] | None = None) -> SafeString:
    """`own` are the addresses in the panel that the caller put there. No other may remain.

    With them, the caller's ids and classes stay too: a text's author has no way to write one.
    """
    attributes = dict(nh3.ALLOWED_ATTRIBUTES)
    if own is not None:
        for tag in (*_MARKED, "p", "h1", "h2", "h3", "h4", "h5", "h6"):
            attributes[tag] = attributes.get(tag, set()) | {"id", "class", "title"}
        attributes["details"] |= {"open"}
        attributes["span"] |= {"role", "aria-label"}
        attributes["div"] |= {"tabindex"}

    def kept(tag: str, name: str, value: str) -> str | None:
        if name == "id" and not value.startswith(ID_PREFIX):
            return None
        return None if name == "src" and value not in (own or ()) else value

    return mark_safe(
        nh3.clean(
            html,
            tags=nh3.ALLOWED_TAGS - (set() if own else {"img"}),
            attributes=attributes,
            attribute_filter=kept if own is not None else None,
            url_schemes={"http", "https", "mailto"},
            url_relative=lambda url: url if url in (own or ()) else None,
            link_rel="noopener noreferrer nofollow",
            set_tag_attribute_values={"pre": {"tabindex": "0"}, "img": {"loading": "lazy"}},
        )
    )
