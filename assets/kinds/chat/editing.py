"""Read back the Markdown that a person saved as a document's wording."""

from collections.abc import Collection, Mapping

from django.utils.translation import gettext as _

from assets.kinds.chat.documents import Composed
from assets.kinds.chat.wording import CITATION, Line, Wording, stamp_of
from assets.models import Revision
from hub.errors import Invalid

MAX_LINES, MAX_LINE, MAX_TITLE = 1000, 2000, 200
_CITATION_LENGTH = len("[[mem_]]") + 16


def _refusal(number: int, cause: str) -> Invalid:
    message = _("Line %(number)s: %(cause)s") % {"number": number, "cause": cause}
    return Invalid(message, "text")


def _without_last_citations(typed: str) -> str:
    """An atom's own text may link to another, which is then no citation."""
    end = len(typed)
    while CITATION.fullmatch(typed, max(end - _CITATION_LENGTH, 0), end):
        end -= _CITATION_LENGTH
        while end and typed[end - 1] == " ":
            end -= 1
    return typed[:end]


class _Reader:
    def __init__(self, opened: Composed, atoms: Mapping[str, Revision], scenarios: Collection[str]):
        self.atoms, self.scenarios = {**opened.atoms, **atoms}, scenarios
        self.own = {(r.text, frozenset(r.cites)): r.line for r in opened.rows if r.line.text}

    def repeated(self, claim: str, ids: list[str]) -> Revision | None:
        """Even without its citation: a copy would outlive the atom."""
        found = (self.atoms[one] for one in ids or self.atoms if one in self.atoms)
        return next((atom for atom in found if atom.text.split() == claim.split()), None)

    def lines(self, number: int, typed: str) -> list[Line]:
        named = list(dict.fromkeys(CITATION.findall(typed)))
        ids = [one for one in named if one not in self.scenarios]
        body = _without_last_citations(typed)
        if atom := body and self.repeated(Line(body).claim, ids):
            return [Line(stamps={atom.entry_id: stamp_of(atom)})]
        text = CITATION.sub("", typed).rstrip()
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
    text: str,
    opened: Composed,
    seen: Collection[str],
    atoms: Mapping[str, Revision],
    scenarios: Collection[str],
) -> tuple[str, Wording]:
    """The title and the wording. `seen` were on show; `atoms` and `scenarios` are those named."""
    typed = [line.rstrip() for line in text.rstrip().splitlines()]
    if len(typed) > MAX_LINES:
        raise Invalid(_("A document has at most 1,000 lines."), "text")
    reader, title = _Reader(opened, atoms, scenarios), ""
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
