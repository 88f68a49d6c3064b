"""A page's text as the reader and the editor's preview show it."""

from dataclasses import dataclass

from django.utils.safestring import SafeString

from assets.kinds.wiki.links import is_plain
from assets.kinds.wiki.pages import CONVERTED
from assets.kinds.wiki.properties import split_front
from hub.web.markdown import Heading
from hub.web.views.wikis.parts import Part, properties, split_parts
from hub.web.views.wikis.rendering import Renderer

MAX_OUTLINE = 300


@dataclass(frozen=True)
class Sheet:
    part: int  # from 1
    parts: int
    text: str = ""  # of a page that is no Markdown
    html: SafeString | None = None
    properties: tuple[tuple[str, list[SafeString]], ...] = ()
    outline: tuple[tuple[int, Heading], ...] = ()  # each with its depth
    title: SafeString | None = None  # the heading that it opens with, if that is its title


def _holding(parts: list[Part], section: str) -> int | None:
    block = "^" + section.removeprefix("block:") if section.startswith("block:") else None
    for number, part in enumerate(parts, 1):
        if section in part.anchors or (block and block in part.text):
            return number
    return None


def make_sheet(
    renderer: Renderer, text: str, title: str, part: int = 1, section: str = ""
) -> Sheet:
    """The part that holds `section`, or else the one with that number."""
    path = renderer.path.lower()
    is_markdown = not is_plain(path)
    front, body = split_front(text) if is_markdown and not path.endswith(CONVERTED) else ("", text)
    parts = split_parts(body, is_markdown)
    number = _holding(parts, section) or min(max(part, 1), len(parts))
    shown = parts[number - 1]
    if not is_markdown:
        return Sheet(number, len(parts), shown.text)
    opening, document = renderer.document(shown.text, title, shown.earlier)
    headings = document.outline[:MAX_OUTLINE]
    levels = sorted({one.level for one in headings})[:3]
    return Sheet(
        number,
        len(parts),
        html=document.html,
        properties=tuple((k, [renderer.line(v) for v in vs]) for k, vs in properties(front) if vs),
        outline=tuple((levels.index(one.level), one) for one in headings if one.level in levels),
        title=opening,
    )
