"""Assemble a Memory Pack: access, scope, bindings, ranking, budget."""

from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import Q, QuerySet

from assets.actions.bindings import binding_pins, own_bindings
from assets.actions.tasks import task_pins, use_task
from assets.models import Revision
from assets.models.assets import asset_ids
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.recall.bound import bound_items
from hub.recall.items import FRAME_TOKENS, Item, render
from hub.recall.models import Pack, PackItem
from hub.recall.requests import RecallRequest
from hub.recall.retrieved import retrieved_items
from hub.text.secrets import mask
from hub.text.tokens import estimate_tokens

KEPT_QUERY_LENGTH = 4000


@dataclass(frozen=True)
class Recalled:
    pack: Pack
    context: str
    items: list[Item]
    notices: list[str]


def recall(actor: Actor, request: RecallRequest) -> Recalled:
    task = use_task(actor, request.task) if request.task else None
    pins = {}
    if task:
        pins = task_pins(actor, task)
        request = replace(request, scope=Scope(**task.scope | request.scope.stated()))
    bindings = own_bindings(actor)
    pins |= binding_pins(actor, bindings)

    room = request.budget_tokens - FRAME_TOKENS
    items, notices = bound_items(actor, bindings, request, pins, room)
    room -= sum(item.tokens for item in items)
    items += retrieved_items(actor, bindings, request, pins, items, room)
    context = render(items)

    with transaction.atomic():
        pack = Pack.objects.create(
            team=actor.team,
            user=actor.user,
            agent=actor.agent,
            session=request.session,
            task=task,
            query=mask(request.query)[:KEPT_QUERY_LENGTH],
            scope=request.scope.stated(),
            as_of=request.as_of,
            playground=request.playground,
            budget_tokens=request.budget_tokens,
            tokens=estimate_tokens(context),
        )
        kept = ("asset", "revision", "version", "form", "why", "score", "tokens")
        PackItem.objects.bulk_create(
            PackItem(pack=pack, **{name: getattr(item, name) for name in kept}) for item in items
        )
    return Recalled(pack, context, items, notices)


def stored_items(actor: Actor, pack: Pack) -> QuerySet[PackItem]:
    """What the pack held, less what the actor may no longer read."""
    readable = Q(revision__in=Revision.objects.restrict(actor)) | Q(
        revision=None, asset__in=asset_ids(actor)
    )
    return pack.items.filter(readable).select_related("asset", "revision__entry")
