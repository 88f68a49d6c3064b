"""`[[Wiki links]]` in the text of atoms, and what they name."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from django.db.models import F, Func, Q, TextField, Value
from django.db.models.functions import Lower

from assets.models import Entry, Revision
from hub.accounts.actors import Actor

# A space inside the brackets makes it a shell's test: [[ -f file ]].
_LINK = re.compile(r"\[\[(?!\s)([^\[\]\n]{1,200})(?<!\s)\]\]")
_NAME_END = re.compile(r"[|#]")
# What is left of a page's path without its folders and its ending.
_STEM = Func(
    F("entry__path"),
    Value(r"^.*/|\.[^./]*$"),
    Value(""),
    Value("g"),
    function="regexp_replace",
    output_field=TextField(),
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    name: str  # as written: a memory's id, a wiki page's title or file name, or any other
    label: str

    @property
    def key(self) -> str:
        return self.name.lower()


def mentions(text: str) -> Iterator[Mention]:
    """`[[name]]`, `[[name#section]]` or `[[name|label]]`."""
    for found in _LINK.finditer(text):
        if name := _NAME_END.split(found[1])[0]:
            label = found[1].partition("|")[2] or found[1]
            yield Mention(found.start(), found.end(), name, label)


def mentioning(name: str) -> Q:
    """The condition on revisions."""
    return Q(*[Q(text__icontains=f"[[{name}{end}") for end in ("]]", "|", "#")], _connector=Q.OR)


def named_entries(actor: Actor, keys: Collection[str]) -> dict[str, Revision]:
    """The live atoms and wiki pages that these keys name, of those that the actor may read."""
    if not keys:
        return {}
    live = Revision.objects.restrict(actor).live().select_related("entry").defer("data")
    pages = live.filter(asset__kind="wiki", entry__kind=Entry.Kind.WIKI).defer("text")
    pages = pages.annotate(by_title=Lower("title"), by_file=Lower(_STEM))
    found: dict[str, Revision] = {}
    matches = list(pages.filter(Q(by_title__in=keys) | Q(by_file__in=keys)).order_by("-entry_id"))
    for name in ("by_file", "by_title"):  # a title wins
        found |= {getattr(page, name): page for page in matches}
    found |= {one.entry_id: one for one in live.filter(entry__in=keys, entry__kind=Entry.Kind.ATOM)}
    return {key: revision for key, revision in found.items() if key in keys}
