from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from hub.accounts.actors import Actor
from hub.addresses import base_url
from hub.api.routes.imports import ImportIn
from hub.db.queries import find
from hub.importers.actions import import_files, job_counts, start_import
from hub.importers.models import Import, ImportedFile
from hub.importers.received import received
from hub.web.pages import address, done, in_team, page, paged, read


@in_team("GET", "POST")
def upload(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method != "POST":
        earlier = Import.objects.restrict(actor).annotate(
            count=Count("files"), first=Min("files__path")
        )
        context = {"imports": earlier.order_by("-created_at")[:10], "url": base_url(request)}
        return render(request, "imports/upload.html", context | {"kinds": Import.Kind.choices})
    uploads = received(request.FILES.getlist("files"), request.POST.getlist("paths"))
    options = read(ImportIn, request.POST, files=[], paths=[], kind=request.POST.get("kind", ""))
    names = ("kind", "name", "share", "open_to_agents")
    run = start_import(actor, **{name: options[name] for name in names if name in options})
    import_files(actor, run, uploads)
    return done(request, "", address(actor, "import-report", run.pk))


@page
def report(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    run = find(Import.objects.restrict(actor), pk=id)
    counts = dict(run.files.order_by().values_list("result").annotate(Count("pk")))
    context = {
        "run": run,
        "rows": paged(request, run.files.all()),
        "totals": [
            (r, label, counts[r]) for r, label in ImportedFile.Result.choices if r in counts
        ],
        "jobs": job_counts(run),
    }
    return render(request, "imports/report.html", context)
