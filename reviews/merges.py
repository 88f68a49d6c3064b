"""Work out what a fork would change in its origin. Nothing here writes."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from assets.contents import is_editable, text_of, with_text
from assets.drafts import Draft, Edit
from assets.merging import MARKER, Merged, Side, merge, reads_alike, unlinked
from assets.models import Entry, Fork, MergeBase, Revision
from assets.models.forks import merge_key
from hub.errors import Conflict, Invalid
from reviews.models import Proposal

# One proposal's worth. The rest follows in the next merge.
MAX_ENTRIES = 100


@dataclass(frozen=True)
class Resolution:
    """`text` settles the text, and `take` whatever else conflicts."""

    take: Side | None = None
    text: str | None = None


@dataclass(frozen=True)
class Item:
    """An entry that the fork changed since the origin last saw it."""

    key: str
    seen: MergeBase | None
    ours: Revision | None  # live in the fork
    theirs: Revision | None  # current in the origin, withdrawn or not

    @cached_property
    def base(self) -> Draft | None:
        revision = self.seen and self.seen.revision
        return Draft.of(revision) if revision and not revision.entry.purged_at else None

    @cached_property
    def fork(self) -> Draft | None:
        return unlinked(Draft.of(self.ours)) if self.ours else None

    @cached_property
    def origin(self) -> Draft | None:
        return Draft.of(self.theirs) if self.theirs and not self.withdrawn else None

    @property
    def path(self) -> str:
        return next((side.path for side in (self.fork, self.origin) if side), "")

    @property
    def withdrawn(self) -> bool:
        return self.theirs is not None and self.theirs.entry.withdrawn_at is not None

    @property
    def id(self) -> str:
        """Names these exact revisions, so that a resolution holds for nothing else."""
        sides = [row and row.pk for row in (self.seen, self.ours, self.theirs)]
        return hashlib.sha256(repr([self.key, sides, self.withdrawn]).encode()).hexdigest()[:20]

    @cached_property
    def merged(self) -> Merged | None:
        return merge(self.base, self.origin, self.fork) if self.origin and self.fork else None

    @cached_property
    def binary(self) -> bool:
        return any(side and not is_editable(side) for side in (self.origin, self.fork))

    @cached_property
    def conflict(self) -> str | None:
        """Why a person has to choose, if they do."""
        if self.merged:
            if not self.merged.conflicts:
                return None
            if self.binary and "text" in self.merged.conflicts:
                return "binary"
            return "both_changed" if self.base else "both_added"
        kept = self.origin or self.fork
        if kept is None or (self.base and reads_alike(self.base, kept)):
            return None
        if self.origin:
            return "removed_in_fork"
        if self.withdrawn:
            return "withdrawn_in_origin"
        return "removed_in_origin" if self.base else None

    @property
    def fields(self) -> list[str]:
        return self.merged.conflicts if self.merged else []

    @property
    def text(self) -> str | None:
        """Where a text of one's own starts: merged, with the conflicting lines marked."""
        draft = self.merged.draft if self.merged else self.origin or self.fork
        return text_of(draft) if draft and not self.binary else None

    def _with_own_text(self, draft: Draft | None, text: str) -> Draft:
        if self.binary:
            raise Invalid(_("A binary file takes one side or the other."), "resolutions")
        if MARKER.search(text):
            raise Invalid(_("The text still has conflict markers in it."), "resolutions")
        draft = draft or self.origin or self.fork
        assert draft is not None
        if draft.data is None and not text.strip():
            raise Invalid(_("Write the memory's text."), "resolutions")
        return with_text(draft, text)

    def result(self, resolution: Resolution | None = None) -> Draft | None:
        """How the origin is to read. None if the entry is not to be live there."""
        if not self.conflict:
            return self.merged.draft if self.merged else None if self.base else self.fork
        take, text = (resolution.take, resolution.text) if resolution else (None, None)
        if take is None and (text is None or set(self.fields) - {"text"}):
            raise Conflict(_("Each conflict needs a resolution before merging."), "resolutions")
        draft = self.fork if take == "fork" else self.origin
        if self.origin and self.fork:
            draft = merge(self.base, self.origin, self.fork, take or "origin").draft
        return draft if text is None else self._with_own_text(draft, text)

    def edits(self, result: Draft | None, fork: Fork) -> list[Edit]:
        if result == self.origin:
            return []
        if self.origin or result is None:
            return [Edit(result, self.theirs)]
        entry = self.seen.origin_entry if self.seen else None
        # A withdrawal is not undone by a merge: the text comes as a new entry, in its place.
        if entry is None or entry.withdrawn_at or self.withdrawn:
            entry = Entry(asset=fork.origin, kind=result.kind, path=result.path)
        return [Edit(result, entry=entry), *([Edit(None, self.theirs)] if self.theirs else [])]


