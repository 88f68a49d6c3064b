"""Grants to people, roles and agents.

Those to people and roles count only while the asset is restricted. Those to agents count on a
private asset too, where they name the agents that may read it for its owner.
"""

from dataclasses import dataclass

from django.contrib.auth.models import Group
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from guardian.shortcuts import assign_perm, remove_perm

from assets.actions.permissions import lock_asset, require
from assets.models import Asset
from hub.accounts.actions.agents import find_agent
from hub.accounts.actions.members import find_member
from hub.accounts.actions.roles import find_role
from hub.accounts.actors import Actor
from hub.accounts.models import BuiltInRole, Membership, Role, User
from hub.audit.actions import record
from hub.errors import Forbidden, Invalid

READ = "assets.view_asset"
KINDS = ("person", "role", "agent")


@dataclass(frozen=True)
class Grantee:
    kind: str
    name: str


def grantees(asset: Asset) -> list[Grantee]:
    people = asset.user_grants.values_list("user__username", flat=True)
    groups = asset.group_grants.values_list("group__role__name", "group__agent__name")
    return [Grantee("person", name) for name in sorted(people)] + [
        Grantee("role", role) if role else Grantee("agent", agent)
        for role, agent in groups.order_by("group__role__name", "group__agent__name")
    ]


def names_a_reviewer(asset: Asset) -> bool:
    roles = Role.objects.filter(group__groupgrant__content_object=asset)
    granted = (
        Q(user=asset.owner_id)
        | Q(user__in=asset.user_grants.values("user"))
        | Q(role__in=roles.values("name"))
        | Q(named_roles__in=roles)
    )
    reviewers = Membership.objects.filter(team=asset.team_id).exclude(role=BuiltInRole.MEMBER)
    return reviewers.filter(granted).exists()


def require_named_reviewer(asset: Asset, field: str | None = None) -> None:
    """Someone must be able to review what is proposed to a restricted asset."""
    if not names_a_reviewer(asset):
        raise Invalid(
            _("A restricted asset must be granted to at least one reviewer or admin."), field
        )


def _principal(actor: Actor, grantee: Grantee) -> User | Group:
    if grantee.kind == "person":
        return find_member(actor.team, grantee.name).user
    if grantee.kind == "role":
        return find_role(actor.team, grantee.name).group
    if grantee.kind == "agent":
        return find_agent(actor.team, grantee.name).group
    raise Invalid(_("Grant to a person, a role or an agent."), "kind")


@transaction.atomic
def grant(actor: Actor, asset: Asset, grantee: Grantee) -> None:
    lock_asset(asset)
    require(actor, "manage", asset)
    widening = asset.visibility == Asset.Visibility.RESTRICTED and not actor.is_admin
    if widening and names_a_reviewer(asset):  # else its last one has gone, and its owner names one
        raise Forbidden(_("Only an admin may open a restricted asset to more readers."))
    if asset.purpose and grantee.kind != "agent":
        raise Invalid(_("This asset cannot be restricted, so only agents can be named."), "kind")
    assign_perm(READ, _principal(actor, grantee), asset)
    if widening:
        require_named_reviewer(asset)
    record(actor, "asset.grant", asset.pk, asset.name, asset=asset.pk, **vars(grantee))


@transaction.atomic
def revoke(actor: Actor, asset: Asset, grantee: Grantee) -> None:
    lock_asset(asset)
    require(actor, "manage", asset)
    remove_perm(READ, _principal(actor, grantee), asset)
    if asset.visibility == Asset.Visibility.RESTRICTED and grantee.kind != "agent":
        require_named_reviewer(asset)
    record(actor, "asset.revoke", asset.pk, asset.name, asset=asset.pk, **vars(grantee))
