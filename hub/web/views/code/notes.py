"""What the team knows about some code, and the form that adds to it."""

from collections.abc import Sequence
from typing import Any

from assets.actions.assets import team_memory
from assets.actions.permissions import may
from assets.kinds.code.graphs import View
from assets.models import Revision, Symbol
from hub.recall.code_notes import notes_on


def notes(view: View, symbols: Sequence[Symbol], paths: Sequence[str], path: str) -> dict[str, Any]:
    shared = team_memory(view.asset.team)
    # A scope's path is a glob, which has no way to spell its own wildcard but `?`.
    draft = {"repo": view.checkout.repo, "path": path.replace("*", "?")}
    return {
        "notes": notes_on(view, symbols, [path, *paths]),
        "team_memory": shared,
        "direct": may(view.actor, "publish", shared),
        "draft": draft | {"type": Revision.Type.CONSTRAINT},
    }
