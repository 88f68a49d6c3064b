"""Link a task to earlier ones that share a hard anchor with it.

Links are read from the anchors that the reader may see, and never stored. So they hold whatever
order sessions came in, and nobody's cap is filled by links that are hidden from them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from assets.models import Asset, Task
from assets.models.tasks import Anchor, Stretch
from hub.accounts.actors import Actor
from hub.db.prepared import Sql, compiled, fetch, keeping_sql
from hub.text.anchors import COMMIT, ERROR, FILE, ISSUE, Found, Place, anchors_in, scoped_issue
from hub.text.secrets import mask

MAX_LINKS, MAX_OF_A_KIND = 10, 5
LATEST = 20  # for each anchor
MOST_ANCHORS = 100  # of a task that many sessions worked on: its own text's, then the latest
ENOUGH_FILES = 3


class Kind(models.TextChoices):
    SAME_WORK_ITEM = "same_work_item", _("Same work item")
    SAME_PROBLEM = "same_problem", _("Same problem")
    REUSABLE_SOP = "reusable_sop", _("Reusable procedure")


_KINDS = {
    ISSUE: Kind.SAME_WORK_ITEM,
    COMMIT: Kind.SAME_WORK_ITEM,
    ERROR: Kind.SAME_PROBLEM,
    FILE: Kind.REUSABLE_SOP,
}

_SEEN = "(a.asset_id IS NULL OR a.asset_id IN (SELECT id FROM own))"
_SHARED_ANCHORS = f"""
    WITH own AS MATERIALIZED ({{own}}),
    source AS MATERIALIZED (
        SELECT coalesce(%(task)s::varchar, (
            SELECT coalesce(s.task_id, (
                SELECT task_id FROM assets_stretch WHERE session_id = s.id
                ORDER BY start DESC LIMIT 1
            ))
            FROM assets_session s
            WHERE s.asset_id = ANY(ARRAY(SELECT id FROM own)) AND s.external_id = %(session)s
            ORDER BY s.updated_at DESC LIMIT 1
        ), '') AS id
    ),
    mine AS (
        SELECT key, repo, among, occurred_at, stretch_id IS NULL AS stated FROM assets_anchor a
        WHERE task_id = (SELECT id FROM source) AND {_SEEN}
        UNION ALL
        SELECT *, 'infinity', true
        FROM unnest(%(keys)s::varchar[], %(repos)s::text[], %(among)s::int[])
    )
    SELECT theirs.task_id, kind, label, greatest(theirs.among, first.among)
    FROM (
        SELECT key, max(repo) AS repo, max(among) AS among, min(occurred_at) AS occurred_at
        FROM mine GROUP BY key
        ORDER BY bool_or(stated) DESC, max(occurred_at) DESC, key LIMIT {MOST_ANCHORS}
    ) first, LATERAL (
        SELECT * FROM assets_anchor a
        WHERE team_id = %(team)s::bigint AND a.key = first.key
            AND a.occurred_at < least(first.occurred_at, %(as_of)s::timestamptz)
            AND task_id <> (SELECT id FROM source) AND {_SEEN}
            AND (a.repo = first.repo OR '' IN (a.repo, first.repo))
            AND (kind <> '{FILE}' OR succeeded)
        ORDER BY a.occurred_at DESC LIMIT {LATEST}
    ) theirs
    ORDER BY theirs.occurred_at DESC, label
"""


@dataclass(frozen=True)
class Link:
    task_id: str
    kind: Kind
    anchors: list[str]


def store_anchors(task: Task, found: Sequence[Found], stretch: Stretch | None = None) -> None:
    """In place of the earlier ones of this stretch, or else of the task's own text."""
    kinds = [one.kind for one in found]
    Anchor.objects.filter(task=task, stretch=stretch).delete()
    Anchor.objects.bulk_create(
        Anchor(
            team_id=task.team_id,
            task=task,
            stretch=stretch,
            asset_id=stretch.session.asset_id if stretch else None,
            kind=one.kind,
            key=one.key,
            label=one.label,
            repo=one.repo,
            among=kinds.count(one.kind),
            succeeded=stretch.ending == Stretch.Ending.CHECKED if stretch else task.finished,
            occurred_at=stretch.began_at if stretch else task.created_at,
        )
        for one in found
    )


def stated_anchors(text: str, scope: dict[str, str]) -> list[Found]:
    place = Place(scope.get("repo", ""))
    found = [*scoped_issue(scope.get("issue", ""), place), *anchors_in(text, place)]
    return list({one.key: one for one in found}.values())


def anchor_team_task(task: Task) -> None:
    """By what the whole team can read of it."""
    if not task.found:
        text = "\n".join([task.name, task.goal, task.outcome, task.handover])
        store_anchors(task, stated_anchors(text, task.scope))


@keeping_sql(lambda actor: actor.standing)
def _statement(actor: Actor) -> Sql:
    holding_sessions = Asset.objects.restrict(actor).filter(owner=actor.user).exclude(purpose="")
    own = compiled(holding_sessions.values("id"), "own")
    assert own is not None
    return Sql(_SHARED_ANCHORS.replace("{own}", own.text), own.params)


def _links(rows: list[Any]) -> list[Link]:
    shared: dict[tuple[str, Kind], dict[str, int]] = defaultdict(dict)
    for task_id, anchor_kind, label, among in rows:
        shared[task_id, _KINDS[anchor_kind]][label] = among
    links: list[Link] = []
    for kind in Kind:
        of_kind = [
            Link(task_id, kind, list(labels))
            for (task_id, its_kind), labels in shared.items()
            if its_kind == kind
            # One file in common among many is chance.
            if kind != Kind.REUSABLE_SOP
            or len(labels) >= min(ENOUGH_FILES, max(labels.values()) / 2)
        ]
        links += of_kind[:MAX_OF_A_KIND]
    return links[:MAX_LINKS]


def links_from(
    actor: Actor,
    task: Task | None,
    session: str = "",
    stated: Sequence[Found] = (),
    as_of: datetime | None = None,
) -> list[Link]:
    """Of a readable task, or else of the session's latest; and of anchors that are stated now."""
    if not (task or session or stated):
        return []
    statement, kinds = _statement(actor), [one.kind for one in stated]
    params = {
        "team": actor.team.pk,
        "task": task and task.pk,
        "session": mask(session),
        "keys": [one.key for one in stated],
        "repos": [one.repo for one in stated],
        # As text, since the driver would pick a type by their size, and prepare once for each.
        "among": [str(kinds.count(kind)) for kind in kinds],
        "as_of": as_of,
    }
    return _links(fetch(statement.text, {**statement.params, **params}))
