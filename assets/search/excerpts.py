"""What to show of a passage that matched."""

from collections.abc import Iterable
from typing import NamedTuple

from hub.db.prepared import fetch
from hub.text.sections import split_sections
from hub.text.terms import terms

_PASSAGES = """
    SELECT id, text, position, section, anchor FROM assets_passage
    WHERE id = ANY(%(ids)s::bigint[])
"""


class Excerpt(NamedTuple):
    text: str
    position: int = 0
    # Of a wiki page. Both are empty before its first heading.
    section: str = ""
    anchor: str = ""


def _narrowed(found: Excerpt, query: str) -> Excerpt:
    """Of several short sections in one passage, the one with most of the query's words."""
    if "\n" not in found.anchor:
        return found
    sections, anchors = found.section.split("\n"), found.anchor.split("\n")
    texts = [section.text.strip() for section in split_sections(found.text)]
    asked = set(terms(query[:2000]))
    shared = [len(asked.intersection(terms(text))) for text in texts]
    if len(texts) != len(anchors) or shared.count(max(shared)) > 1:
        return found._replace(section=sections[0], anchor=anchors[0])  # where the text starts
    best = shared.index(max(shared))
    return Excerpt(texts[best], found.position, sections[best], anchors[best])


def load_excerpts(passage_ids: Iterable[int], query: str) -> dict[int, Excerpt]:
    """For ids that a restricted query has just given. One that was purged since is missing."""
    rows = fetch(_PASSAGES, {"ids": ids}) if (ids := list(passage_ids)) else []
    return {pk: _narrowed(Excerpt(*row), query) for pk, *row in rows}
