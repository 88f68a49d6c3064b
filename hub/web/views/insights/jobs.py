from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assets.search.reembedding import progress
from hub.accounts.actors import Actor
from hub.api.routes.operations import JobsIn, list_jobs, shown_error
from hub.db.queries import find
from hub.jobs.actions import cancel, jobs, retry
from hub.jobs.models import Job
from hub.llm.actions import retry_failed
from hub.llm.health import condition_of
from hub.llm.setups import model_of
from hub.web.pages import action, address, done, page, paged, read
from hub.web.views.insights.targets import subjects_of
from hub.web.views.insights.wording import JOB_KINDS


@page
def job_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    data = read(JobsIn, request.GET)
    counts = dict(jobs(actor).values_list("state").annotate(count=Count("*")))
    rows = paged(request, list_jobs.function(actor, data).defer(None))
    model = model_of(actor.team.pk)
    context = {
        "condition": model and condition_of(model),
        "failed": counts.get(Job.State.FAILED),
        "state": data.get("state"),
        "states": [(state, name, counts.get(state, 0)) for state, name in Job.State.choices],
        "rows": rows,
        "reembedding": progress(actor.team.pk),
        "jobs": [
            (job, JOB_KINDS.get(job.kind, job.kind), subjects, shown_error(actor, job))
            for job, subjects in zip(rows, subjects_of(actor, list(rows)), strict=True)
        ],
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
def retry_all(request: HttpRequest, actor: Actor) -> HttpResponse:
    count = retry_failed(actor)
    message = ngettext("%(count)d job will run again.", "%(count)d jobs will run again.", count)
    return done(request, message % {"count": count}, address(actor, "jobs"))


@action
def cancel_job(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    cancel(actor, find(jobs(actor), pk=id))
    return done(request, _("Cancelled. You can still retry it."), _back(request, actor))
