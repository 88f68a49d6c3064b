"""Compare two versions of an asset."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from django.db.models import BooleanField, Exists, F, Func, OuterRef, Prefetch, Q, QuerySet

from assets.actions.versions import check_version
from assets.differences import Difference
from assets.drafts import Draft
from assets.models import Asset, Revision
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.errors import Invalid

_COMPARED = ("digest", "text", "type", "valid_from", "valid_to", "confidence")


def _same(name: str) -> Func:
    return Func(
        F(name),
        OuterRef(name),
        template="(%(expressions)s)",
        arg_joiner=" IS NOT DISTINCT FROM ",
        output_field=BooleanField(),
    )


def _only_in(number: int, other: int) -> Q:
    """A purged revision is in no version, so it never matches."""
    if number < other:
        return Q(added_in__lte=number, removed_in__gt=number, removed_in__lte=other)
    still_there = Q(removed_in=None) | Q(removed_in__gt=number)
    return Q(added_in__gt=other, added_in__lte=number) & still_there


@dataclass(frozen=True)
class Comparison:
    start: int
    end: int
    # One revision for each entry that differs, under "changed", "added" and "removed".
    groups: Mapping[str, QuerySet[Revision]]

    def with_both_sides(self, rows: QuerySet[Revision]) -> QuerySet[Revision]:
        """Ready for `difference_of`, in a fixed number of queries."""
        sides = {"before": _only_in(self.start, self.end), "after": _only_in(self.end, self.start)}
        revisions = Revision.objects.prefetch_related("evidence")
        both = [
            Prefetch("entry__revisions", revisions.filter(condition), to_attr=name)
            for name, condition in sides.items()
        ]
        return rows.only("entry").prefetch_related(*both).order_by("pk")


def difference_of(row: Revision) -> Difference:
    sides = (getattr(row.entry, name) for name in ("before", "after"))
    before, after = (Draft.of(side[0]) if side else None for side in sides)
    return Difference(row.entry_id, before, after, row.entry.withdrawn_at is not None)


def compare(actor: Actor, asset: Asset, start: int | None, end: int | None) -> Comparison:
    """Of an asset that the actor may read. By default, what its newest version changed."""
    end = asset.version if end is None else end
    start = max(end - 1, asset.first_version_for(actor)) if start is None else start
    for field, number in (("to", end), ("from", start)):
        try:
            check_version(actor, asset, number)
        except Invalid as error:
            raise Invalid(error.message, field) from None
    # Not `restrict`, which joins every row to its entry: the versions were checked above.
    revisions = Revision.objects.filter(asset=asset)
    old, new = revisions.filter(_only_in(start, end)), revisions.filter(_only_in(end, start))
    was_there, is_there = (side.filter(entry=OuterRef("entry")) for side in (old, new))
    # A rollback stores the same content again, which is no difference.
    names = [*_COMPARED, *(field.name for field in fields(Scope))]
    groups = {
        "changed": new.filter(Exists(was_there.exclude(Q(*map(_same, names))))),
        "added": new.filter(~Exists(was_there)),
        "removed": old.filter(~Exists(is_there)),
    }
    if not actor.in_person:
        groups = {name: rows.filter(entry__withdrawn_at=None) for name, rows in groups.items()}
    return Comparison(start, end, groups)
