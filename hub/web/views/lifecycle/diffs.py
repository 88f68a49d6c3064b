from django.http import HttpRequest, HttpResponse

from assets.actions.diffs import compare, difference_of
from assets.actions.permissions import find_asset
from assets.models import Revision
from hub.accounts.actors import Actor
from hub.api.routes.lifecycle.diffs import RangeIn
from hub.web.pages import PAGE_SIZE, page, paged, read
from hub.web.views.assets import render_asset


@page
def compare_versions(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    asset, asked = find_asset(actor, id), read(RangeIn, request.GET)
    comparison = compare(actor, asset, asked.get("from"), asked.get("to"))
    counts, groups = comparison.counts(), comparison.groups()
    shown = {name: count for name, count in counts.items() if asked.get("change", name) == name}
    rows = paged(request, range(sum(shown.values())))
    # The groups follow each other, so a page can begin in one and end in the next.
    skip = (rows.number - 1) * PAGE_SIZE
    ids: list[int] = []
    for name, count in shown.items():
        if skip < count and len(ids) < PAGE_SIZE:
            group = groups[name].order_by("pk").values_list("pk", flat=True)
            ids += group[skip : min(count, skip + PAGE_SIZE - len(ids))]
        skip = max(skip - count, 0)
    found = comparison.with_both_sides(Revision.objects.filter(pk__in=ids))
    context = {
        "comparison": comparison,
        "first": asset.first_version_for(actor),
        "counts": counts,
        "change": asked.get("change"),
        "rows": rows,
        "differences": [difference_of(row) for row in sorted(found, key=lambda r: ids.index(r.pk))],
    }
    return render_asset(request, actor, asset, "compare", **context)
