from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assets.actions.grants import grantees
from assets.models import Revision
from hub.accounts.actors import Actor
from hub.api.shapes.fields import NoteIn
from hub.errors import Invalid
from hub.web.evidence import show_evidence
from hub.web.pages import action, address, done, page, paged, read
from hub.web.views.memories import read_changes
from reviews.actions import verdicts
from reviews.actions.proposals import find_proposal, findings_of, offered_revisions, steps_of
from reviews.gates import GATES
from reviews.models import Proposal, ProposalQuerySet

SHOWN_ENTRIES = 200


def _queue(actor: Actor, tab: str) -> ProposalQuerySet:
    if tab == "decided":
        settled = [Proposal.State.APPROVED, Proposal.State.REJECTED]
        return Proposal.objects.restrict(actor).filter(state__in=settled).order_by("-decided_at")
    if tab == "mine":
        found = Proposal.objects.restrict(actor).filter(author=actor.user)
    else:
        found = Proposal.objects.reviewed_by(actor)
    return found.pending().order_by("created_at", "pk")


def _detail(actor: Actor, proposal: Proposal) -> dict[str, Any]:
    steps, findings = steps_of(proposal), findings_of(proposal)
    others = Revision.objects.restrict(actor).live().for_display()
    conflicts = others.filter(entry__in=[finding.other for finding in findings if finding.other])
    editable = verdicts.editable_step(steps)
    subject = editable and (editable.revision or editable.base)
    pending = proposal.state == Proposal.State.PENDING
    offered = offered_revisions(proposal)
    return {
        "proposal": proposal,
        "steps": steps[:SHOWN_ENTRIES],
        "offered": offered[:SHOWN_ENTRIES],
        "unshown": max(len(steps) + offered.count() - SHOWN_ENTRIES, 0),
        "grantees": grantees(proposal.asset) if proposal.visibility == "restricted" else [],
        "subject": subject,
        "evidence": show_evidence(actor, subject) if subject else [],
        "gates": [
            (label, {f.reason for f in findings if f.gate == gate}) for gate, label in GATES.items()
        ],
        "conflicts": conflicts,
        "stale": pending and verdicts.stale(proposal),
        "may_judge": pending and verdicts.may_judge(actor, proposal),
        "needs_another": verdicts.needs_another(actor, proposal),
        "may_cancel": pending and verdicts.is_author(actor, proposal),
    }


@page
def review(request: HttpRequest, actor: Actor, id: str = "") -> HttpResponse:
    tab = request.GET.get("tab", "")
    rows = paged(request, _queue(actor, tab).for_display())
    context: dict[str, Any] = {"tab": tab, "rows": rows}
    if chosen := find_proposal(actor, id) if id else next(iter(rows), None):
        context |= _detail(actor, chosen)
    return render(request, "review/queue.html", context)


def _next(request: HttpRequest, actor: Actor, proposal: Proposal, message: str) -> HttpResponse:
    made = proposal.created_at
    later = _queue(actor, "").filter(
        Q(created_at__gt=made) | Q(created_at=made, pk__gt=proposal.pk)
    )
    following = later.first()
    to = address(actor, "proposal", following.pk) if following else address(actor, "review")
    return done(request, message, to)


@action
def approve(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    proposal, changes = find_proposal(actor, id), {}
    if "text" in request.POST:
        step = verdicts.editable_step(steps_of(proposal))
        if step is None:
            raise Invalid(_("Only a proposal about a single memory can be edited."), "text")
        changes = read_changes(request, step.revision or step.base)
    verdicts.approve(actor, proposal, **read(NoteIn, request.POST), **changes)
    return _next(request, actor, proposal, _("Approved."))


@action
def reject(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    proposal = verdicts.reject(actor, find_proposal(actor, id), **read(NoteIn, request.POST))
    return _next(request, actor, proposal, _("Rejected."))


@action
def cancel(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    verdicts.cancel(actor, find_proposal(actor, id))
    return done(request, _("Cancelled."), address(actor, "review") + "?tab=mine")
