from django.db.models import Prefetch, QuerySet
from rest_framework import serializers

from assets.models import Revision, Turn
from assets.scopes import Scope
from hub.accounts.actors import Actor, require_person
from hub.api.endpoints import Data, WithStatus, endpoint, operation
from hub.api.shapes.fields import FaultOut, Input, Output, PageIn, Text, optional, scope_out
from hub.api.shapes.memories import EvidenceOut, OutcomeOut
from hub.errors import HubError
from hub.pipeline.offers import accept_offer, decline_offer, open_offers
from hub.text.secrets import mask
from reviews.actions.submitting import Outcome

AT_ONCE = 500


class OfferFilterIn(Input):
    type = serializers.ChoiceField(Revision.Type.choices, required=False)
    repo = optional(500)


class OffersIn(PageIn, OfferFilterIn):
    pass


class QuoteOut(EvidenceOut):
    turn = serializers.CharField(source="turn_id", allow_null=True)
    session = serializers.CharField(source="turn.session_id", allow_null=True)


class OfferOut(Output):
    id = serializers.CharField(source="entry_id", help_text="The private memory's")
    asset = serializers.CharField(source="asset_id")
    type = serializers.CharField()
    text = serializers.CharField()
    scope = scope_out()
    confidence = serializers.FloatField(allow_null=True)
    evidence = QuoteOut(many=True, help_text="What is shared with it: the first")
    occurred_at = serializers.DateTimeField()


class AnswersIn(Input):
    answer = serializers.ChoiceField(["share", "keep"])
    offers = serializers.ListField(child=Text(max_length=100), min_length=1, max_length=AT_ONCE)


class AnswerOut(Output):
    id = serializers.CharField()
    state = serializers.CharField(help_text="live, pending or rejected; kept; or failed")
    proposal = serializers.CharField(allow_null=True)
    error = FaultOut(allow_null=True)


class AnswersOut(Output):
    results = AnswerOut(many=True)


@operation(query=OffersIn, returns=OfferOut)
def list_offers(actor: Actor, data: Data) -> QuerySet[Revision]:
    """List your private memories that look worth sharing, newest first."""
    turns = Prefetch("evidence__turn", Turn.objects.only("session"))
    found = open_offers(actor).select_related("entry").prefetch_related(turns)
    if kind := data.get("type"):
        found = found.filter(type=kind)
    if repo := data.get("repo"):
        found = found.filter(repo__in=[repo, Scope.of({"repo": repo}).repo])
    return found


@operation(returns=OutcomeOut)
def share_offer(actor: Actor, data: Data, id: str) -> Outcome:
    """Propose an offered memory to Team memory, with the quote that it was taken from."""
    return accept_offer(actor, id)


@operation(statuses=(204,))
def keep_offer(actor: Actor, data: Data, id: str) -> WithStatus:
    """Keep an offered memory private. You can still share it later."""
    decline_offer(actor, id)
    return WithStatus(204)


def _answer(actor: Actor, answer: str, entry_id: str) -> Data:
    try:
        if answer == "keep":
            decline_offer(actor, entry_id)
            return {"state": "kept"}
        outcome = accept_offer(actor, entry_id)
    except HubError as error:
        return {"state": "failed", **error.body()}
    return {"state": outcome.state, "proposal": outcome.proposal and outcome.proposal.pk}


@operation(body=AnswersIn, returns=AnswersOut)
def answer_offers(actor: Actor, data: Data) -> Data:
    """Share many offered memories, or keep them private. Each succeeds or fails alone."""
    require_person(actor)
    offers = dict.fromkeys(data["offers"])
    answers = [{"id": mask(one)} | _answer(actor, data["answer"], one) for one in offers]
    return {"results": answers}


ROUTES = {
    "offers": endpoint(get=list_offers, post=answer_offers),
    "offers/<str:id>/share": endpoint(post=share_offer),
    "offers/<str:id>/keep": endpoint(post=keep_offer),
}
