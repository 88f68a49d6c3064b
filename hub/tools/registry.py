"""The tools that every door offers. A new kind of asset adds its module to `TOOLS`."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from assets.actions.permissions import require
from assets.models import Asset
from hub.accounts.actors import Actor, require_writer
from hub.errors import NotFound
from hub.tools import skills, wikis
from hub.tools.definitions import Data, Tool

TOOLS: tuple[Tool, ...] = (*wikis.TOOLS, *skills.TOOLS)


def tools_for(kind: str) -> list[Tool]:
    return [tool for tool in TOOLS if tool.kind == kind]


def find_tool(kind: str, name: str) -> Tool:
    for tool in tools_for(kind):
        if tool.name == name:
            return tool
    names = ", ".join(tool.name for tool in tools_for(kind)) or "-"
    raise NotFound(_("This asset has no such tool. It has: %(names)s.") % {"names": names})


def call_tool(actor: Actor, asset: Asset, name: str, params: Mapping[str, object]) -> Data:
    require(actor, "read", asset)
    tool = find_tool(asset.kind, name)
    if not tool.read_only:
        require_writer(actor)
    return tool.function(actor, asset, tool.read(params))
