from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assets.search.reembedding import progress
from hub.accounts.actors import Actor
from hub.api.routes.operations import JobsIn, list_jobs
from hub.db.queries import find
from hub.jobs.actions import cancel, error_for, jobs, retry
from hub.jobs.models import Job
from hub.web.pages import action, address, done, page, paged, read
from hub.web.views.insights.wording import JOB_KINDS


@page
def job_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    data = read(JobsIn, request.GET)
    counts = dict(jobs(actor).values_list("state").annotate(count=Count("*")))
    rows = paged(request, list_jobs.function(actor, data))
    context = {
        "state": data.get("state"),
        "states": [(state, name, counts.get(state, 0)) for state, name in Job.State.choices],
        "rows": rows,
        "reembedding": progress(actor.team.pk),
        "jobs": [(job, JOB_KINDS.get(job.kind, job.kind), error_for(actor, job)) for job in rows],
    }
    return render(request, "insights/jobs.html", context)


def _back(request: HttpRequest, actor: Actor) -> str:
    """The list as it was filtered and paged."""
    query = request.POST.get("query", "")
    return address(actor, "jobs") + (query if query.startswith("?") else "")


@action
def retry_job(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    retry(actor, find(jobs(actor), pk=id))
    return done(request, _("The job will run again."), _back(request, actor))


@action
def cancel_job(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    cancel(actor, find(jobs(actor), pk=id))
    return done(request, _("Cancelled. You can still retry it."), _back(request, actor))
