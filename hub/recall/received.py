"""What a session has received, and so need not be sent again."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hub.accounts.actors import Actor
from hub.db.prepared import fetch
from hub.recall.items import Item
from hub.recall.models import PackItem
from hub.recall.requests import RecallRequest
from hub.text.secrets import mask

_BY_LENGTH = [PackItem.Form.SUMMARY, PackItem.Form.CUT, PackItem.Form.FULL]

_SINCE_RESEND = """
    WITH packs AS MATERIALIZED (
        SELECT id, resend, created_at FROM recall_pack
        WHERE user_id = %(user)s::bigint AND session = %(session)s AND NOT (session = '')
            AND (team_id = %(team)s::bigint AND NOT playground) IS TRUE
            AND agent_id IS NOT DISTINCT FROM %(agent)s::bigint
    )
    SELECT coalesce((SELECT entry_id FROM assets_revision WHERE id = revision_id), asset_id),
        standing, form
    FROM packs, LATERAL (SELECT * FROM recall_packitem WHERE pack_id = packs.id OFFSET 0) item
    WHERE created_at >= (SELECT coalesce(max(created_at), '-infinity') FROM packs WHERE resend)
    ORDER BY item.id
"""


@dataclass(frozen=True)
class Received:
    # By item id, the standing and the form that it had when it was last sent.
    last: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def has(self, item: Item) -> bool:
        """As it stands now, and at least as much of it."""
        standing, form = self.last.get(item.id, (None, ""))
        return standing == item.standing and _BY_LENGTH.index(form) >= _BY_LENGTH.index(item.form)


def received_by(actor: Actor, request: RecallRequest) -> Received:
    if not request.session or request.resend:
        return Received()
    who = {"user": actor.user.pk, "team": actor.team.pk, "agent": actor.agent and actor.agent.pk}
    rows = fetch(_SINCE_RESEND, who | {"session": mask(request.session)})
    return Received({item: (standing, form) for item, standing, form in rows})
