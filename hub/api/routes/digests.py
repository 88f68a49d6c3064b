from rest_framework import serializers

from assets.digests import Cause
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import Input, Output
from hub.pipeline.digests.actions import find_wiki, start_digest, stop_digest
from hub.pipeline.digests.status import State, Status, status_of


class DigestIn(Input):
    afresh = serializers.BooleanField(
        default=False, help_text="Read every page again, and propose what was declined too"
    )


class UnreadPageOut(Output):
    path = serializers.CharField()
    reason = serializers.CharField()


class LapseOut(Output):
    path = serializers.CharField()
    cause = serializers.ChoiceField(Cause.choices)


class StalePageOut(Output):
    id = serializers.CharField()
    path = serializers.CharField()
    edited = serializers.BooleanField(help_text="By a person, so no run replaces it")
    sources = LapseOut(many=True, help_text="Those that are no longer as it found them")


class DigestOut(Output):
    has_model = serializers.BooleanField()
    state = serializers.ChoiceField(State.values)
    error = serializers.CharField(help_text="Of the run's last attempt, if that failed")
    paused_until = serializers.DateTimeField(allow_null=True)
    sources = serializers.IntegerField(help_text="Pages to be digested")
    read = serializers.IntegerField(help_text="Those that the model has read as they now are")
    dropped = serializers.IntegerField(help_text="Statements that their page did not bear out")
    pages = serializers.IntegerField(help_text="Published pages under `_digest/`")
    failed = UnreadPageOut(many=True)
    stale = StalePageOut(many=True)
    proposals = serializers.ListField(child=serializers.CharField(), help_text="That are pending")


@operation(returns=DigestOut)
def read_digest(actor: Actor, data: Data, id: str) -> Status:
    """See how far a wiki's digest has got, and which of its pages are stale."""
    return status_of(actor, find_wiki(actor, id))


@operation(body=DigestIn, returns=DigestOut, statuses=(202,))
def run_digest(actor: Actor, data: Data, id: str) -> Status:
    """Have the team's model propose summaries, concept pages and an index for a wiki.

    It reads only what is new or has changed. 409 if the team has no model.
    """
    asset = find_wiki(actor, id)
    start_digest(actor, asset, data["afresh"])
    return status_of(actor, asset)


@operation(returns=DigestOut)
def end_digest(actor: Actor, data: Data, id: str) -> Status:
    """Stop a run of a wiki's digest. The next one goes on from there."""
    asset = find_wiki(actor, id)
    stop_digest(actor, asset)
    return status_of(actor, asset)


ROUTES = {"assets/<str:id>/digest": endpoint(get=read_digest, post=run_digest, delete=end_digest)}
