"""The tools that every door offers. A new kind of asset adds its module to `TOOLS`."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from assets.actions.permissions import require
from assets.models import Asset
from hub.accounts.actors import Actor, require_writer
from hub.errors import Invalid, NotFound
from hub.tools import skills, wikis
from hub.tools.definitions import Data, Tool

TOOLS: tuple[Tool, ...] = (*wikis.TOOLS, *skills.TOOLS)


def tools_for(kind: str) -> list[Tool]:
    return [tool for tool in TOOLS if tool.kind == kind]


def only_reads(name: str) -> bool:
    return all(tool.read_only for tool in TOOLS if tool.name == name)


def _find_tool(name: str, asset: Asset | None) -> Tool:
    """Kinds of asset may each have a tool of the same name."""
    offered = tools_for(asset.kind) if asset else list(TOOLS)
    found = next((tool for tool in offered if tool.name == name), None)
    if found is None:
        names = ", ".join(dict.fromkeys(tool.name for tool in offered)) or "-"
        raise NotFound(_("No such tool here. Choose one of: %(names)s.") % {"names": names})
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
