"""What a session is told of its repo at the start, when there is no prompt to match."""

from django.db.models import Case, When

from assets.models import Entry, Revision
from assets.search.pools import servable, visible_assets
from assets.search.queries import load_revisions
from hub.recall.assembly import Assembly
from hub.recall.items import Item
from hub.recall.links import follow_links, labelled, unlinked_rivals
from hub.recall.sifting import without_repeats, without_superseded

MAX_ITEMS, CONSIDERED = 10, 30
# Rules first. A diagnosis or an event is of use only to a prompt about it.
_TYPES = ("constraint", "preference", "decision", "rejected_approach", "fact")


def _of_the_repo(assembly: Assembly) -> list[Item]:
    query = assembly.query
    atoms = Revision.objects.filter(
        servable(query.scope, query.as_of, query.pins),
        asset__in=visible_assets(assembly.actor, query),
        entry__kind=Entry.Kind.ATOM,
        type__in=_TYPES,
        repo=query.scope.repo,
    )
    # What is limited to a part of the work waits for a request about that part.
    for name in ("path", "release", "issue"):
        atoms = atoms if getattr(query.scope, name) else atoms.filter(**{name: ""})
    rank = Case(*(When(type=name, then=place) for place, name in enumerate(_TYPES)))
    hints_last = Case(When(entry__tier=Entry.Tier.STRONG, then=0), default=1)
    ids = list(atoms.order_by(hints_last, rank, "-pk").values_list("pk", flat=True)[:CONSIDERED])
    revisions = load_revisions(ids)
    return [Item.of(revisions[one], query.pins, "Limited to this repo") for one in ids]


def opening_items(assembly: Assembly, given: list[Item], room: int) -> list[Item]:
    """`given` is what the pack has so far, and what bindings gave earlier."""
    if not (assembly.request.start and assembly.query.scope.repo):
        return []
    had = {item.id for item in given}.union(*(item.repeated for item in given))
    items = [item for item in _of_the_repo(assembly) if item.id not in had]
    items = without_superseded(assembly, follow_links(assembly, items), given)
    items = without_repeats(assembly, items, given)[:MAX_ITEMS]
    rivals = unlinked_rivals(assembly, items, given)
    # Only half of the room, as nobody has asked for these.
    return assembly.fitting((labelled(item, rivals) for item in items), room // 2)
