"""Put a claim where it belongs: with the memory that it repeats, or in as a new one."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import Q

from assets.actions.entries import link
from assets.drafts import Citation, Draft
from assets.models import Asset, EntryLink, Evidence, Revision
from assets.models.entries import is_live
from hub.accounts.actors import Actor
from hub.pipeline.atoms.comparing import Compared
from reviews.actions.remembering import remember
from reviews.actions.submitting import Outcome
from reviews.gates import check_evidence
from reviews.models import Change, Proposal

MAX_EVIDENCE = 20  # a rule may be said in every session
MAX_RELATED = 3


def is_cited(asset: Asset, cited: Citation) -> bool:
    """Whether these words were taken before, whatever became of that memory since."""
    quotes = Evidence.objects.filter(turn=cited.turn_id, revision__asset=asset).exclude(quote="")
    return any(
        quote in cited.quote or cited.quote in quote
        for quote in quotes.values_list("quote", flat=True)
    )


def is_settled(asset: Asset, draft: Draft, is_change: bool) -> bool:
    """What was rejected, withdrawn, corrected or purged does not come back by being said again.

    What was superseded does, if it is said as a change back.
    """
    same = asset.revisions.filter(digest=draft.digest())
    waiting = Q(changes__proposal__state=Proposal.State.PENDING, added_in=None)
    if is_change:
        superseded = EntryLink.objects.filter(kind=EntryLink.Kind.SUPERSEDES).values("target")
        same = same.exclude(entry__in=superseded, entry__withdrawn_at=None)
    return same.exists() and not same.filter(is_live({}) | waiting).exists()


def add_evidence(known: Revision, evidence: Sequence[Citation]) -> None:
    """Nobody reviews this, so a shared memory gains the turn but none of its words."""
    held = list(known.evidence.values_list("turn", flat=True))
    fresh = [cited for cited in evidence if cited.turn_id not in held]
    if known.asset.shared or check_evidence(fresh, known.entry_id):
        fresh = [replace(cited, quote="") for cited in fresh]
    Evidence.objects.bulk_create(
        Evidence(revision=known, **vars(cited))
        for cited in fresh[: max(MAX_EVIDENCE - len(held), 0)]
    )


def _replaceable(asset: Asset, draft: Draft, changed: list[Revision]) -> list[str]:
    """Not by what was said before it, nor where it holds more widely.

    Nor twice: approving one supersession would leave the other stale, and its news lost.
    """
    contested = Change.objects.filter(base__in=changed, proposal__state=Proposal.State.PENDING)
    taken = set(contested.values_list("base", flat=True)) if changed else set()
    return [
        old.entry_id
        for old in changed
        if old.asset_id == asset.pk and old.pk not in taken
        if draft.occurred_at and old.occurred_at <= draft.occurred_at
        if old.scope.stated().items() >= draft.scope.stated().items()
    ]


def store_new(
    actor: Actor,
    asset: Asset,
    draft: Draft,
    compared: Compared,
    because_of: Sequence[str] = (),
) -> Outcome:
    """A change is proposed as a supersession, and a contradiction is held as a conflict."""
    live = [(known, relation) for known, relation in compared if known.state == "live"]
    supersedes = _replaceable(asset, draft, [one for one, how in live if how == "changes"])
    rivals = [one.entry_id for one, how in live if how in ("changes", "contradicts")]
    outcome = remember(
        actor,
        draft,
        asset,
        supersedes,
        Proposal.Origin.EXTRACTION,
        [reason for reason in because_of if reason not in supersedes],
        conflicts_with=[rival for rival in rivals if rival not in supersedes],
    )
    if outcome.entry and not outcome.repeat:
        related = [one.entry_id for one, how in live if how == "relates"]
        link(outcome.entry, EntryLink.Kind.RELATES_TO, related[-MAX_RELATED:])
    return outcome
