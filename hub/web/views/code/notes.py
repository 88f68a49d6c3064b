"""What the team knows about some code, and the form that adds to it."""

from collections.abc import Sequence
from typing import Any

from assets.actions.assets import team_memory
from assets.actions.permissions import may
from assets.kinds.code.facts import FILE
from assets.kinds.code.graphs import View
from assets.kinds.code.mentions import mentions
from assets.models import Revision, Symbol
from hub.recall.code_notes import notes_on

Type = Revision.Type
# Those that `notes_on` gives: for their scope, and only if they name the symbol.
_BY_SCOPE = Type.CONSTRAINT, Type.DECISION, Type.REJECTED_APPROACH
_BY_NAME = Type.DIAGNOSIS, Type.FACT


def _opening(symbols: Sequence[Symbol]) -> str:
    """Words that name the symbol. Some have none, such as a route."""
    if not symbols or (first := symbols[0]).position == FILE:
        return ""
    text = f"`{first.qualified}` "
    is_named = any(one.is_symbol(first.file.path, first.qualified) for one in mentions(text))
    return text if is_named else ""


def notes(view: View, symbols: Sequence[Symbol], paths: Sequence[str], path: str) -> dict[str, Any]:
    shared = team_memory(view.asset.team)
    # A scope's path is a glob, which has no way to spell its own wildcard but `?`.
    draft = {"repo": view.checkout.repo, "path": path.replace("*", "?")}
    opening = _opening(symbols)
    types = (*_BY_SCOPE, *_BY_NAME) if opening else _BY_SCOPE
    return {
        "offered_types": [(one.value, one.label) for one in types],
        "notes": notes_on(view, symbols, [path, *paths]),
        "team_memory": shared,
        "direct": may(view.actor, "publish", shared),
        "draft": draft | {"type": Type.CONSTRAINT, "text": opening},
    }
