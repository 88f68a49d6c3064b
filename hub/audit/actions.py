from collections.abc import Mapping

from django.db.models import Model

from hub.accounts.actors import Actor
from hub.accounts.models import Team, User
from hub.audit.models import Event


def record(
    who: Actor | tuple[Team, User | None],
    action: str,
    target: str,
    label: str = "",
    /,
    asset: str = "",
    **details: object,
) -> None:
    """Note a change, in the transaction that makes it. A pair stands for a non-member."""
    team, user = (who.team, who.user) if isinstance(who, Actor) else who
    agent = who.agent if isinstance(who, Actor) else None
    Event.objects.create(
        team=team,
        user=user,
        user_name=user.username if user else "",
        agent_name=agent.name if agent else "",
        action=action,
        target=target,
        label=label,
        asset=asset,
        details=details,
    )


def record_changes(
    actor: Actor,
    action: str,
    row: Model,
    values: Mapping[str, object],
    target: str,
    label: str = "",
    asset: str = "",
) -> None:
    """Save the values that differ, and note each one's before and after."""
    before = {name: getattr(row, name) for name in values if getattr(row, name) != values[name]}
    if not before:
        return
    for name in before:
        setattr(row, name, values[name])
    row.save(update_fields=list(before))
    after = {name: getattr(row, name) for name in before}  # as saved: masked
    record(actor, action, target, label, asset=asset, before=before, after=after)
