"""Markdown that other people wrote, as safe HTML that loads nothing."""

from collections.abc import Sequence
from html import escape

import nh3
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

# Past this, rendering would hold up the page, so the text is shown as it is.
MAX_LENGTH = 300_000


def _image_as_link(
    renderer: object, tokens: Sequence[Token], index: int, options: object, env: object
) -> str:
    source = str(tokens[index].attrs["src"])
    return f'<a href="{escape(source)}">{escape(tokens[index].content or source)}</a>'


_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_parser.add_render_rule("image", _image_as_link)


def render_markdown(text: str) -> SafeString:
    html = _parser.render(text) if len(text) <= MAX_LENGTH else f"<pre>{escape(text)}</pre>"
    return _cleaned(html)


def render_inline(line: str) -> SafeString:
    return _cleaned(_parser.renderInline(line))


def _cleaned(html: str) -> SafeString:
    return mark_safe(
        nh3.clean(
            html,
            tags=nh3.ALLOWED_TAGS - {"img"},
            url_schemes={"http", "https", "mailto"},
            url_relative="deny",  # it would point into the panel
            link_rel="noopener noreferrer nofollow",
            set_tag_attribute_values={"pre": {"tabindex": "0"}},
        )
    )
