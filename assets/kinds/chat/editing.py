"""Read back the Markdown that a person saved as a document's wording."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.utils.translation import gettext as _

from assets.kinds.chat.documents import Composed, Reading, live_atoms
from assets.kinds.chat.wording import CITATION, Line, Wording, stamp_of
from assets.models import Asset, Entry, Revision
from hub.errors import Invalid

MAX_LINES, MAX_LINE, MAX_TITLE = 1000, 2000, 200


@dataclass(frozen=True)
class Named:
    """What a text cites in its own asset."""

    atoms: dict[str, Revision]  # those that are live
    former: list[Revision]  # what these said before they were corrected
    scenarios: set[str]


def named_in(text: str, asset: Asset, reading: Reading) -> Named:
    """An atom as the editor read it, if it was there by then."""
    ids = set(CITATION.findall(text))
    if len(ids) > MAX_LINES:
        raise Invalid(_("A document cites at most 1,000 memories."), "text")
    kinds = dict(asset.entries.filter(pk__in=ids).values_list("pk", "kind"))
    atoms = live_atoms(list(kinds)) | live_atoms(list(kinds), reading)
    former = asset.revisions.filter(entry__in=atoms, removed_in__gt=asset.shared_from)
    scenarios = {pk for pk, kind in kinds.items() if kind == Entry.Kind.SCENARIO}
    return Named(atoms, list(former), scenarios)


def _refusal(number: int, cause: str) -> Invalid:
    message = _("Line %(number)s: %(cause)s") % {"number": number, "cause": cause}
    return Invalid(message, "text")


def _bare(text: str) -> str:
    return " ".join(CITATION.sub("", text).split())


class _Reader:
    def __init__(self, opened: Composed, named: Named):
        self.atoms, self.scenarios = {**opened.atoms, **named.atoms}, named.scenarios
        self.own = {(r.text, frozenset(r.cites)): r.line for r in opened.rows if r.line.text}
        self.saying: dict[str, list[str]] = defaultdict(list)
        for atom in (*self.atoms.values(), *named.former):
            self.saying[_bare(atom.text)].append(atom.entry_id)

    def repeated(self, text: str, ids: list[str]) -> Revision | None:
        """Even without its citation, or as it once read: a copy would outlive the atom."""
        found = (one for one in self.saying[_bare(Line(text).claim)] if one in ids or not ids)
        return next((self.atoms[one] for one in found if one in self.atoms), None)

    def lines(self, number: int, typed: str) -> list[Line]:
        named = list(dict.fromkeys(CITATION.findall(typed)))
        ids = [one for one in named if one not in self.scenarios]
        text = CITATION.sub("", typed).rstrip()
        if text and (atom := self.repeated(text, ids)):
            return [Line(stamps={atom.entry_id: stamp_of(atom)})]
        # Left as it was, a line keeps what it was written from: nobody has vouched for it anew.
        if unchanged := self.own.get((text, frozenset(ids))):
            return [unchanged]
        if unknown := [one for one in ids if one not in self.atoms]:
            cause = _("%(id)s is not a live memory of this asset.") % {"id": unknown[0]}
            raise _refusal(number, cause)
        if named and not ids:
            raise _refusal(number, _("Cite the memories that it rests on, beside their scenario."))
        if len(text) > MAX_LINE:
            raise _refusal(number, _("It is longer than 2,000 characters."))
        stamps = {one: stamp_of(self.atoms[one]) for one in ids}
        if stamps and not Line(f"{text} ", stamps).claim:
            return [Line(stamps={one: stamp}) for one, stamp in stamps.items()]
        return [Line(text, stamps)]


def read_edit(
    text: str, opened: Composed, seen: Collection[str], named: Named
) -> tuple[str, Wording]:
    """The title and the wording. `seen` are the atoms that were on show."""
    typed = [line.rstrip() for line in text.rstrip().splitlines()]
    if len(typed) > MAX_LINES:
        raise Invalid(_("A document has at most 1,000 lines."), "text")
    reader, title = _Reader(opened, named), ""
    lines: list[Line] = []
    kept: set[str] = set()
    withheld = [row.line for row in opened.rows if row.withheld]
    for number, line in enumerate(typed, 1):
        if not (title or lines) and line.startswith("# "):
            title = line[2:].strip()
            if len(title) > MAX_TITLE:
                raise _refusal(number, _("A title has at most 200 characters."))
        elif line or (lines and lines[-1] != Line()):
            read = reader.lines(number, line)
            lines += read
            if read[0] not in withheld:
                kept.update(CITATION.findall(line), *(one.stamps for one in read))
    dropped = {*seen, *opened.wording.dropped} - kept
    settled = dropped.union(kept & reader.atoms.keys(), *(line.stamps for line in lines))
    # What a wiki link in an atom's text names is no part of the document.
    settled &= {*seen, *dropped}.union(*(line.stamps for line in lines))
    return title, Wording(lines, sorted(settled), sorted(dropped))
