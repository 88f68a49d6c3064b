"""Scenarios and personas in a pack: the lines that may be served, and never a claim twice."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from assets.kinds.chat.documents import Composed, Reading, compose_all
from assets.kinds.chat.layout import Row
from assets.models import Entry, Passage, Revision
from assets.models.entries import DOCUMENTS
from assets.search.pools import servable
from assets.search.queries import load_revisions
from assets.search.scoring import Match
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.links import contested
from hub.recall.models import PackItem, Reason
from hub.recall.rivals import rivals_among
from hub.recall.sifting import about_the_query, is_covered, without_superseded
from hub.text.terms import words

MAX_LINES = 3  # that a query brings of one document
FEW_WORDS = 2  # a line that has no more than these beyond its atoms' says nothing new


def _compose(assembly: Assembly, revisions: Sequence[Revision]) -> list[tuple[Composed, list[Row]]]:
    """A line cannot say that its atom is in conflict or stale, so that is left to the atom."""
    query = assembly.query
    found = compose_all(revisions, Reading(query.scope, query.as_of, query.pins, for_pack=True))
    doubted = contested(assembly, [atom for one in found for atom in one.atoms])
    return [(one, [row for row in one.claims if doubted.isdisjoint(row.cites)]) for one in found]


def _line(row: Row) -> str:
    """Without its heading, a line has to say what it is."""
    types = dict.fromkeys(atom.type.replace("_", " ") for atom in row.atoms)
    unverified = any(atom.entry.tier == Entry.Tier.HINT for atom in row.atoms)
    labels = "; ".join([*types, *row.labels, *["unverified"] * unverified])
    parts = [labels and f"({labels})", row.claim, *(f"[[{one}]]" for one in row.cites)]
    return " ".join(filter(None, parts))


def with_rows(item: Item, rows: Sequence[Row]) -> Item:
    return replace(item, text="\n".join(map(_line, rows)), rows=tuple(rows))


def without_doubted(items: list[Item], doubted: Collection[str]) -> list[Item]:
    """Takes the lines of these atoms out of the documents. One that is left with none goes."""
    kept = []
    for item in items:
        rows = [row for row in item.rows if not any(one in doubted for one in row.cites)]
        if len(rows) == len(item.rows):
            kept.append(item)
        elif rows:
            kept.append(with_rows(item, rows))
    return kept


def fitted_rows(item: Item, limit: int) -> Item | None:
    """Whole lines only: half a rule may say the opposite."""
    if item.tokens <= limit:
        return item
    cut, rows = replace(item, form=PackItem.Form.CUT), list[Row]()
    for row in item.rows:
        if with_rows(cut, [*rows, row]).tokens <= limit:
            rows.append(row)
    return with_rows(cut, rows) if rows else None


def personas(assembly: Assembly, whys: dict[str, str]) -> dict[str, Item]:
    """Of these assets, by id, each with why it is given."""
    if not whys:
        return {}
    query = assembly.query
    found = Revision.objects.for_display().filter(
        servable(query.scope, query.as_of, query.pins),
        entry__document__asset__in=whys,
        entry__kind=Entry.Kind.PERSONA,
    )
    revisions = list(found)
    items = [
        with_rows(Item.of(one.revision, query.pins, whys[one.revision.asset_id]), rows)
        for one, rows in (_compose(assembly, revisions) if revisions else [])
        if rows
    ]
    doubted = rivals_among(atom for item in items for row in item.rows for atom in row.atoms)
    return {item.asset_id: item for item in without_doubted(items, doubted)}


def _matching(
    assembly: Assembly, revisions: list[Revision], matches: list[Match]
) -> dict[int, list[Row]]:
    """By revision, the lines in their own words that match and may be served, the best first."""
    passages = Passage.objects.filter(pk__in=[match.passage_id for match in matches])
    best = dict(passages.values_list("revision", "position"))
    asked, found = set(words(assembly.query.text)), {}
    for document, claims in _compose(assembly, revisions):
        own = [row for row in claims if row.line.text]
        rows = [row for row in own if row.position == best.get(document.revision.pk)]
        found[document.revision.pk] = rows + [
            row
            for row in own
            if row not in rows and 2 * len(asked.intersection(words(row.claim))) > len(asked)
        ]
    return found


def described_by_lines(assembly: Assembly, matches: list[Match]) -> dict[int | None, str]:
    """For a decision service: a title alone says nothing of what matched."""
    own = [match for match in matches if match.kind in DOCUMENTS]
    if not own:
        return {}
    revisions = load_revisions(match.revision_id for match in own)
    return {
        pk: f"{revisions[pk].title}: {' '.join(row.claim for row in rows[:MAX_LINES])}"
        for pk, rows in _matching(assembly, list(revisions.values()), own).items()
    }


def _atoms_of(item: Item, row: Row) -> list[Item]:
    return [replace(item, revision=atom, text=atom.text) for atom in row.atoms]


def _passes(assembly: Assembly, atoms: list[Item], pack: list[Item]) -> bool:
    """A line must not bring in what its atom would be kept out for."""
    return len(without_superseded(assembly, about_the_query(assembly, atoms), pack)) == len(atoms)


def _adds_to_its_atoms(row: Row) -> bool:
    said = {word for atom in row.atoms for word in words(atom.text)}
    return not row.line.by_model and len(set(words(row.claim)) - said) > FEW_WORDS


def with_matching_lines(
    assembly: Assembly, items: list[Item], matches: list[Match], given: list[Item]
) -> list[Item]:
    """Gives each document its lines. An atom goes before a line that only rewords it."""
    revisions = [item.revision for item in items if item.revision and item.is_document]
    if not revisions:
        return items
    matching, pack = _matching(assembly, revisions, matches), [*given, *items]
    atoms = {item.id for item in pack}
    atoms.update(one for item in given for row in item.rows for one in row.cites)
    said = {row.claim for item in given for row in item.rows}

    def is_new(item: Item, row: Row) -> bool:
        if row.claim in said or not _passes(assembly, own := _atoms_of(item, row), pack):
            return False
        repeats = any(one.id in atoms or is_covered(one, pack) for one in own)
        return not repeats or _adds_to_its_atoms(row)

    kept = []
    for item in items:
        if not (item.revision and item.is_document):
            kept.append(item)
            continue
        rows = matching[item.revision.pk]
        if new := [row for row in rows if is_new(item, row)][:MAX_LINES]:
            kept.append(with_rows(replace(item, form=PackItem.Form.CUT), new))
            atoms.update(one for row in new for one in row.cites)
            said.update(row.claim for row in new)
        elif rows:
            assembly.leave_out(item, Reason.DUPLICATE)
    return kept
