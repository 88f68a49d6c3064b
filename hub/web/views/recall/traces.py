"""A pack's trace, and feedback on what it shows."""

from collections import defaultdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assets.models import Feedback
from hub.accounts.actors import Actor
from hub.api.routes.recall import FeedbackIn
from hub.decisions.models import Decision
from hub.errors import Invalid
from hub.recall.feedback import give_feedback
from hub.recall.models import Group, Pack, Part, TaskKind
from hub.recall.traces import Trace, find_pack, trace_of
from hub.web.pages import action, address, done, page, read

Verdict = Feedback.Verdict
ON_ITEMS = [(value, name) for value, name in Verdict.choices if value != Verdict.MISSED]
ON_ABSENTEES = [(Verdict.MISSED.value, Verdict.MISSED.label)]
RUNNERS_UP = 5


def _said(actor: Actor, pack: Pack) -> dict[str, list[Feedback]]:
    """What the reader and their agents said of this pack, by item. A bare miss is under ""."""
    given = Feedback.objects.filter(team=actor.team, user=actor.user, pack=pack.pk)
    rows = given.select_related("agent", "revision").order_by("created_at")
    said = defaultdict(list)
    for one in rows.only("verdict", "about", "note", "agent__name", "revision__entry"):
        said[one.revision.entry_id if one.revision else one.about].append(one)
        if one.revision and one.about:  # a skill, which a pack may also hold by its asset's id
            said[one.about].append(one)
    return said


def _voice(item: str, said: dict[str, list[Feedback]], in_pack: bool) -> dict[str, Any]:
    own = [one.verdict for one in said[item] if one.agent is None]
    return {
        "item": item,
        "verdicts": ON_ITEMS if in_pack else ON_ABSENTEES,
        "own": own[-1] if own else "",
        "agents": {(one.agent.name, one.get_verdict_display()) for one in said[item] if one.agent},
    }


def _plan(pack: Pack) -> dict[str, Any]:
    kinds = dict(TaskKind.choices)
    shares = pack.plan.get("shares", {})
    return {
        "task_kind": kinds.get(pack.plan.get("task_kind")),
        "role": kinds.get(pack.plan.get("role")),
        "shares": [(name, shares[group]) for group, name in Group.choices if group in shares],
    }


def _choices(trace: Trace) -> list[tuple[Any, str]]:
    """What a saved query could expect. What the query brought is ticked."""
    found = [(i.revision, "" if i.score is None else "expected") for i in trace.items]
    found += [(row.revision, "") for row in trace.left_out[:RUNNERS_UP]]
    found += [(row.revision, "") for row in trace.barred]
    return [(revision, ticked) for revision, ticked in found if revision and revision.asset.shared]


def trace_context(actor: Actor, pack: Pack) -> dict[str, Any]:
    trace, said = trace_of(actor, pack), _said(actor, pack)

    def shown(row: Any, in_pack: bool = False) -> dict[str, Any]:
        parts = getattr(row, "parts", {})
        asset = row.revision.asset if row.revision else row.asset
        return {
            "row": row,
            "asset": asset,
            "parts": [(name, parts[part]) for part, name in Part.choices if parts.get(part)],
            "voice": _voice(row.revision.entry_id if row.revision else asset.pk, said, in_pack),
        }

    return {
        "pack": pack,
        "plan": _plan(pack),
        "notices": trace.notices,
        "items": [shown(item, in_pack=True) for item in trace.items],
        "left_out": [shown(row) for row in trace.left_out],
        "barred": [shown(row) for row in trace.barred],
        "misses": said[""],
        "choices": _choices(trace),
        "decision": Decision.objects.restrict(actor).filter(pack=pack.pk).first(),
    }


@page
def show(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    return render(request, "recall/pack.html", trace_context(actor, find_pack(actor, id)))


@action
def feedback(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    pack = find_pack(actor, id)
    data = read(FeedbackIn, request.POST, pack=pack.pk)
    item, missed = data.get("item", ""), data["verdict"] == Verdict.MISSED
    if missed and not (item or data.get("note")):
        raise Invalid(_("Say what was missed."), "note")
    _given, proposal = give_feedback(actor, **data)
    if not request.headers.get("HX-Request"):
        return done(request, _("Noted."), address(actor, "pack", pack.pk))
    # Only the form is replaced: the playground's context could not be shown a second time.
    said = _said(actor, pack)
    if not item:
        return render(request, "recall/missed.html", {"pack": pack, "misses": said[""]})
    context = {"pack": pack, "voice": _voice(item, said, not missed), "proposal": proposal}
    return render(request, "recall/voice.html", context)
