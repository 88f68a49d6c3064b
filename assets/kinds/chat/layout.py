"""Lay out a document: its wording where that still holds, and every other atom as it is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from assets.kinds.chat.headings import SECTIONS, language_of, spellings, word_for
from assets.kinds.chat.wording import Line, Wording, stamp_of
from assets.models import Revision
from hub.text.rewording import additions, outline

_HEADINGS = {f"## {word}" for section in SECTIONS for word in spellings(section)}


@dataclass(eq=False)
class Row:
    """A line as it reads now."""

    line: Line
    atoms: list[Revision] = field(default_factory=list)  # those that it cites and that are served
    position: int | None = None  # in the wording
    withheld: bool = False  # an atom that it cites has gone, changed or does not apply
    scenarios: list[str] = field(default_factory=list)  # through which a persona has its atoms

    @property
    def claim(self) -> str:
        if self.line.text or not self.atoms:
            return self.line.claim
        return " ".join(self.atoms[0].text.split())

    @property
    def text(self) -> str:
        return self.line.text or (f"- {self.claim}" if self.atoms else "")

    @property
    def cites(self) -> list[str]:
        return list(self.line.stamps) if self.line.text else [a.entry_id for a in self.atoms]

    @property
    def written_by(self) -> str:
        if self.line.by_agent:
            return "agent"
        return "model" if self.line.by_model else "person" if self.line.claim else "rules"

    @property
    def labels(self) -> list[str]:
        """Where and until when its atoms apply."""
        found = [f"{k} {v}" for atom in self.atoms for k, v in atom.scope.stated().items()]
        found += [f"from {atom.valid_from:%Y-%m-%d}" for atom in self.atoms if atom.valid_from]
        found += [f"until {atom.valid_to:%Y-%m-%d}" for atom in self.atoms if atom.valid_to]
        return list(dict.fromkeys(found))


def same_claim(one: Revision, other: Revision) -> bool:
    rejected = Revision.Type.REJECTED_APPROACH  # the same words, the opposite sense
    if (one.type == rejected) != (other.type == rejected):
        return False
    return _same_words(outline(one.text), outline(other.text))


def _same_words(one: list[str], other: list[str]) -> bool:
    return len(one) == len(other) and additions(one, other) == []


def _worded(wording: Wording, atoms: Mapping[str, Revision], members: Collection[str]) -> list[Row]:
    rows, belonging = [], {*members, *wording.settled}
    for position, line in enumerate(wording.lines):
        found = [atoms[one] for one in line.stamps if one in atoms]
        holds = line.stamps == {atom.entry_id: stamp_of(atom) for atom in found}
        if not belonging.issuperset(line.stamps):  # they have moved to another scenario
            continue
        if line.text:
            if holds or not line.by_model:
                rows.append(Row(line, found, position, withheld=not holds))
        elif not line.stamps or (found and _type_holds(line, found[0])):
            rows.append(Row(line, found, position))
    return rows


def _type_holds(line: Line, atom: Revision) -> bool:
    """What has turned into a rejected approach must not stay among the decisions."""
    return line.stamps[atom.entry_id].startswith(f"{atom.type}:")


def _place_for(rows: list[Row], section: str, language: str) -> int:
    """After its like, wherever a person has put those; else under its heading."""
    alike = [at for at, row in enumerate(rows) if row.atoms and row.atoms[0].type == section]
    headings = {f"## {word}" for word in spellings(section)}
    if found := [at for at, row in enumerate(rows) if row.line.text in headings]:
        ends = (at for at in range(found[0] + 1, len(rows)) if rows[at].line.level)
        end = next(ends, len(rows))
        return max(at for at in range(found[0], end) if rows[at].text) + 1
    if alike:
        return alike[-1] + 1
    if rows and rows[-1].text:
        rows.append(Row(Line()))
    rows.append(Row(Line(f"## {word_for(section, language)}")))
    return len(rows)


def _without_empty_sections(rows: list[Row], keep_own: bool = False) -> list[Row]:
    kept: list[Row] = []
    filled = 0  # headings up to this level have something under them
    for row in reversed(rows):
        if level := row.line.level:
            if level <= filled or (keep_own and row.line.text not in _HEADINGS):
                kept.append(row)
            filled = min(filled, level - 1)
        elif row.text:
            kept.append(row)
            filled = 6
        elif kept and kept[-1].text:
            kept.append(row)
    return kept[::-1][1:] if kept and not kept[-1].text else kept[::-1]


def served(rows: list[Row]) -> list[Row]:
    return _without_empty_sections([row for row in rows if not row.withheld])


def lay_out(wording: Wording, atoms: Mapping[str, Revision], members: Collection[str]) -> list[Row]:
    """`atoms` are those that may be served, by id; `members` belong to the document."""
    rows = _worded(wording, atoms, members)
    shown = {one for row in rows if not row.withheld for one in row.cites}
    wanted = {*members, *wording.settled}.difference(shown, wording.dropped)
    rest = [atoms[one] for one in wanted if one in atoms]
    language = language_of(atom.text for atom in atoms.values())
    plain = [(outline(row.claim), row) for row in rows if row.atoms and not row.line.text]
    for atom in sorted(rest, key=lambda a: (SECTIONS.index(a.type or "fact"), a.occurred_at, a.pk)):
        words = outline(atom.text)
        alike = (row for theirs, row in plain if _same_words(words, theirs))
        if twin := next((row for row in alike if _repeats(atom, row.atoms[0])), None):
            twin.atoms.append(atom)
            continue
        row = Row(Line(stamps={atom.entry_id: stamp_of(atom)}), [atom])
        rows.insert(_place_for(rows, atom.type or "fact", language), row)
        plain.append((words, row))
    return _without_empty_sections(rows, keep_own=True)


def _repeats(one: Revision, other: Revision) -> bool:
    where = [(atom.scope, atom.valid_from, atom.valid_to) for atom in (one, other)]
    return where[0] == where[1] and same_claim(one, other)
