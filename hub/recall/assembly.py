"""What the steps of one recall share."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from assets.models import Binding, Task
from assets.search.pools import Query
from assets.search.scoring import Match
from hub.accounts.actors import Actor
from hub.recall.items import Item
from hub.recall.models import Reason
from hub.recall.received import Received
from hub.recall.requests import RecallRequest


@dataclass(frozen=True)
class Assembly:
    actor: Actor
    request: RecallRequest
    task: Task | None
    query: Query  # the request as a search, with the task's scope and the pins
    bindings: list[Binding]
    received: Received
    notices: list[str] = field(default_factory=list)
    left_out: list[dict[str, Any]] = field(default_factory=list)  # as Pack has it

    def fitting(self, items: Iterable[Item], room: int) -> list[Item]:
        """Those that the session lacks and that fit whole. The others are noted as left out."""
        placed = []
        for item in items:
            if self.received.has(item):
                self.leave_out(item, Reason.ALREADY_SENT)
            elif item.tokens > room:
                self.leave_out(item, Reason.BUDGET)
            else:
                placed.append(item)
                room -= item.tokens
        return placed

    def leave_out(self, what: Item | Match, reason: Reason, other: Item | None = None) -> None:
        self.left_out.append(
            {
                "asset": what.asset_id,
                "revision": what.revision_id,
                "reason": reason,
                "score": what.score and round(what.score, 4),
                "parts": {name: round(part, 4) for name, part in what.parts.items()},
                "other": other and other.revision_id,
            }
        )
