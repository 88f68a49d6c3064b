from django.db import transaction
from django.db.models import Q

from assets.access import PRIVATE, TEAM, granted_to_group
from assets.actions.permissions import find_asset
from assets.actions.tasks import admit, require_binder, require_team_task
from assets.actions.versions import check_version
from assets.models import Asset, Binding, Task
from hub.accounts.actions.agents import require_manager
from hub.accounts.actors import Actor
from hub.accounts.models import Agent
from hub.audit.actions import record
from hub.db.prepared import Sql, compiled, fetch, keeping_sql, load
from hub.db.queries import find

Holder = Agent | Task


def _require_holder(actor: Actor, holder: Holder) -> None:
    if isinstance(holder, Task):
        require_binder(actor, holder)
    else:
        require_manager(actor, holder)


def _record(actor: Actor, verb: str, holder: Holder, asset: Asset, **details: object) -> None:
    kind, target = ("task", holder.pk) if isinstance(holder, Task) else ("agent", holder.name)
    record(actor, f"{kind}.{verb}", target, asset.name, asset=asset.pk, **details)


@transaction.atomic
def bind(
    actor: Actor,
    holder: Holder,
    asset: Asset,
    mode: str = Binding.Mode.ALWAYS,
    priority: int = 0,
    version: int | None = None,
) -> Binding:
    asset = find_asset(actor, asset.pk)
    _require_holder(actor, holder)
    if version is not None:
        check_version(actor, asset, version)
    if isinstance(holder, Task):
        require_team_task(holder)
        admit(holder, asset)
    values = {"mode": mode, "priority": priority, "version": version}
    binding, _created = holder.bindings.update_or_create(asset=asset, defaults=values)
    _record(actor, "bind", holder, asset, **values)
    return binding


@transaction.atomic
def bind_all(actor: Actor, holder: Holder, asset_ids: list[str], mode: str, priority: int) -> None:
    """All of them, or none."""
    _require_holder(actor, holder)
    for asset_id in dict.fromkeys(asset_ids):
        bind(actor, holder, find_asset(actor, asset_id, "assets"), mode, priority)


@transaction.atomic
def unbind(actor: Actor, holder: Holder, asset: Asset) -> None:
    _require_holder(actor, holder)
    find(holder.bindings.restrict(actor), asset=asset).delete()
    _record(actor, "unbind", holder, asset)


def reachable_assets(actor: Actor, agent: Agent) -> set[str]:
    """The bound assets that the agent reads, for this actor at least."""
    for_actor = Asset.objects.restrict(Actor(actor.membership, agent))
    for_others = TEAM | (~PRIVATE & granted_to_group(agent.group_id))
    found = Asset.objects.filter(Q(pk__in=for_actor) | for_others, bindings__agent=agent)
    return set(found.values_list("pk", flat=True))


@keeping_sql(lambda actor, task: (actor.standing, task and task.pk))
def _held(actor: Actor, task: Task | None) -> Sql | None:
    held = (Q(agent=actor.agent) if actor.agent else Q()) | (Q(task=task) if task else Q())
    if not held:
        return None
    return compiled(Binding.objects.restrict(actor).filter(held).order_by().values("id"), "held")


def own_bindings(actor: Actor, task: Task | None = None) -> list[Binding]:
    """The readable bindings of the actor's agent and of the task, highest priority first.

    Where both bind an asset, the task's counts.
    """
    held = _held(actor, task)
    ids = [one for (one,) in fetch(*held)] if held else []
    found = load(Binding, "id", ids, ("asset",))
    found.sort(key=lambda binding: (-binding.priority, binding.created_at))
    for binding in found:  # so that naming the holder takes no query
        binding.agent, binding.task = (None, task) if binding.task_id else (actor.agent, None)
    of_task = {binding.asset_id for binding in found if binding.task_id}
    return [binding for binding in found if binding.task_id or binding.asset_id not in of_task]


def binding_pins(actor: Actor, bindings: list[Binding]) -> dict[str, int]:
    return {
        binding.asset_id: max(binding.version, binding.asset.first_version_for(actor))
        for binding in bindings
        if binding.version is not None
    }
