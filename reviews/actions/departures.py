"""When a member leaves: their keys die, what they shared is handed on, the rest stays unread."""

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from assets.access import PRIVATE
from assets.actions.permissions import lock_assets, may
from assets.models import Asset, UserGrant
from hub.accounts.actions.members import end_membership, members
from hub.accounts.actors import Actor, require_admin
from hub.accounts.models import BuiltInRole, Membership
from hub.audit.actions import record
from hub.errors import Invalid
from reviews.actions.proposals import close_proposal
from reviews.models import Proposal


def _hand_on(actor: Actor, asset: Asset, heirs: list[Membership]) -> None:
    """To the first who reads it already, so that a restricted asset stays as narrow as it was."""
    heir = next((member for member in heirs if may(Actor(member), "read", asset)), heirs[0])
    names = {"before": {"owner": str(asset.owner)}, "after": {"owner": heir.user.username}}
    asset.owner, asset.agent, asset.open_to_agents = heir.user, None, False
    asset.save(update_fields=["owner", "agent", "open_to_agents"])
    record(actor, "asset.update", asset.pk, asset.name, asset.pk, **names)


@transaction.atomic
def remove_member(actor: Actor, leaver: Membership, heir: Membership | None = None) -> None:
    """`heir` takes over their shared assets and their agents; by default, the actor does."""
    require_admin(actor)
    if heir and heir.pk == leaver.pk:
        raise Invalid(_("Choose someone who stays."), "heir")
    team, user, chosen = actor.team, leaver.user, (heir or actor.membership).pk
    heirs = sorted(
        members(team).exclude(pk=leaver.pk).order_by("pk"),
        key=lambda member: (member.pk != chosen, BuiltInRole.values.index(member.role)),
    )
    end_membership(actor, leaver, heirs[0].user if heirs else user)
    owned = Asset.objects.filter(team=team, owner=user).order_by("pk")
    held = Proposal.objects.pending().filter(team=team, author=user, for_team=False)
    lock_assets(Asset.objects.filter(Q(pk__in=owned) | Q(pk__in=held.values("asset"))))
    # Nobody may read a private asset through a request to share it, now or after an undo.
    private = Proposal.objects.filter(asset__in=owned.filter(PRIVATE))
    for proposal in Proposal.objects.filter(Q(pk__in=private.pending()) | Q(pk__in=held)):
        close_proposal(actor, proposal, Proposal.State.CANCELLED)
    private.update(for_team=False)
    for asset in owned.exclude(PRIVATE):
        _hand_on(actor, asset, heirs)
    UserGrant.objects.filter(user=user, content_object__team=team).delete()
    waiting = Proposal.objects.pending().filter(team=team)
    waiting.filter(assignee=user).update(assignee=None)
    waiting.filter(author=user).update(changes_requested=False)
