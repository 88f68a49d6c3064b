import functools
from typing import Any

from django.conf import settings
from django.db import connection
from django.http import HttpRequest

from hub.accounts.actors import Actor
from hub.db.prepared import keeping_sql
from hub.llm.asking import has_model
from hub.llm.embedders import get_embedder
from reviews.models import Proposal

MANY = 1000  # the count stops here, and reads "999+"
THEMES = ("light", "dark")


@keeping_sql(lambda actor: (actor.standing, actor.team.require_second_person))
def _waiting_sql(actor: Actor) -> tuple[str, tuple[Any, ...]]:
    return Proposal.objects.waiting_for(actor).values("pk")[:MANY].query.sql_with_params()


def _count_waiting(actor: Actor) -> int:
    """Every page asks, and building the query takes longer than running it."""
    text, params = _waiting_sql(actor)
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM ({text}) AS waiting", params)
        return int(cursor.fetchone()[0])


def navigation(request: HttpRequest) -> dict[str, Any]:
    """What the frame around every page shows."""
    theme = request.COOKIES.get("hub_theme")
    frame: dict[str, Any] = {"theme": theme if theme in THEMES else ""}
    if actor := getattr(request, "actor", None):
        wanted = settings.HUB_EMBEDDING_MODEL != "none"
        frame |= {
            "actor": actor,
            "memberships": actor.user.memberships.select_related("team").order_by("team__name"),
            # Counted on first use, so not at all if the view has its own.
            "waiting": functools.cache(lambda: _count_waiting(actor)),
            "has_model": functools.cache(lambda: has_model(actor.team.pk)),
            "embedder_missing": wanted and get_embedder() is None,
        }
    return frame
