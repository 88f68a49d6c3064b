"""Change who reads an asset. Narrowing is immediate; widening is publishing."""

from django.db import transaction

from assets.actions.assets import check_visibility, create_asset, describe_asset, store_visibility
from assets.actions.permissions import lock_asset, may, require
from assets.actions.versions import Step, publish_version
from assets.models import Asset, Entry
from hub.accounts.actors import Actor
from reviews.actions.proposals import (
    close_proposal,
    open_proposal,
    pending_share,
    renew_share,
    share_findings,
)
from reviews.models import Proposal

_WIDTH = Asset.Visibility.values.index


def _leave_out_withdrawn(actor: Actor, asset: Asset) -> None:
    """People can read a withdrawn memory. One withdrawn in private goes into private history."""
    withdrawn = asset.revisions.current().filter(
        entry__kind=Entry.Kind.ATOM, entry__withdrawn_at__isnull=False
    )
    if steps := [Step(revision.entry, revision, None) for revision in withdrawn.for_display()]:
        publish_version(actor, asset, steps, "Leave out what was withdrawn")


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
        _leave_out_withdrawn(actor, asset)
    if not widening or (actor.is_reviewer and not actor.team.require_second_person):
        store_visibility(actor, asset, visibility)
        return None
    check_visibility(asset, visibility)
    kind, findings = Proposal.Kind.SHARE, share_findings(asset)
    return open_proposal(actor, asset, kind, (), findings, visibility=visibility, origin=origin)


@transaction.atomic
def add_asset(
    actor: Actor, kind: str, name: str, visibility: str = "private", description: str = ""
) -> tuple[Asset, Proposal | None]:
    asset = create_asset(actor, kind, name, description=description)
    return asset, set_visibility(actor, asset, visibility)


@transaction.atomic
def describe(actor: Actor, asset: Asset, **values: str) -> None:
    before = asset.name, asset.description
    describe_asset(actor, asset, **values)
    if (asset.name, asset.description) != before:
        renew_share(actor, asset)
