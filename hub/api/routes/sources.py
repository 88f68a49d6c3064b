from django.core.exceptions import RequestDataTooBig
from django.db.models import QuerySet
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from rest_framework import serializers

from hub.accounts.actors import Actor
from hub.api.endpoints import Data, WithStatus, endpoint, operation
from hub.api.errors import too_large
from hub.api.shapes.fields import Input, Output, PageIn, Text, optional, username
from hub.errors import HubError
from hub.sources import actions
from hub.sources.models import Source
from hub.sources.schedule import MAX_INTERVAL, MIN_INTERVAL
from hub.sources.webhooks import actions as webhooks
from hub.sources.webhooks.deliveries import Delivery


class SourceChangeIn(Input):
    url = Text(
        max_length=2000, required=False, help_text="Another host removes the stored token or key"
    )
    branch = optional(200, "Or a tag or a commit. Empty: the default branch")
    folder = optional(1000, "Empty: the whole repository")
    token = optional(4000, "Or `user:password`. Never shown again. Empty removes it")
    deploy_key = optional(
        16000, "For SSH: a private key. Never shown again. Empty, or none yet: the hub makes one"
    )
    host_key = optional(
        8000, "For SSH: the host's `SHA256:` fingerprint or public key. Empty: pin the next seen"
    )
    kind = serializers.ChoiceField(
        Source.Kind.choices, required=False, allow_blank=True, help_text="Empty: skills or a wiki"
    )
    name = optional(200, "For a new wiki or graph, or a lone skill")
    share = serializers.BooleanField(required=False)
    open_to_agents = serializers.BooleanField(required=False)
    prune = serializers.BooleanField(required=False)
    interval = serializers.IntegerField(
        min_value=MIN_INTERVAL,
        max_value=MAX_INTERVAL,
        required=False,
        allow_null=True,
        help_text="Seconds between runs. Null: only when asked",
    )


class SourceIn(SourceChangeIn):
    url = Text(max_length=2000, help_text="The HTTPS or SSH clone URL, or a folder's web page")


class SyncIn(Input):
    propose_again = serializers.BooleanField(
        default=False, help_text="Also propose what was rejected in review"
    )


class GitSourceOut(Output):
    id = serializers.CharField()
    owner = username("membership.user")
    url = serializers.CharField()
    branch = serializers.CharField()
    folder = serializers.CharField()
    has_token = serializers.BooleanField()
    public_key = serializers.CharField(help_text="Of the deploy key: add it to the repository")
    host_key = serializers.CharField(help_text="The pinned fingerprint")
    has_webhook = serializers.BooleanField()
    kind = serializers.CharField()
    name = serializers.CharField()
    share = serializers.BooleanField()
    open_to_agents = serializers.BooleanField()
    prune = serializers.BooleanField()
    interval = serializers.IntegerField(allow_null=True)
    state = serializers.ChoiceField(Source.State.choices)
    error = serializers.CharField(help_text="Why the last run failed")
    commit = serializers.CharField(help_text="The last that was imported")
    last_import = serializers.CharField(source="report_id", allow_null=True, help_text="Its id")
    last_run_at = serializers.DateTimeField(source="ran_at", allow_null=True)
    next_run_at = serializers.DateTimeField(allow_null=True)


class WebhookOut(Output):
    url = serializers.CharField(help_text="Where the git host sends its push events")
    secret = serializers.CharField(help_text="Shown only now")


def webhook_url(base_url: str, source: Source) -> str:
    return base_url + reverse("source-push", args=[source.pk])


@operation(query=PageIn, returns=GitSourceOut)
def list_sources(actor: Actor, data: Data) -> QuerySet[Source]:
    """List your git sources, newest first. An admin also gets those that share with the team."""
    return Source.objects.restrict(actor).order_by("-created_at")


@operation(body=SourceIn, returns=GitSourceOut, statuses=(201, 200))
def add_source(actor: Actor, data: Data) -> WithStatus:
    """Import skills, a wiki or code from a git repository, once or on a schedule.

    The first run starts at once: read the source until its `state` is no longer `syncing`. If you
    have a source with this URL, branch and folder, that one is changed and run, with status 200.
    """
    source, is_new = actions.add_source(actor, **data)
    return WithStatus(201 if is_new else 200, source)


@operation(returns=GitSourceOut)
def read_source(actor: Actor, data: Data, id: str) -> Source:
    """Read a source's settings and the result of its last run."""
    return actions.find_source(actor, id)


@operation(body=SourceChangeIn, returns=GitSourceOut)
def change_source(actor: Actor, data: Data, id: str) -> Source:
    """Change your source. A change of anything but the interval starts a run."""
    return actions.update_source(actor, actions.find_source(actor, id), **data)


@operation(statuses=(204,))
def remove_source(actor: Actor, data: Data, id: str) -> None:
    """Remove a source and its secrets. What it imported stays."""
    actions.remove_source(actor, actions.find_source(actor, id))


@operation(body=SyncIn, returns=GitSourceOut, statuses=(202,))
def sync_source(actor: Actor, data: Data, id: str) -> Source:
    """Run your source now. An admin may also run one that shares with the team."""
    return actions.sync_now(actor, actions.find_source(actor, id), data["propose_again"])


@operation(returns=WebhookOut, statuses=(201,), secret=True)
def renew_webhook(actor: Actor, data: Data, id: str) -> Data:
    """Make a secret with which a git host can have your source run on each push.

    An earlier secret stops working.
    """
    source = actions.find_source(actor, id)
    secret = webhooks.renew_webhook(actor, source)
    return {"url": webhook_url(data["base_url"], source), "secret": secret}


@operation(statuses=(204,))
def remove_webhook(actor: Actor, data: Data, id: str) -> None:
    """Switch your source's webhook off."""
    webhooks.remove_webhook(actor, actions.find_source(actor, id))


@csrf_exempt
@require_POST
def receive_push(request: HttpRequest, id: str) -> JsonResponse:
    """No operation: it takes no key, and its signature is of the body's very bytes."""
    try:
        syncing = webhooks.receive(id, Delivery(request.headers, request.body))
    except (HubError, RequestDataTooBig) as error:
        refusal = too_large(error) or error
        assert isinstance(refusal, HubError)
        return JsonResponse(refusal.body(), status=refusal.status)
    return JsonResponse({"syncing": syncing}, status=202 if syncing else 200)


ROUTES = {
    "sources": endpoint(get=list_sources, post=add_source),
    "sources/<str:id>": endpoint(get=read_source, patch=change_source, delete=remove_source),
    "sources/<str:id>/sync": endpoint(post=sync_source),
    "sources/<str:id>/webhook": endpoint(post=renew_webhook, delete=remove_webhook),
}
