from django.db import transaction
from django.db.models import Q

from assets.access import PRIVATE, TEAM, granted_to_group
from assets.actions.permissions import find_asset
from assets.actions.versions import check_version
from assets.models import Asset, Binding
from hub.accounts.actions.agents import require_manager
from hub.accounts.actors import Actor
from hub.accounts.models import Agent
from hub.audit.actions import record
from hub.db.queries import find


@transaction.atomic
def bind(
    actor: Actor,
    agent: Agent,
    asset: Asset,
    mode: str = Binding.Mode.ALWAYS,
    priority: int = 0,
    version: int | None = None,
) -> Binding:
    find_asset(actor, asset.pk)
    require_manager(actor, agent)
    if version is not None:
        check_version(actor, asset, version)
    values = {"mode": mode, "priority": priority, "version": version}
    binding, _created = Binding.objects.update_or_create(agent=agent, asset=asset, defaults=values)
    record(actor, "agent.bind", agent.name, asset.name, asset=asset.pk, **values)
    return binding


@transaction.atomic
def bind_all(actor: Actor, agent: Agent, asset_ids: list[str], mode: str, priority: int) -> None:
    """All of them, or none."""
    require_manager(actor, agent)
    for asset_id in dict.fromkeys(asset_ids):
        bind(actor, agent, find_asset(actor, asset_id, "assets"), mode, priority)


@transaction.atomic
def unbind(actor: Actor, agent: Agent, asset: Asset) -> None:
    require_manager(actor, agent)
    find(agent.bindings.restrict(actor), asset=asset).delete()
    record(actor, "agent.unbind", agent.name, asset.name, asset=asset.pk)


def reachable_assets(actor: Actor, agent: Agent) -> set[str]:
    """The bound assets that the agent reads, for this actor at least."""
    for_actor = Asset.objects.restrict(Actor(actor.membership, agent))
    for_others = TEAM | (~PRIVATE & granted_to_group(agent.group_id))
    found = Asset.objects.filter(Q(pk__in=for_actor) | for_others, bindings__agent=agent)
    return set(found.values_list("pk", flat=True))


def own_bindings(actor: Actor) -> list[Binding]:
    """The bindings of the actor's agent that it can read, highest priority first."""
    if actor.agent is None:
        return []
    return list(actor.agent.bindings.restrict(actor).select_related("asset"))


def binding_pins(actor: Actor, bindings: list[Binding]) -> dict[str, int]:
    return {
        binding.asset_id: max(binding.version, binding.asset.first_version_for(actor))
        for binding in bindings
        if binding.version is not None
    }
