"""Propose extracted memories to Team memory, compared with what it holds."""

from dataclasses import replace

from django.db.models import Q

from assets.actions.assets import team_memory
from assets.actions.permissions import lock_asset
from assets.drafts import Draft
from assets.models import Asset, EntryLink, Evidence, Revision, Session
from assets.models.entries import is_live
from hub.accounts.actors import Actor
from hub.pipeline.atoms.comparing import Relations, compare
from hub.pipeline.atoms.storing import add_evidence, is_settled, store_new
from hub.pipeline.models import Offer
from hub.text.dates import without_dates
from hub.text.terms import words
from reviews.actions.memories import Memory
from reviews.actions.reasons import shared_reasons
from reviews.actions.submitting import Outcome
from reviews.gates import DOUBTS
from reviews.models import Change


def _settled_in_private(revision: Revision, shared: Asset, is_change: bool) -> Relations:
    """What it supersedes or contradicts, in the team's own entries or in their copies."""
    links = revision.entry.links.all()
    replaced = links.filter(kind=EntryLink.Kind.SUPERSEDES).values("target")
    rivals = links.filter(kind=EntryLink.Kind.CONFLICTS_WITH).values("target")
    copied = Revision.objects.filter(entry__in=replaced).values("digest")
    copies = shared.revisions.filter(digest__in=copied).values("entry")
    found = shared.revisions.live().filter(Q(entry__in=copies) | Q(entry__in=rivals))
    return dict.fromkeys(
        found.values_list("pk", flat=True), "changes" if is_change else "contradicts"
    )


def share(actor: Actor, revision: Revision, draft: Draft, is_change: bool) -> Outcome:
    """`draft` is the private revision, with the evidence that may be shown."""
    shared = team_memory(actor.team)
    lock_asset(shared)
    judged = _settled_in_private(revision, shared, is_change)
    alone = Asset.objects.filter(pk=shared.pk)
    compared = compare(alone, shared.team_id, draft, is_change, judged)
    for known, relation in compared:
        if relation == "repeats" and known.state == "live":
            add_evidence(known, draft.evidence)
            return Outcome(shared, known.entry, repeat=True)
    reasons = shared_reasons(actor, Memory(revision), shared)
    return store_new(actor, shared, draft, compared, reasons)


def _as_said_in(turns: set[str], revision: Revision) -> Draft | None:
    """With the evidence of these turns alone, as other sessions are not shared.

    None if they only repeat a memory that was taken from elsewhere, and it says more than they do.
    """
    draft = Draft.of(revision)
    own = tuple(cited for cited in draft.evidence if cited.turn_id in turns)
    quoted = set(words(" ".join(cited.quote for cited in own)))
    said = draft.evidence[0] in own or set(words(without_dates(draft.text))) <= quoted
    return replace(draft, evidence=own) if said else None


def share_atoms(actor: Actor, session: Session) -> None:
    """Those of team value, less what a gate doubts or their owner has turned down."""
    waiting = Change.objects.filter(proposal__asset=session.asset, proposal__state="pending")
    for cause in DOUBTS:
        waiting = waiting.exclude(proposal__findings__contains=[{"cause": cause}])
    said = Evidence.objects.filter(turn__session=session)
    atoms = session.asset.revisions.filter(
        is_live({}) | Q(pk__in=waiting.values("revision")),
        pk__in=said.values("revision"),
        entry__offer__state__in=[Offer.State.OPEN, Offer.State.SHARED],
    )
    shared, turns = team_memory(actor.team), set(said.values_list("turn", flat=True))
    heard = set(said.filter(revision__asset=shared).values_list("turn", flat=True))
    for revision in atoms.select_related("entry__offer").order_by("pk"):
        offer, draft = revision.entry.offer, _as_said_in(turns, revision)
        if draft is None:
            continue
        if offer.state == Offer.State.SHARED and all(c.turn_id in heard for c in draft.evidence):
            continue
        not_kept = Offer.objects.filter(pk=offer.pk).exclude(state=Offer.State.KEPT)
        settled = is_settled(shared, draft, offer.is_change)
        if not settled and not_kept.update(state=Offer.State.SHARED):
            share(actor, revision, draft, offer.is_change)
