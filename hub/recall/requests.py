from dataclasses import dataclass, field
from datetime import datetime

from assets.scopes import Scope

DEFAULT_BUDGET = 2000


@dataclass(frozen=True)
class RecallRequest:
    query: str
    session: str = ""
    task: str = ""
    scope: Scope = field(default_factory=Scope)
    as_of: datetime | None = None
    budget_tokens: int = DEFAULT_BUDGET
    task_kind: str = ""  # told from the query unless it is given
    resend: bool = False
    playground: bool = False
    # Inside a transaction that will be rolled back, nothing waits for a remote decision.
    scorer_only: bool = False

    @property
    def item_cap(self) -> int:
        """No one item takes more than half of a budget that has room for two."""
        return max(self.budget_tokens // 2, 200)
