"""Change who reads an asset. Narrowing is immediate; widening is publishing."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from assets.actions.assets import (
    check_visibility,
    create_asset,
    describe_asset,
    open_to_agents,
    store_visibility,
)
from assets.actions.grants import Grantee, grant
from assets.actions.permissions import lock_asset, may, require
from assets.models import Asset
from hub.accounts.actors import Actor
from reviews.actions.proposals import (
    close_proposal,
    hide_settled_shares,
    leave_out_withdrawn,
    open_proposal,
    pending_share,
    renew_share,
    share_findings,
)
from reviews.models import Proposal

_WIDTH = Asset.Visibility.values.index


@transaction.atomic
def set_visibility(
    actor: Actor, asset: Asset, visibility: str, origin: str = Proposal.Origin.WRITE
) -> Proposal | None:
    """Returns the proposal if the change waits for review."""
    lock_asset(asset)
    widening = _WIDTH(visibility) > _WIDTH(asset.visibility)
    # An agent may ask to share an asset of its own.
    if actor.in_person or asset.shared or not may(actor, "publish", asset):
        require(actor, "manage", asset)
    if waiting := pending_share(asset):
        if waiting.visibility == visibility:
            return waiting
        close_proposal(actor, waiting, Proposal.State.CANCELLED)
    if visibility == asset.visibility:
        return None
    if not asset.shared:
        leave_out_withdrawn(actor, asset)
    if not widening or (actor.is_reviewer and not actor.team.require_second_person):
        store_visibility(actor, asset, visibility)
        return None
    check_visibility(asset, visibility)
    kind, findings = Proposal.Kind.SHARE, share_findings(asset)
    return open_proposal(actor, asset, kind, (), findings, visibility=visibility, origin=origin)


@transaction.atomic
def add_grant(actor: Actor, asset: Asset, grantee: Grantee) -> None:
    grant(actor, asset, grantee)
    waiting = pending_share(asset)
    if waiting and waiting.visibility == Asset.Visibility.RESTRICTED:  # whom it names is judged too
        renew_share(actor, asset)


@transaction.atomic
def add_asset(
    actor: Actor,
    kind: str,
    name: str,
    visibility: str = "private",
    description: str = "",
    grants: Sequence[Grantee] = (),
) -> tuple[Asset, Proposal | None]:
    asset = create_asset(actor, kind, name, description=description)
    for grantee in grants:
        grant(actor, asset, grantee)
    return asset, set_visibility(actor, asset, visibility)


def _describe(actor: Actor, asset: Asset, values: dict[Any, str]) -> None:
    before = asset.name, asset.description
    describe_asset(actor, asset, **values)
    if (asset.name, asset.description) == before:
        return
    if not asset.shared:
        hide_settled_shares(asset)
    renew_share(actor, asset)


@transaction.atomic
def update_asset(actor: Actor, asset: Asset, **values: Any) -> Proposal | None:
    """Set `name`, `description`, `open_to_agents` or `visibility`."""
    if wording := {name: values[name] for name in ("name", "description") if name in values}:
        _describe(actor, asset, wording)
    if "open_to_agents" in values:
        open_to_agents(actor, asset, values["open_to_agents"])
    return set_visibility(actor, asset, values["visibility"]) if "visibility" in values else None