@dataclass(frozen=True)
class Plan:
    items: list[Item]
    more: bool  # than one merge takes
    # This fork's proposals that have no verdict yet: the id as opened, and after any edits.
    waiting: dict[str, str]

    @property
    def conflicts(self) -> list[Item]:
        return [item for item in self.items if item.conflict]

    @property
    def clean(self) -> list[Item]:
        return [item for item in self.items if not item.conflict and item.result() != item.origin]


def _proposals(fork: Fork) -> dict[str, tuple[str, str]]:
    """For each that the fork opened, the id and state of what stands for it after any edits."""
    merges = Proposal.objects.filter(asset=fork.origin, origin=Proposal.Origin.MERGE)
    rows = {pk: (state, new) for pk, state, new in merges.values_list("pk", "state", "replaced_by")}
    found = {}
    for first in fork.bases.exclude(proposal="").values_list("proposal", flat=True).distinct():
        last = first
        while rows[last][1] in rows:
            last = rows[last][1]
        found[first] = last, rows[last][0]
    return found


def _loaded(revisions: QuerySet[Revision]) -> QuerySet[Revision]:
    return revisions.select_related("entry").prefetch_related("evidence").order_by("pk")


def _counterparts(
    fork: Fork, ours: dict[str, Revision], seen: dict[str, MergeBase], taken: QuerySet[MergeBase]
) -> dict[str, Revision]:
    """The origin's revision for each key: by path, by entry, or else an exact repeat."""
    current = fork.origin.revisions.current()
    paths = {revision.entry.path for revision in ours.values()}
    paths |= {base.revision.entry.path for base in seen.values() if base.revision}
    files = _loaded(current.filter(entry__path__in=paths - {""}))
    found = {revision.entry.path: revision for revision in files}
    known = {base.origin_entry_id: key for key, base in seen.items() if key not in paths}
    found |= {known[row.entry_id]: row for row in _loaded(current.filter(entry__in=known))}
    new = {row.digest: key for key, row in ours.items() if key not in seen and key not in paths}
    free = current.filter(~Exists(taken.filter(origin_entry=OuterRef("entry"))))
    return found | {new[row.digest]: row for row in _loaded(free.filter(digest__in=new))}


def plan_merge(fork: Fork) -> Plan:
    proposals = _proposals(fork)
    approved = [pk for pk, (_last, state) in proposals.items() if state == Proposal.State.APPROVED]
    newest = fork.bases.filter(proposal__in=["", *approved]).order_by("key", "-pk").distinct("key")
    bases = MergeBase.objects.filter(pk__in=newest.values("pk"))
    held = bases.filter(revision__isnull=False)

    live = fork.asset.revisions.live()
    written = live.exclude(pk__in=held.values("revision")).order_by("pk")
    ended = Q(revision__removed_in__isnull=False) | Q(revision__entry__withdrawn_at__isnull=False)
    # What was purged in the fork is no proposal to anyone.
    outdated = held.filter(ended, revision__entry__purged_at=None).order_by("pk")
    keys = list(outdated.values_list("key", flat=True)[: MAX_ENTRIES + 1])
    keys += [
        path or pk for pk, path in written.values_list("entry", "entry__path")[: MAX_ENTRIES + 1]
    ]
    keys = list(dict.fromkeys(keys))
    more, keys = len(keys) > MAX_ENTRIES, keys[:MAX_ENTRIES]

    entries = fork.asset.entries.filter(Q(pk__in=keys) | Q(path__in=keys))
    ours = {merge_key(row.entry): row for row in _loaded(live.filter(entry__in=entries))}
    rows = bases.filter(key__in=keys).select_related("revision__entry", "origin_entry")
    seen = {base.key: base for base in rows.prefetch_related("revision__evidence")}
    theirs = _counterparts(fork, ours, seen, bases)
    items = [Item(key, seen.get(key), ours.get(key), theirs.get(key)) for key in keys]
    waiting = {
        pk: last for pk, (last, state) in proposals.items() if state == Proposal.State.PENDING
    }
    return Plan(items, more, waiting)
