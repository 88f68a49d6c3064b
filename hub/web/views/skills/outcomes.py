from django.http import HttpRequest, HttpResponse

from assets.kinds.skill.finding import skill_asset
from assets.kinds.skill.outcomes import reports, tallies
from assets.models.skills import SkillUse
from hub.accounts.actors import Actor
from hub.api.routes.skills import UsesIn
from hub.web.pages import page, paged, read
from hub.web.views.assets import render_asset

VERSIONS = 20


@page
def outcomes(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset, result = skill_asset(actor, id), read(UsesIn, request.GET).get("result")
    found = reports(actor).filter(asset=asset)
    rows = paged(request, found.filter(result=result) if result else found)
    context = {
        "versions": tallies(actor, asset, VERSIONS),
        "first": asset.first_version_for(actor),
        "results": SkillUse.Result.choices,
        "result": result,
        "rows": rows,
        "uses": [(use, use.task if use.shows_task_to(actor) else None) for use in rows],
    }
    return render_asset(request, actor, asset, "outcomes", "skills/outcomes.html", **context)
