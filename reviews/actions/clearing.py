"""Withdraw all that a private memory holds. Erasing it is left to its person."""

from dataclasses import dataclass, replace

from django.db import transaction
from django.utils import timezone

from assets.actions.assets import personal_memory
from assets.actions.permissions import lock_asset, require
from assets.drafts import Edit
from assets.kinds.chat.documents import documents, has_content
from assets.kinds.chat.placements import note_changes
from assets.kinds.chat.sessions import withdraw_turns
from assets.kinds.chat.wording import Wording
from assets.models import Entry, Turn
from hub.accounts.actors import Actor
from hub.audit.actions import record
from reviews.actions.proposals import close_proposal
from reviews.actions.submitting import submit
from reviews.models import Proposal


@dataclass(frozen=True)
class Cleared:
    turns: int = 0
    atoms: int = 0
    documents: int = 0


@transaction.atomic
def clear_memory(actor: Actor) -> Cleared:
    """The actor's own. Copies in shared assets, and proposals to make them, stay."""
    asset = personal_memory(actor)
    lock_asset(asset)
    require(actor, "withdraw", asset)
    turns = withdraw_turns(actor, asset, Turn.objects.all())
    for proposal in asset.proposals.pending().filter(author=actor.user, agent=actor.agent):
        close_proposal(actor, proposal, Proposal.State.CANCELLED)

    own = documents(actor).filter(asset=asset, entry__withdrawn_at=None)
    shown = own.filter(has_content(for_person=True)).count()
    # Emptied and not withdrawn, so that they fill again with what is learnt from now on.
    worded = [one for one in own.exclude(data=None) if Wording.of(one.data).lines or one.summary]
    if edits := [Edit(replace(Wording().draft(one), summary=""), one) for one in worded]:
        submit(actor, asset, edits)

    atoms = asset.entries.filter(pk__in=asset.revisions.live().values("entry"))
    going = list(atoms.filter(kind=Entry.Kind.ATOM))
    atoms.update(withdrawn_at=timezone.now())
    note_changes(asset, going)
    record(actor, "asset.clear", asset.pk, asset.name, asset=asset.pk, atoms=len(going))
    return Cleared(turns, len(going), shown)
