"""Who reads an asset, and why: `assets.access` seen from the asset. A test holds them together."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from assets.models import Asset
from hub.accounts.actions.members import members
from hub.accounts.models import Agent, Membership, Role


@dataclass(frozen=True)
class Reader:
    name: str
    # An agent that reads does so only while it acts for a person who reads.
    reads: bool
    reason: str


@dataclass(frozen=True)
class Readers:
    people: list[Reader]
    agents: list[Reader]


def _person(asset: Asset, member: Membership, granted: bool, roles: list[str]) -> tuple[bool, str]:
    if member.user_id == asset.owner_id:
        return True, _("Owns it")
    if asset.visibility == Asset.Visibility.TEAM:
        return True, _("Open to the team")
    if not asset.shared:
        return False, _("Private to its owner")
    if granted:
        return True, _("Granted by name")
    if roles:
        return True, _("Granted to the role %(roles)s") % {"roles": ", ".join(roles)}
    return False, _("Not granted")


def _agent(asset: Asset, agent: Agent, granted: bool, owner: Membership | None) -> tuple[bool, str]:
    if asset.visibility == Asset.Visibility.TEAM:
        return True, _("Open to the team")
    if asset.shared:
        return granted, _("Granted by name") if granted else _("Not granted")
    if owner is None:
        return False, _("Private to its owner")
    if asset.agent_id == agent.pk:
        return True, _("Its own private memory")
    if granted:
        return True, _("Named by the owner")
    if asset.open_to_agents:
        return True, _("Open to all of the owner's agents")
    if owner.open_private_memory and asset.kind == Asset.Kind.CHAT:
        return True, _("The owner opened all their private memory to their agents")
    return False, _("Not named by the owner")


def _readers_first(readers: list[Reader]) -> list[Reader]:
    return sorted(readers, key=lambda reader: (not reader.reads, reader.name.casefold()))


def readers(asset: Asset) -> Readers:
    """Every member and every agent of the team."""
    users = set(asset.user_grants.values_list("user", flat=True))
    groups = set(asset.group_grants.values_list("group", flat=True))
    roles = Role.objects.filter(team=asset.team_id, group__in=groups).order_by("name")
    holders = {role.name: set(role.members.all()) for role in roles.prefetch_related("members")}
    people, owner = [], None
    for member in members(asset.team):
        held = [name for name in holders if name == member.role or member in holders[name]]
        verdict = _person(asset, member, member.user_id in users, held)
        people.append(Reader(member.user.username, *verdict))
        if member.user_id == asset.owner_id:
            owner = member
    agents = [
        Reader(agent.name, *_agent(asset, agent, agent.group_id in groups, owner))
        for agent in asset.team.agents.all()
    ]
    return Readers(_readers_first(people), _readers_first(agents))
