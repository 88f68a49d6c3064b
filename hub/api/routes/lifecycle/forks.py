from typing import Any

from rest_framework import serializers

from assets.actions.permissions import find_asset
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, WithStatus, operation
from hub.api.routes.assets import ChangedAssetOut
from hub.api.routes.lifecycle.files import file_text
from hub.api.shapes.differences import DifferenceOut, StateOut
from hub.api.shapes.fields import MAX_INT, Input, NoteIn, Output, Text, optional
from reviews.actions.forks import Origin, find_origin, fork_asset
from reviews.actions.merging import Preview, merge_fork, preview_merge
from reviews.merges import MAX_ENTRIES, Resolution
from reviews.models import Proposal


class ForkIn(Input):
    team = optional(64, "The slug of another team of yours. Not for an agent's key")
    name = optional(200)
    share = serializers.BooleanField(default=False, help_text="Ask to share it with that team")


class ForkOut(ChangedAssetOut):
    team = serializers.CharField()

    def to_representation(self, instance: tuple[Asset, Proposal | None]) -> Data:
        return super().to_representation(instance) | {"team": instance[0].team.slug}


@operation(body=ForkIn, returns=ForkOut, statuses=(201,))
def make_fork(actor: Actor, data: Data, id: str) -> tuple[Asset, Proposal | None]:
    """Copy an asset's live entries into a private asset of your own.

    A fork in another team is read with a key for that team.
    """
    return fork_asset(actor, find_asset(actor, id), **data)


class OriginOut(Output):
    id = serializers.CharField(source="asset.pk")
    name = serializers.CharField(source="asset.name")
    team = serializers.CharField(source="asset.team.slug")
    version = serializers.IntegerField(allow_null=True, help_text="That was forked")
    forked_at = serializers.DateTimeField(source="fork.created_at")


@operation(returns=OriginOut)
def read_origin(actor: Actor, data: Data, id: str) -> Origin:
    """Read where a fork came from.

    404 if the asset is no fork, or if you may not read its origin.
    """
    return find_origin(actor, find_asset(actor, id))


class MergeConflictOut(Output):
    id = serializers.CharField(source="item.id", help_text="Changes when any side does")
    cause = serializers.CharField(source="item.conflict")
    path = serializers.CharField(source="item.path")
    conflicting_fields = serializers.ListField(source="item.fields", child=serializers.CharField())
    base = StateOut(allow_null=True)
    origin = StateOut(source="item.origin", allow_null=True)
    fork = StateOut(source="item.fork", allow_null=True)
    text = serializers.CharField(
        source="item.text", allow_null=True, help_text="Merged, with conflict markers"
    )


class MergePreviewOut(Output):
    origin = OriginOut()
    version = serializers.IntegerField(source="origin.fork.asset.version", help_text="The fork's")
    changes = DifferenceOut(many=True)
    conflicts = MergeConflictOut(many=True)
    more = serializers.BooleanField(help_text="Whether changes are left for a further merge")
    proposal = serializers.CharField(
        source="proposal.pk", allow_null=True, help_text="An earlier merge that still waits"
    )


@operation(returns=MergePreviewOut)
def read_merge(actor: Actor, data: Data, id: str) -> Preview:
    """See what merging a fork would propose to its origin, and what conflicts."""
    return preview_merge(actor, find_asset(actor, id))


class MergeChoiceIn(Input):
    id = Text(max_length=100, help_text="The conflict's")
    take = serializers.ChoiceField(["origin", "fork"], required=False)
    text = file_text(required=False)


class MergeIn(NoteIn):
    version = serializers.IntegerField(
        min_value=0, max_value=MAX_INT, required=False, help_text="The fork's. 409 if it moved on"
    )
    resolutions = serializers.ListField(child=MergeChoiceIn(), max_length=MAX_ENTRIES, default=list)

    def validate_resolutions(self, rows: list[dict[str, Any]]) -> dict[str, Resolution]:
        return {row.pop("id"): Resolution(**row) for row in rows}


class MergeOut(Output):
    state = serializers.ChoiceField(["pending", "nothing_to_merge"])
    origin = OriginOut()
    proposal = serializers.CharField(allow_null=True, help_text="In the origin's team")


@operation(body=MergeIn, returns=MergeOut, statuses=(201, 200))
def propose_merge(actor: Actor, data: Data, id: str) -> WithStatus:
    """Propose a fork's changes to its origin.

    409 until each conflict has a resolution: `take` a side, or give your own `text`.
    200 if there is nothing to merge.
    """
    origin, proposal = merge_fork(actor, find_asset(actor, id), **data)
    if proposal is None:
        return WithStatus(200, {"state": "nothing_to_merge", "origin": origin, "proposal": None})
    return WithStatus(201, {"state": "pending", "origin": origin, "proposal": proposal.pk})
