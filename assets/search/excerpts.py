"""What to show of a passage that matched."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hub.db.prepared import fetch
from hub.text.sections import split_sections
from hub.text.terms import terms

_PASSAGES = """
    SELECT id, context, text, position, section, anchor FROM assets_passage
    WHERE id = ANY(%(ids)s::bigint[])
"""
_OPENINGS = """
    SELECT p.id, first.* FROM assets_passage p, LATERAL (
        SELECT text, position, section, anchor FROM assets_passage
        WHERE revision_id = p.revision_id AND anchor = p.anchor ORDER BY position LIMIT 1
    ) first
    WHERE p.id = ANY(%(ids)s::bigint[])
"""
# Code is kept, and so is what only looks like a tag, such as `List<Task>`.
_UNREAD = re.compile(
    r"(?P<code>(`++).*?(?:\2|$))|<!--.*?(?:-->|$)|%%.*?%%"
    r"|</?(?:a|b|br|center|code|details|div|em|font|hr|i|img|kbd|li|mark|[ou]l|p|span|strong"
    r"|su[bp]|summary|table|tbody|t[dhr]|thead|u)(?:\s[^<>]*+|/)?>",
    re.DOTALL,
)
LEAST_WORDS = 0.5  # of a passage's characters; with less, it is mostly markup


def readable(markdown: str) -> str:
    """On one line, without comments and HTML."""
    return " ".join(_UNREAD.sub(lambda found: found["code"] or " ", markdown).split())


class Excerpt(NamedTuple):
    text: str
    position: int = 0
    # Of a wiki page. Both are empty before its first heading.
    section: str = ""
    anchor: str = ""


def _narrowed(found: Excerpt, asked: set[str]) -> Excerpt:
    """Of several short sections in one passage, the one with most of the query's words."""
    if "\n" not in found.anchor:
        return found
    sections, anchors = found.section.split("\n"), found.anchor.split("\n")
    texts = [section.text.strip() for section in split_sections(found.text)]
    shared = [len(asked.intersection(terms(text))) for text in texts]
    if len(texts) != len(anchors) or shared.count(max(shared)) > 1:
        return found._replace(section=sections[0], anchor=anchors[0])  # where the text starts
    best = shared.index(max(shared))
    return Excerpt(texts[best], found.position, sections[best], anchors[best])


def _owes_all_to(context: str, text: str, asked: set[str]) -> bool:
    """Whether a page's passage matched by the title and headings above it, and not by itself."""
    if not (rest := asked.difference(terms(context))):
        return bool(asked)
    return len(readable(text)) < LEAST_WORDS * len(text) and rest.isdisjoint(terms(text))


def load_excerpts(passage_ids: Iterable[int], query: str) -> dict[int, Excerpt]:
    """For ids that a restricted query has just given. One that was purged since is missing."""
    rows = fetch(_PASSAGES, {"ids": ids}) if (ids := list(passage_ids)) else []
    found = {pk: Excerpt(*row) for pk, _context, *row in rows}
    pages = {pk: context for pk, context, *_row in rows if context or found[pk].anchor}
    asked = set(terms(query[:2000])) if pages else set()
    later = [
        pk
        for pk, context in pages.items()
        if found[pk].position and _owes_all_to(context, found[pk].text, asked)
    ]
    if later:  # the start of its section says more
        found |= {pk: Excerpt(*row) for pk, *row in fetch(_OPENINGS, {"ids": later})}
    return {pk: _narrowed(excerpt, asked) for pk, excerpt in found.items()}
