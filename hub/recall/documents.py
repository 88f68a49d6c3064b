"""Scenarios and personas in a pack: the lines that may be served, and never a claim twice."""

from collections.abc import Sequence
from dataclasses import replace

from assets.kinds.chat.documents import Composed, Reading, compose_all
from assets.kinds.chat.layout import Row
from assets.models import Entry, Passage, Revision
from assets.search.pools import servable
from assets.search.scoring import Match
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.links import contested
from hub.recall.models import PackItem, Reason
from hub.text.terms import words

MAX_LINES = 3  # that a query brings of one document
FEW_WORDS = 2  # a line that has no more than these beyond its atoms' says nothing new


def _compose(assembly: Assembly, revisions: Sequence[Revision]) -> list[tuple[Composed, list[Row]]]:
    """A line cannot say that its atom is in conflict, so that is left to the atom."""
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
    return {
        (asset := one.revision.asset_id): with_rows(
            Item.of(one.revision, query.pins, whys[asset]), rows
        )
        for one, rows in (_compose(assembly, revisions) if revisions else [])
        if rows
    }


def _adds_to(row: Row, atoms: set[str]) -> bool:
    if atoms.isdisjoint(row.cites):
        return True
    said = {word for atom in row.atoms for word in words(atom.text)}
    return not row.line.by_model and len(set(words(row.claim)) - said) > FEW_WORDS


def with_matching_lines(
    assembly: Assembly, items: list[Item], matches: list[Match], given: list[Item]
) -> list[Item]:
    """Gives each document its lines. An atom goes before a line that only rewords it."""
    revisions = [item.revision for item in items if item.revision and item.is_document]
    if not revisions:
        return items
    passages = Passage.objects.filter(pk__in=[match.passage_id for match in matches])
    best = dict(passages.values_list("revision", "position"))
    claims = {one.revision.pk: rows for one, rows in _compose(assembly, revisions)}
    asked = set(words(assembly.query.text))
    atoms = {item.id for item in [*items, *given]}
    atoms.update(one for item in given for row in item.rows for one in row.cites)
    said = {row.claim for item in given for row in item.rows}
    kept = []
    for item in items:
        if not (item.revision and item.is_document):
            kept.append(item)
            continue
        own = [row for row in claims[item.revision.pk] if row.line.text]
        rows = [row for row in own if row.position == best.get(item.revision.pk)]
        rows += [
            row
            for row in own
            if row not in rows and 2 * len(asked.intersection(words(row.claim))) > len(asked)
        ]
        new = [row for row in rows if row.claim not in said and _adds_to(row, atoms)][:MAX_LINES]
        if new:
            kept.append(with_rows(replace(item, form=PackItem.Form.CUT), new))
            atoms.update(one for row in new for one in row.cites)
            said.update(row.claim for row in new)
        elif rows:
            assembly.leave_out(item, Reason.DUPLICATE)
    return kept
