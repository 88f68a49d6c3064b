"""Copy an asset, within a team or into another, and find where a copy came from."""

from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import Count, QuerySet, Sum
from django.db.models.functions import Coalesce, Length
from django.utils.translation import gettext as _

from assets.actions.assets import create_asset
from assets.actions.permissions import find_asset, may, require
from assets.actions.versions import publish_version, store_candidates
from assets.drafts import Draft, Edit
from assets.merging import unlinked
from assets.models import Asset, Entry, EntryLink, Fork, MergeBase, Revision
from assets.models.entries import in_version
from assets.models.forks import merge_key
from hub.accounts.actors import Actor, require_writer
from hub.accounts.models import Membership
from hub.audit.actions import record
from hub.errors import Forbidden, NotFound, TooLarge
from reviews.actions.sharing import set_visibility
from reviews.models import Proposal

# The copy is made and indexed within the request.
MAX_ENTRIES, MAX_MEGABYTES = 5_000, 64
_STANDING = ("tier", "validated_at", "review_by")


def _acting_in(actor: Actor, slug: str) -> Actor | None:
    """A key is for one team. Only a person's own writable one reaches their other teams."""
    if slug == actor.team.slug:
        return actor
    if not actor.in_person or actor.read_only:
        return None
    memberships = Membership.objects.select_related("team", "user")
    membership = memberships.filter(user=actor.user, team__slug=slug).first()
    return Actor(membership) if membership else None


def may_carry_out(actor: Actor, asset: Asset) -> bool:
    """Whether the actor may take content that they can read to where others read it."""
    restricted = asset.visibility == Asset.Visibility.RESTRICTED
    return not restricted or may(replace(actor, read_only=False), "manage", asset)


def require_may_carry_out(actor: Actor, asset: Asset) -> None:
    if not may_carry_out(actor, asset):
        raise Forbidden(
            _("Only the owner or an admin may copy from a restricted asset, in person.")
        )


def _to_copy(origin: Asset) -> QuerySet[Revision]:
    # By number, so that the origin needs no lock and its writers do not wait for the copy.
    live = Revision.objects.filter(in_version(origin.version), asset=origin)
    live = live.filter(entry__withdrawn_at=None).without_documents()
    return live.filter(entry__kind=Entry.Kind.ATOM) if origin.purpose else live


def size_refusal(origin: Asset) -> str:
    """Why it is too large to fork, if it is."""
    sizes = _to_copy(origin).annotate(size=Coalesce(Length("data"), Length("text")))
    found = sizes.values("size")[: MAX_ENTRIES + 1].aggregate(n=Count("*"), total=Sum("size"))
    if found["n"] <= MAX_ENTRIES and (found["total"] or 0) <= MAX_MEGABYTES << 20:
        return ""
    limits = {"entries": MAX_ENTRIES, "megabytes": MAX_MEGABYTES}
    return _("A fork copies at most %(entries)s entries and %(megabytes)s MB.") % limits


def _copy_standing(sources: list[Entry], copies: dict[str, Entry], origin: Asset) -> None:
    """Copying vouches for nothing: tiers, dates, reasons and known conflicts stay as they were."""
    for source in sources:
        for name in _STANDING:
            setattr(copies[source.pk], name, getattr(source, name))
    # An upsert, as `bulk_update` is quadratic in the size of a batch.
    Entry.objects.bulk_create(
        copies.values(), update_conflicts=True, update_fields=_STANDING, unique_fields=["id"]
    )
    kinds = [EntryLink.Kind.CONFLICTS_WITH, EntryLink.Kind.BECAUSE_OF]
    links = EntryLink.objects.filter(source__asset=origin, kind__in=kinds)
    EntryLink.objects.bulk_create(
        EntryLink(source=copies[link.source_id], target=copies[link.target_id], kind=link.kind)
        for link in links
        if link.source_id in copies and link.target_id in copies
    )


def _copy(actor: Actor, fork: Fork) -> int:
    """Past the gates, which these entries have been through. Returns how many there were."""
    live = _to_copy(fork.origin).select_related("entry").prefetch_related("evidence")
    sources = list(live.order_by("pk"))
    if not sources:
        return 0
    at_home = fork.origin.team_id == actor.team.pk  # another team is not told who wrote what
    edits = [Edit(unlinked(Draft.of(row)), writer=row if at_home else None) for row in sources]
    steps = store_candidates(actor, fork.asset, edits)
    publish_version(actor, fork.asset, steps, "Fork")  # readers of the note may not see the origin
    pairs = list(zip(sources, steps, strict=True))
    bases = [
        MergeBase(
            fork=fork, key=merge_key(step.entry), revision=step.revision, origin_entry=source.entry
        )
        for source, step in pairs
    ]
    MergeBase.objects.bulk_create(bases, batch_size=1000)
    copies = {source.entry_id: step.entry for source, step in pairs}
    _copy_standing([source.entry for source in sources], copies, fork.origin)
    return len(sources)


@transaction.atomic
def fork_asset(
    actor: Actor, asset: Asset, team: str = "", name: str = "", share: bool = False
) -> tuple[Asset, Proposal | None]:
    """A private copy of the live entries. The proposal is set if sharing it waits for review."""
    require_writer(actor)
    origin = find_asset(actor, asset.pk)
    require_may_carry_out(actor, origin)
    there = _acting_in(actor, team or actor.team.slug)
    if there is None and not actor.in_person:
        raise Forbidden(_("Only a person may fork into another team, not an agent."), "team")
    if there is None:
        raise NotFound(_("You belong to no such team."), "team")
    if not origin.shared:  # an agent that may only read it could otherwise offer the copy
        require(actor, "publish", origin)
    if refusal := size_refusal(origin):
        raise TooLarge(refusal)
    abroad = there.team != actor.team
    name = name or (origin.name if abroad else f"{origin.name[:193]} (fork)")
    copy = create_asset(there, origin.kind, name, description=origin.description)
    count = _copy(there, Fork.objects.create(asset=copy, origin=origin, version=origin.version))
    # The origin's admins learn that it was copied, and nothing of the private copy.
    details = {"version": origin.version, "count": count, "to_another_team": abroad}
    record(actor, "asset.fork", origin.pk, origin.name, asset=origin.pk, **details)
    return copy, set_visibility(there, copy, Asset.Visibility.TEAM) if share else None


@dataclass(frozen=True)
class Origin:
    fork: Fork
    actor: Actor  # the same reader, in the origin's team

    @property
    def asset(self) -> Asset:
        return self.fork.origin

    @property
    def version(self) -> int | None:
        """Where it was forked, unless that is in the origin's private history."""
        known = self.fork.version >= self.asset.first_version_for(self.actor)
        return self.fork.version if known else None


def origin_of(actor: Actor, asset: Asset) -> Origin | None:
    """None if the asset is no fork, or if the actor may not read what it came from."""
    fork = Fork.objects.select_related("asset", "origin__team").filter(asset=asset).first()
    there = fork and _acting_in(actor, fork.origin.team.slug)
    return Origin(fork, there) if fork and there and may(there, "read", fork.origin) else None


def find_origin(actor: Actor, asset: Asset) -> Origin:
    if origin := origin_of(actor, asset):
        return origin
    raise NotFound(_("This is not a fork of an asset that you can read."))
