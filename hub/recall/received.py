"""What a session has received, and so need not be sent again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from assets.models import Entry
from hub.accounts.actors import Actor
from hub.db.prepared import fetch
from hub.recall.items import CITING, Item
from hub.recall.models import PackItem
from hub.recall.requests import RecallRequest
from hub.text.secrets import mask

_BY_LENGTH: list[str] = [PackItem.Form.SUMMARY, PackItem.Form.CUT, PackItem.Form.FULL]

_SINCE_RESEND = """
    WITH packs AS MATERIALIZED (
        SELECT id, resend, created_at FROM recall_pack
        WHERE user_id = %(user)s::bigint AND session = %(session)s AND NOT (session = '')
            AND (team_id = %(team)s::bigint AND NOT playground) IS TRUE
            AND agent_id IS NOT DISTINCT FROM %(agent)s::bigint
            AND (id = ANY(%(packs)s::varchar[])) IS NOT FALSE
    )
    SELECT coalesce(entry.id, item.asset_id), standing, form,
        entry.withdrawn_at, (SELECT max(created_at) FROM packs)
    FROM packs
    CROSS JOIN LATERAL (SELECT * FROM recall_packitem WHERE pack_id = packs.id OFFSET 0) item
    LEFT JOIN LATERAL (
        SELECT id, withdrawn_at FROM assets_entry
        WHERE id = (SELECT entry_id FROM assets_revision WHERE id = item.revision_id) OFFSET 0
    ) entry ON true
    WHERE created_at >= (SELECT coalesce(max(created_at), '-infinity') FROM packs WHERE resend)
    ORDER BY item.id
"""


@dataclass(frozen=True)
class Received:
    # By item id, the standing and the form that it had when it was last sent.
    last: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    gone: Sequence[str] = ()  # the ids of those that were withdrawn since its last pack

    def has(self, item: Item) -> bool:
        """As it stands now, and at least as much of it."""
        standing, form = self.last.get(item.id, (None, ""))
        return standing == item.standing and _BY_LENGTH.index(form) >= _BY_LENGTH.index(item.form)


def received_by(actor: Actor, request: RecallRequest) -> Received:
    if not request.session or request.resend:
        return Received()
    who = {"user": actor.user.pk, "team": actor.team.pk, "agent": actor.agent and actor.agent.pk}
    which = {"session": mask(request.session), "packs": request.received_packs}  # None: all
    rows = fetch(_SINCE_RESEND, who | which)
    last = {item: (standing, form) for item, standing, form, *_times in rows}
    gone = {item for item, *_how, withdrawn, latest in rows if withdrawn and withdrawn > latest}
    if cited := [one for row in rows if row[1].startswith(CITING) for one in row[1].split()[2:]]:
        withdrawn = Entry.objects.filter(pk__in=cited, withdrawn_at__gt=rows[0][-1])
        gone.update(withdrawn.values_list("pk", flat=True))
    return Received(last, sorted(gone))
