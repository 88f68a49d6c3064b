"""What Obsidian adds to Markdown, as tokens. Where they lead is for `rendering` to say."""

import re
from html import escape, unescape

from django.utils.translation import gettext as _
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from assets.kinds.wiki.links import TAG, WIKI_LINK, is_tag, wiki_link
from hub.web.markdown import ID_PREFIX, new_parser

_HIGHLIGHT = re.compile(r"==(?=[^\s=])((?>(?:[^=]|=(?!=)){1,1000}))(?<!\s)==")
_ADDRESS = re.compile(r"://(?>(?:[^\s<>\[\]()`|\u3000-\u303f\uff00-\uff20]|\(\w*+\)){1,2000})")
_SCHEME = re.compile(r"(?<![A-Za-z])https?\Z")
_FOOTNOTE = re.compile(r"\[\^([\w-]{1,40})\](:?)")
_BLOCK_ID = re.compile(r"(?<!\S)\^([A-Za-z0-9-]{1,60})$", re.MULTILINE)
# Tags that only arrange text. They lose their attributes; any other tag shows as it was typed.
_HARMLESS = re.compile(
    r"<(/?(?:br|b|i|u|s|em|strong|mark|kbd|code|tt|ins|del|small|su[bp]|span|font|center|div|p|details"
    r"|hr|summary|[ou]l|li|table|thead|tbody|t[rhd]))(?:\s[^<>]{0,500}+|/)?>",
    re.IGNORECASE,
)
_IMAGE = re.compile(r"<img\s[^<>]{1,1000}+>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s(src|alt|width)=(?:"([^"]*+)"|'([^']*+)')""")
_COMMENTS = {"%%": "%%", "<!--": "-->"}
_CALLOUT = re.compile(r"\[!([\w-]{1,40})(?:\|[^\]\n]*)?\]([+-]?)[ \t]*(.*)\n?")
_TASK = re.compile(r"\[([^\[\]\n])\](?: +|$)")
_WRAPPED = range(50, 125)  # characters of a line
_TONES = {
    "good": "tip hint important success check done",
    "warn": "warning caution attention question help faq",
    "bad": "failure fail missing danger error bug",
    "quiet": "quote cite example",
}


def _comment_end(state: StateInline | StateBlock, at: int) -> int:
    """0 if no comment starts here, or it is never closed."""
    for opener, closer in _COMMENTS.items():
        if state.src.startswith(opener, at):
            last, key = state.env.setdefault("closers", {}), (state.src, closer)
            if key not in last:  # or each of many openers would search to the end
                last[key] = state.src.rfind(closer)
            if last[key] >= at + len(opener):
                return state.src.index(closer, at + len(opener)) + len(closer)
    return 0


def _html(html: str) -> Token:
    return Token("html_inline", "", 0, content=html)


def _put(state: StateInline, kind: str, content: str, **meta: object) -> None:
    token = state.push(kind, "", 0)
    token.content, token.meta = content, meta


def _footnote(found: re.Match[str], opens_line: bool) -> str:
    name, to = found[1], f"{ID_PREFIX}note:{found[1]}"
    if found[2] and opens_line:
        return f'{"<br>" if found.start() else ""}<span id="{to}"><sup>{name}</sup></span>'
    return f'<sup><a href="#{to}">{name}</a></sup>{found[2]}'


def _mark(state: StateInline, silent: bool) -> bool:
    text, at, end = state.src, state.pos, state.posMax
    before = text[at - 1] if at else "\n"
    if 0 < (stop := _comment_end(state, at)) <= end:
        state.pos = stop
        return True
    put: tuple[str, str, dict[str, object]]
    if (found := WIKI_LINK.match(text, at, end)) and (link := wiki_link(found[2], bool(found[1]))):
        put = "wiki_link", "", {"link": link}
    elif found := _HARMLESS.match(text, at, end):
        put = "html_inline", f"<{found[1]}>", {}
    elif found := _FOOTNOTE.match(text, at, end):
        put = (
            "html_inline",
            _footnote(found, before == "\n"),
            {"own": f"#{ID_PREFIX}note:{found[1]}"},
        )
    elif found := _BLOCK_ID.match(text, at, end):
        put = "html_inline", f'<span id="{ID_PREFIX}block:{found[1]}"></span>', {}
    elif found := TAG.match(text, at, end):
        if state.linkLevel or not is_tag(found[1]):
            return False
        put = "tag", found[1], {}
    else:
        return False
    if not silent:
        _put(state, put[0], put[1], **put[2])
    state.pos = found.end()
    return True


def _html_image(state: StateInline, silent: bool) -> bool:
    """Read as the Markdown for it would be."""
    if not (found := _IMAGE.match(state.src, state.pos, state.posMax)):
        return False
    given = {name: unescape(one or other) for name, one, other in _ATTRIBUTE.findall(found[0])}
    if not given.get("src"):
        return False
    if not silent:
        token, width = state.push("image", "img", 0), given.get("width", "")
        token.attrs = {"src": given["src"]}
        token.content = given.get("alt", "") + (f"|{width}" if width.isdecimal() else "")
    state.pos = found.end()
    return True


def _highlight(state: StateInline, silent: bool) -> bool:
    end = state.posMax
    if silent or not (found := _HIGHLIGHT.match(state.src, state.pos, end)):
        return False
    state.push("mark_open", "mark", 1)
    state.pos, state.posMax = found.span(1)
    state.md.inline.tokenize(state)
    state.push("mark_close", "mark", -1)
    state.pos, state.posMax = found.end(), end
    return True


def _bare_address(state: StateInline, silent: bool) -> bool:
    found = (
        None if silent or state.linkLevel else _ADDRESS.match(state.src, state.pos, state.posMax)
    )
    if not found or not (scheme := _SCHEME.search(state.pending[-6:])):
        return False
    rest = found[0].rstrip(".,;:!?*_~='\"")
    state.pending = state.pending[: -len(scheme[0])]
    address = escape(scheme[0] + rest)
    _put(state, "html_inline", f'<a href="{address}">{address}</a>')
    state.pos += len(rest)
    return True


def _long_comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """One that opens a line may run over blank lines. What follows it on its last is kept."""
    stop = _comment_end(state, state.bMarks[start] + state.tShift[start])
    if state.is_code_block(start) or stop <= state.eMarks[start] or stop > state.eMarks[end - 1]:
        return False
    if not silent:
        last = next(line for line in range(start, end) if state.eMarks[line] >= stop)
        state.line = last + 1
        if rest := state.src[stop : state.eMarks[last]].strip():
            state.tokens += _paragraph(rest)
    return True


def _footnote_text(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """It would otherwise be taken for a link's definition, and vanish."""
    opening = state.bMarks[start] + state.tShift[start]
    return state.src.startswith("[^", opening) and paragraph(state, start, end, silent)


def _inline(content: str) -> Token:
    return Token("inline", "", 0, content=content, children=[])


def _paragraph(content: str) -> list[Token]:
    return [Token("paragraph_open", "p", 1), _inline(content), Token("paragraph_close", "p", -1)]


def _callout(quote: Token, found: re.Match[str]) -> list[Token]:
    """Turns the quote into one, and gives its title."""
    kind, folds = found[1].lower(), found[2]
    tone = next((tone for tone, kinds in _TONES.items() if kind in kinds.split()), "")
    quote.tag, title = ("details", "summary") if folds else ("div", "p")
    quote.attrs = {"class": f"callout {tone}".strip()}
    if folds == "+":
        quote.attrs["open"] = ""
    words = _inline(found[3].strip() or kind.capitalize())
    return [_html(f'<{title} class="title">'), words, _html(f"</{title}>")]


def _checkbox(mark: str) -> Token:
    style, name = ("", _("To do")) if mark == " " else (" ticked", _("Done"))
    if mark not in " xX":
        style, name = "", mark
    shown = "✓" if style else mark.strip()
    return _html(
        f'<span class="box{style}" role="img" aria-label="{escape(name)}">{escape(shown)}</span>'
    )


def _blocks(state: StateCore) -> None:
    """Callouts and tasks, which are quotes and list items that open with a mark."""
    tokens: list[Token] = []
    quotes: list[Token] = []
    for token in state.tokens:
        if token.type == "blockquote_open":
            quotes.append(token)
        elif token.type == "blockquote_close":
            token.tag = quotes.pop().tag
        elif token.type == "inline" and len(tokens) > 1 and tokens[-1].type == "paragraph_open":
            holder = tokens[-2]
            if holder.type == "blockquote_open" and (found := _CALLOUT.match(token.content)):
                tokens[-1:-1] = _callout(holder, found)
                token.content = token.content[found.end() :]
            elif holder.type == "list_item_open" and (found := _TASK.match(token.content)):
                holder.attrs["class"] = "task"
                tokens.insert(-1, _checkbox(found[1]))
                token.content = token.content[found.end() :]
        tokens.append(token)
    state.tokens = tokens


def _line_breaks(state: StateCore) -> None:
    """Obsidian keeps them. Text that was wrapped at a margin reads better without."""
    for token in state.tokens:
        if not all(len(line) in _WRAPPED for line in token.content.split("\n")[:-1]):
            for child in token.children or ():
                if child.type == "softbreak":
                    child.type = "hardbreak"


parser = new_parser()
parser.core.ruler.after("inline", "line_breaks", _line_breaks)
parser.inline.ruler.before("link", "mark", _mark)
parser.inline.ruler.before("link", "html_image", _html_image)
parser.inline.ruler.before("link", "highlight", _highlight)
parser.inline.ruler.before("link", "bare_address", _bare_address)
parser.block.ruler.before("table", "long_comment", _long_comment, {"alt": ["paragraph"]})
parser.block.ruler.before("reference", "footnote_text", _footnote_text)
parser.core.ruler.after("block", "blocks", _blocks)


def _said(token: Token) -> str:
    if link := token.meta.get("link"):
        return str(link.label or link.target or link.fragment)
    if token.type == "html_inline":
        return unescape(re.sub(r"<[^<>]*>", " ", token.content))
    return "#" * (token.type == "tag") + (" " if token.type.endswith("break") else token.content)


def running_text(markdown: str) -> str:
    """As it reads, on one line and without its headings."""
    tokens = parser.parse(markdown)
    blocks = [
        _said(token) if token.children is None else "".join(map(_said, token.children))
        for at, token in enumerate(tokens)
        if tokens[at - 1].type != "heading_open"
    ]
    return " ".join(" ".join(blocks).split())
