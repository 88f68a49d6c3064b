from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from assets.access import PRIVATE
from assets.kinds.skill.outcomes import failing_skills
from assets.models import Asset, Binding, Version
from hub.accounts.actions.agents import agents
from hub.accounts.actions.keys import keys
from hub.accounts.actors import Actor
from hub.importers.models import Import
from hub.jobs.actions import jobs
from hub.jobs.models import Job
from hub.pipeline.offers import open_offers
from hub.serving.addresses import base_url
from hub.web.pages import page
from reviews.models import Proposal

RECENT = 8


@page
def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    readable = Asset.objects.restrict(actor).exclude(PRIVATE)
    steps = {
        "connected": keys(actor).filter(agent__isnull=False, last_used_at__isnull=False).exists(),
        "imported": Import.objects.restrict(actor).exists(),
        "reviewed": Proposal.objects.restrict(actor).filter(state=Proposal.State.APPROVED).exists(),
        "bound": Binding.objects.restrict(actor).exists(),
        "invited": actor.team.memberships.count() > 1,
    }
    recent = Version.objects.filter(asset__in=readable, number__gte=F("asset__shared_from"))
    context = {
        "steps": None if all(steps.values()) else steps,
        "own_agent": agents(actor.team).filter(owner=actor.user).order_by("created_at").last(),
        "waiting": Proposal.objects.waiting_for(actor).count(),
        "offers": open_offers(actor).count(),
        "url": base_url(request),
        "recent": recent.select_related("asset", "author", "agent", "approver").order_by(
            "-created_at"
        )[:RECENT],
        "failing": failing_skills(actor)[:RECENT],
        "failed": jobs(actor).filter(state=Job.State.FAILED).count(),
    }
    return render(request, "home.html", context)
