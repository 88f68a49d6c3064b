"""The tools that every door offers. A new kind of asset adds its module to `TOOLS`."""

from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from assets.actions.permissions import require
from assets.models import Asset
from hub.accounts.actors import Actor, require_writer
from hub.errors import Forbidden, Invalid
from hub.tools import skills, wikis
from hub.tools.code import tools as code
from hub.tools.definitions import Data, Tool

TOOLS: tuple[Tool, ...] = (*wikis.TOOLS, *skills.TOOLS, *code.TOOLS)


def tools_for(kind: str) -> list[Tool]:
    return [tool for tool in TOOLS if tool.kind == kind]


def only_reads(name: str) -> bool:
    return all(tool.read_only for tool in TOOLS if tool.name == name)


def require_offered(name: str, offered: Sequence[Tool] | None = None) -> Tool:
    """What is no tool, such as a sync or a deletion, is forbidden whatever the asset."""
    offered = TOOLS if offered is None else offered
    found = next((tool for tool in offered if tool.name == name), None)
    if found is None:
        names = ", ".join(dict.fromkeys(tool.name for tool in offered)) or "-"
        message = _("This tool is not offered. Choose one of: %(names)s.")
        raise Forbidden(message % {"names": names})
    return found


def require_offered_for(
    actor: Actor, asset_id: str, name: str, offered: Sequence[Tool] | None = None
) -> None:
    """Refused whether or not the asset is there. One that may be read narrows the advice."""
    offered = TOOLS if offered is None else offered
    if all(tool.name != name for tool in offered):
        kinds = Asset.objects.restrict(actor).filter(pk=asset_id).values_list("kind", flat=True)
        require_offered(name, [tool for tool in offered if tool.kind in kinds] or offered)


def _find_tool(name: str, asset: Asset | None) -> Tool:
    """Kinds of asset may each have a tool of the same name."""
    found = require_offered(name, tools_for(asset.kind) if asset else None)
    if found.kind and asset is None:
        raise Invalid(_("This tool needs the id of an asset."), "asset")
    return found


def call_tool(actor: Actor, asset: Asset | None, name: str, params: Mapping[str, object]) -> Data:
    if asset:
        require(actor, "read", asset)
    tool = _find_tool(name, asset)
    if not tool.read_only:
        require_writer(actor)
    return tool.function(actor, asset, tool.read(params))
