"""Favour what was learnt in earlier tasks that share a hard anchor with this work."""

from collections.abc import Mapping
from dataclasses import replace

from assets.search.scoring import Match
from assets.task_links import Kind, links_from, stated_anchors
from hub.db.prepared import fetch
from hub.recall.assembly import Assembly
from hub.recall.models import Part

FAVOUR = 0.12
# A diagnosis of the same error is the answer, in whatever words the query asks.
DIAGNOSIS_SCORE, MAX_DIAGNOSES = 0.42, 3
MAX_LEARNT = 300
LATEST_STRETCHES = 20  # of each linked task

# Ids alone: the pool decides which of them the caller may have.
_LEARNT = f"""
    SELECT r.id, r.type = 'diagnosis' AND s.task_id = ANY(%(same_problem)s::varchar[])
    FROM (SELECT DISTINCT unnest(%(tasks)s::varchar[]) AS id) linked, LATERAL (
        SELECT task_id, session_id, start, "end", skill_id FROM assets_stretch
        WHERE task_id = linked.id ORDER BY ended_at DESC LIMIT {LATEST_STRETCHES}
    ) s, LATERAL (
        SELECT e.revision_id AS id FROM assets_turn t, LATERAL (
            SELECT revision_id FROM assets_evidence WHERE turn_id = t.id OFFSET 0
        ) e
        WHERE t.session_id = s.session_id AND t.position >= s.start AND t.position < s."end"
        UNION
        SELECT id FROM assets_revision WHERE entry_id = ANY(ARRAY(
            SELECT entry_id FROM assets_revision WHERE id = s.skill_id
            UNION ALL SELECT origin_entry_id FROM assets_mergebase WHERE revision_id = s.skill_id
        ))
    ) learnt, LATERAL (SELECT id, type FROM assets_revision WHERE id = learnt.id OFFSET 0) r
    ORDER BY 2 DESC, r.id DESC LIMIT {MAX_LEARNT}
"""


def learnt_in_linked_tasks(assembly: Assembly) -> dict[int, bool]:
    """By revision, whether it is a diagnosis of the same problem."""
    request = assembly.request
    # The task's own issue is among its anchors, with the task's time.
    scope = {"repo": assembly.query.scope.repo, "issue": request.scope.issue}
    stated = stated_anchors(request.query, scope)
    links = links_from(assembly.actor, assembly.task, request.session, stated, request.as_of)
    if not links:
        return {}
    params = {
        "tasks": [link.task_id for link in links],
        "same_problem": [link.task_id for link in links if link.kind == Kind.SAME_PROBLEM],
    }
    return dict(reversed(fetch(_LEARNT, params)))


def favoured(matches: list[Match], learnt: Mapping[int, bool]) -> list[Match]:
    """The matches are of `learnt`, best first."""
    diagnoses = [match for match in matches if learnt[match.revision_id or 0]][:MAX_DIAGNOSES]

    def favour(match: Match) -> float:
        return max(FAVOUR, DIAGNOSIS_SCORE - match.score) if match in diagnoses else FAVOUR

    return [
        replace(match, parts=match.parts | {Part.TASK_LINK.value: favour(match)})
        for match in matches
    ]
