"""TencentDB Agent Memory's knowledge tools, in its own wire format, over the hub's registry."""

import re

from django.http import HttpRequest
from django.utils.translation import gettext as _

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.compat.wire import SERVICE_ID, Data, Dialect
from hub.db.queries import find
from hub.errors import Invalid
from hub.tools import registry
from hub.tools.definitions import Tool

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


def _check_service_id(request: HttpRequest) -> None:
    if not _ID.fullmatch(request.headers.get(SERVICE_ID, "")):
        raise Invalid(_("Send the header x-tdai-service-id: 1 to 200 letters, digits, - or _."))


# These routes have no `request_id`, and a refusal's `data` is null.
DIALECT = Dialect(
    success=lambda data: {"code": 0, "message": "ok", "data": data},
    failure=lambda refusal: {"code": refusal.code, "message": refusal.message, "data": None},
    check_headers=_check_service_id,
)
