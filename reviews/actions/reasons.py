"""Link a memory to the reasons behind it, which recall serves along with it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from assets.actions.entries import link
from assets.actions.permissions import lock_asset, require_unchecked
from assets.models import Asset, Entry, EntryLink, Revision
from hub.accounts.actors import Actor
from hub.audit.actions import record
from hub.errors import Conflict, Invalid
from reviews.actions.judging import is_author
from reviews.actions.memories import Memory, edit_memory, find_memories, find_memory, require_atom
from reviews.actions.proposals import offered_revisions, renew_share
from reviews.actions.submitting import Outcome, skips_review
from reviews.models import Change, Proposal

BECAUSE_OF, SUPERSEDES = EntryLink.Kind.BECAUSE_OF, EntryLink.Kind.SUPERSEDES
SHOWN_BACKLINKS = 100


@dataclass(frozen=True)
class Links:
    because_of: list[Memory]
    reason_for: list[Memory]
    supersedes: list[Memory]
    superseded_by: list[Memory]


@dataclass(frozen=True)
class ProposedReason:
    id: str  # of the memory that it explains
    reason: Memory


def reason_ids(entry: Entry) -> set[str]:
    return set(entry.links.filter(kind=BECAUSE_OF).values_list("target", flat=True))


def never_published(entry: Entry) -> bool:
    """A link belongs to the entry, so it would reach whoever is pinned to an older revision."""
    return not entry.revisions.filter(added_in__isnull=False).exists()


def _as_open(reason: Memory, asset: Asset) -> bool:
    """Whether all who read the asset may read the reason."""
    home = reason.revision.asset
    return home == asset or home.visibility == Asset.Visibility.TEAM


def find_reasons(actor: Actor, asset: Asset, ids: Iterable[str]) -> list[Memory]:
    """For a memory of this asset. A reason may itself still wait for review."""
    reasons = [find_memory(actor, entry_id, "because_of") for entry_id in dict.fromkeys(ids)]
    for reason in reasons:
        require_atom(reason, "because_of")
        if reason.state not in ("live", Proposal.State.PENDING):
            raise Conflict(_("This memory is not live."), "because_of")
        if asset.shared and not _as_open(reason, asset) and not skips_review(actor, asset):
            raise Invalid(
                _("Reviewers must be able to read the reason. Share it with the team first."),
                "because_of",
            )
    return reasons


def missing_reasons(entry: Entry, reasons: list[Memory]) -> list[Memory]:
    if any(reason.entry == entry for reason in reasons):
        raise Invalid(_("A memory cannot be its own reason."), "because_of")
    known = reason_ids(entry) if reasons else set()
    return [reason for reason in reasons if reason.entry.pk not in known]


def store_reasons(
    actor: Actor, entry: Entry, added: list[Memory], removed: Collection[Memory] = ()
) -> None:
    """For callers that have locked the asset and decided that this may happen."""
    asset = entry.asset
    link(entry, BECAUSE_OF, [reason.entry.pk for reason in added])
    entry.links.filter(kind=BECAUSE_OF, target__in=[old.entry for old in removed]).delete()
    for action, reasons in (("entry.link", added), ("entry.unlink", removed)):
        if reasons:
            named = [reason.entry.pk for reason in reasons if _as_open(reason, asset)]
            record(actor, action, entry.pk, asset=asset.pk, entries=named)
    if added or removed:
        renew_share(actor, asset)


@transaction.atomic
def revise(
    actor: Actor, memory: Memory, because_of: list[str] | None = None, **changes: Any
) -> Outcome:
    """`edit_memory`, and `because_of` takes the place of the reasons that the actor can read."""
    if because_of is None:
        return edit_memory(actor, memory, **changes)
    require_atom(memory, "because_of")
    asset, entry = memory.revision.asset, memory.entry
    lock_asset(asset)
    old = find_memories(actor, reason_ids(entry))
    new = find_reasons(actor, asset, [one for one in because_of if one not in old])
    # Its author's edit replaces a proposal, so that no verdict covers a link that it did not see.
    own = bool(memory.proposal and is_author(actor, memory.proposal) and never_published(entry))
    if not own:
        require_unchecked(actor, asset)
    removed = [reason for one, reason in old.items() if one not in because_of]
    store_reasons(actor, entry, missing_reasons(entry, new), removed)
    if own or changes:
        return edit_memory(actor, memory, **changes)
    return Outcome(asset, entry, memory.proposal)


def links_of(actor: Actor, memory: Memory) -> Links:
    """Those whose other end the actor may read. A supersession shows while it is in effect."""
    own, kinds = memory.entry.pk, [BECAUSE_OF, SUPERSEDES]
    outward = list(memory.entry.links.filter(kind__in=kinds).values_list("target", "kind"))
    live = Revision.objects.restrict(actor).live().filter(entry__links__target=own)
    backlinks = memory.entry.backlinks.filter(kind__in=kinds, source__in=live.values("entry"))
    inward = list(backlinks.order_by("-pk").values_list("source", "kind")[:SHOWN_BACKLINKS])
    found = find_memories(actor, [other for other, _kind in outward + inward])

    def ends(links: list[tuple[str, str]], wanted: str) -> list[Memory]:
        return [found[other] for other, kind in sorted(links) if kind == wanted and other in found]

    replaced = ends(outward, SUPERSEDES)
    return Links(
        because_of=ends(outward, BECAUSE_OF),
        reason_for=ends(inward, BECAUSE_OF),
        supersedes=[old for old in replaced if memory.proposal or old.revision.removed_in],
        superseded_by=ends(inward, SUPERSEDES) if memory.revision.removed_in else [],
    )


def proposed_reasons(actor: Actor, proposal: Proposal) -> list[ProposedReason]:
    """The links that come with a proposal's new memories, or with the asset that it offers."""
    offered = offered_revisions(proposal)
    sources = Q(source__in=proposal.changes.filter(base=None).values("entry"))
    if proposal.kind == Proposal.Kind.SHARE:
        sources = Q(source__in=offered.values("entry"))
    links = EntryLink.objects.filter(sources, kind=BECAUSE_OF)
    if not (pairs := list(links.order_by("pk").values_list("source", "target"))):
        return []
    targets = [target for _source, target in pairs]
    found = find_memories(actor, targets)
    found |= {one.entry_id: Memory(one) for one in offered.filter(entry__in=targets)}
    return [ProposedReason(source, found[target]) for source, target in pairs if target in found]


def shared_reasons(actor: Actor, memory: Memory, team_memory: Asset) -> list[str]:
    """For the memory's copy: each reason that the team reads, or else its copy in Team memory."""
    readable = find_memories(actor, reason_ids(memory.entry)).values()
    reasons = [reason for reason in readable if reason.state == "live"]
    kept = [reason for reason in reasons if _as_open(reason, team_memory)]
    digests = {reason.revision.digest for reason in reasons if reason not in kept}
    waiting = Change.objects.filter(proposal__in=Proposal.objects.restrict(actor).pending())
    standing = Q(entry__in=team_memory.revisions.live().values("entry"))
    # Any of its revisions, as the copy may have been reworded in review or since.
    copies = team_memory.revisions.filter(
        standing | Q(entry__in=waiting.filter(base=None).values("entry")),
        digest__in=digests - {memory.revision.digest},
        entry__withdrawn_at=None,
    )
    return [reason.entry.pk for reason in kept] + list(copies.values_list("entry", flat=True))
