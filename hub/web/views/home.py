from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assets.models import Asset, Binding, Version
from hub.accounts.actions.keys import keys
from hub.accounts.actors import Actor
from hub.addresses import base_url
from hub.db.queries import find
from hub.importers.models import Import
from hub.jobs.actions import error_for, jobs, retry
from hub.jobs.models import Job
from hub.web.pages import action, address, done, page
from reviews.models import Proposal

RECENT = 8


@page
def home(request: HttpRequest, actor: Actor) -> HttpResponse:
    readable = Asset.objects.restrict(actor)
    steps = {
        "connected": keys(actor).filter(agent__isnull=False, last_used_at__isnull=False).exists(),
        "imported": Import.objects.restrict(actor).exists(),
        "reviewed": Proposal.objects.restrict(actor).filter(state=Proposal.State.APPROVED).exists(),
        "bound": Binding.objects.restrict(actor).exists(),
        "invited": actor.team.memberships.count() > 1,
    }
    recent = Version.objects.filter(asset__in=readable, number__gte=F("asset__shared_from"))
    failed = jobs(actor).filter(state=Job.State.FAILED).order_by("-created_at")[:RECENT]
    context = {
        "steps": steps,
        "url": base_url(request),
        "recent": recent.select_related("asset", "author", "agent", "approver").order_by(
            "-created_at"
        )[:RECENT],
        "failed": [(job, error_for(actor, job)) for job in failed],
    }
    return render(request, "home.html", context)


@action
def retry_job(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    retry(actor, find(jobs(actor), pk=id))
    return done(request, _("The job will run again."), address(actor, "home"))
