"""TencentDB Agent Memory's knowledge tools, in its own wire format, over the hub's registry."""

import io
import logging
import re
from collections.abc import Callable
from dataclasses import replace

from django.http import HttpResponseBase, JsonResponse
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.views import APIView

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.api.endpoints import AnyAccept
from hub.api.errors import render_error
from hub.api.parsers import CleanJSONParser
from hub.db.queries import find
from hub.errors import HubError, Invalid
from hub.tools import registry
from hub.tools.definitions import Data, Tool

logger = logging.getLogger(__name__)

# The kinds of asset that the format knows, each with its name there.
TYPES = {Asset.Kind.WIKI.value: "wiki", Asset.Kind.CODE.value: "code-graph"}

_ID = re.compile(r"[A-Za-z0-9_-]{1,200}")


def _offered(*kinds: str) -> list[Tool]:
    return [tool for kind in kinds for tool in registry.tools_for(kind) if tool.read_only]


def _string(body: Data, name: str) -> str:
    if not isinstance(value := body.get(name), str) or not value:
        raise Invalid(_("%(field)s is required, as a string.") % {"field": name})
    return value


def _knowledge_id(body: Data) -> str:
    if not _ID.fullmatch(value := _string(body, "knowledge_id")):
        raise Invalid(_("knowledge_id must be the id of an asset."))
    return value


def _find(actor: Actor, id: str) -> Asset:
    return find(Asset.objects.restrict(actor).select_related("owner"), pk=id, kind__in=TYPES)


def list_tools(actor: Actor, body: Data) -> Data:
    asset = _find(actor, _knowledge_id(body))
    return {
        "knowledge_id": asset.pk,
        "type": TYPES[asset.kind],
        "name": asset.name,
        "summary": asset.description or None,
        "status": registry.call_tool(actor, asset, "get_info", {})["status"],
        "tools": [
            {"name": tool.name, "description": tool.description, "params": tool.wire_params()}
            for tool in _offered(asset.kind)
        ],
    }


def call_tool(actor: Actor, body: Data) -> Data:
    id, name = _knowledge_id(body), _string(body, "tool_name")
    if not isinstance(params := body.get("params"), dict):
        raise Invalid(_("params is required, as an object. Send {} if there are none."))
    # The format refuses the tool before it looks for the asset.
    registry.require_offered_for(actor, id, name, _offered(*TYPES))
    asset = _find(actor, id)
    registry.require_offered(name, _offered(asset.kind))
    result = registry.call_tool(actor, asset, name, params)
    return {key: result[key] for key in ("text", "isError")} if "isError" in result else result


def _envelope(code: int, message: str, data: Data | None = None) -> JsonResponse:
    return JsonResponse(
        {"code": code, "message": message, "data": data},
        status=code or 200,
        headers={"WWW-Authenticate": "Bearer"} if code == 401 else None,
        json_dumps_params={"ensure_ascii": False},
    )


def route(function: Callable[[Actor, Data], Data]) -> Callable[..., HttpResponseBase]:
    class Route(APIView):
        http_method_names = ["post"]
        content_negotiation_class = AnyAccept
        schema = None

        def post(self, request: Request) -> JsonResponse:
            if not _ID.fullmatch(request.headers.get("x-tdai-service-id", "")):
                raise Invalid(
                    _("Send the header x-tdai-service-id: 1 to 200 letters, digits, - or _.")
                )
            actor, _key = request.auth  # type: ignore[misc]
            # Whatever the content type: a model that writes `curl -d` often forgets it.
            body = CleanJSONParser().parse(io.BytesIO(request.body))
            if not isinstance(body, dict):
                raise Invalid(_("Expected a JSON object."))
            return _envelope(0, "ok", function(replace(actor, unattended=True), body))

        def handle_exception(self, exc: Exception) -> JsonResponse:  # type: ignore[override]
            if refusal := render_error(exc, {}):
                return _envelope(refusal.status_code, refusal.data["error"]["message"])
            logger.exception("A tool call failed", exc_info=exc)
            return _envelope(HubError.status, _("The hub failed at this. Its log has the cause."))

    return Route.as_view()
