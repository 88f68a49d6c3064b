"""Compare two versions of an asset."""

from dataclasses import dataclass, fields, replace
from typing import TypeVar

from django.db.models import BooleanField, Count, Exists, F, Func, OuterRef, Prefetch, Q, QuerySet

from assets.actions.versions import check_version
from assets.differences import Difference
from assets.drafts import Draft
from assets.kinds.chat.documents import compose
from assets.models import Asset, Revision
from assets.models.entries import RevisionQuerySet
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.errors import Invalid

T = TypeVar("T")

_COMPARED = ("digest", "text", "type", "valid_from", "valid_to", "confidence")


def _same(name: str) -> Func:
    return Func(
        F(name),
        OuterRef(name),
        template="(%(expressions)s)",
        arg_joiner=" IS NOT DISTINCT FROM ",
        output_field=BooleanField(),
    )


def _has(side: QuerySet[Revision]) -> Q:
    return Q(Exists(side.filter(entry=OuterRef("entry"))))


def _has_different(side: QuerySet[Revision]) -> Q:
    """A rollback stores the same content again, which is no difference."""
    names = [*_COMPARED, *(field.name for field in fields(Scope))]
    return _has(side.exclude(Q(*map(_same, names))))


def _only_in(number: int, other: int) -> Q:
    """A purged revision is in no version, so it never matches."""
    if number < other:
        return Q(added_in__lte=number, removed_in__gt=number, removed_in__lte=other)
    still_there = Q(removed_in=None) | Q(removed_in__gt=number)
    return Q(added_in__gt=other, added_in__lte=number) & still_there


def _for_agents(rows: RevisionQuerySet) -> RevisionQuerySet:
    """An old line of a document may rest on an atom that has gone."""
    return rows.filter(entry__withdrawn_at=None).without_documents()


@dataclass(frozen=True)
class Comparison:
    asset: Asset
    start: int
    end: int
    with_withdrawn: bool

    def _sides(self) -> tuple[QuerySet[Revision], QuerySet[Revision]]:
        """The revisions that only the earlier version has, and those that only the later has."""
        earlier, later = sorted([self.start, self.end])
        # Not `restrict`, which joins every row to its entry: `compare` has checked the versions.
        rows = Revision.objects.filter(asset=self.asset)
        rows = rows if self.with_withdrawn else _for_agents(rows)
        return rows.filter(_only_in(earlier, later)), rows.filter(_only_in(later, earlier))

    def _named(self, changed: T, newer: T, older: T) -> dict[str, T]:
        added, removed = (newer, older) if self.start <= self.end else (older, newer)
        return {"changed": changed, "added": added, "removed": removed}

    def groups(self) -> dict[str, QuerySet[Revision]]:
        """One revision for each entry that differs."""
        old, new = self._sides()
        return self._named(
            old.filter(_has_different(new)), new.filter(~_has(old)), old.filter(~_has(new))
        )

    def counts(self) -> dict[str, int]:
        """Of the groups. Assets mostly grow, so only the earlier side is matched row by row."""
        old, new = self._sides()
        found = old.aggregate(
            old=Count("*"),
            both=Count("pk", filter=_has(new)),
            changed=Count("pk", filter=_has_different(new)),
        )
        both = found["both"]
        return self._named(found["changed"], new.count() - both, found["old"] - both)

    def with_both_sides(self, rows: QuerySet[Revision]) -> QuerySet[Revision]:
        """Ready for `difference_of`, in a fixed number of queries."""
        sides = {"before": _only_in(self.start, self.end), "after": _only_in(self.end, self.start)}
        revisions = Revision.objects.prefetch_related("evidence")
        both = [
            Prefetch("entry__revisions", revisions.filter(condition), to_attr=name)
            for name, condition in sides.items()
        ]
        return rows.only("entry").prefetch_related(*both).order_by("pk")


def _as_read(revision: Revision) -> Draft:
    draft = Draft.of(revision)
    return (
        replace(draft, text=compose(revision).source, data=None) if revision.is_document else draft
    )


def difference_of(row: Revision) -> Difference:
    sides = (getattr(row.entry, name) for name in ("before", "after"))
    before, after = (_as_read(side[0]) if side else None for side in sides)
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
    return Comparison(asset, start, end, with_withdrawn=actor.in_person)
