"""List and search the skills that the key may load."""

from django.db.models import QuerySet
from django.db.models.functions import Lower

from assets.kinds.skill.finding import list_skills
from assets.models import Entry, Revision
from assets.models.entries import Pins
from assets.search.pools import Query, visible_assets
from assets.search.queries import Hit, search
from hub.accounts.actors import Actor
from hub.compat.injected import inert
from hub.compat.shapes import is_match
from hub.compat.skills.finding import for_summaries, pins_of, skill_id, summary
from hub.compat.skills.reading import page_of
from hub.compat.wire import Data
from hub.db.queries import named

LONGEST_QUERY, LONGEST_DESCRIPTION = 2048, 1024
MOST_LINES = 20
OPENING, CLOSING = "<available_skills>\n", "</available_skills>"


def _version(manifest: Revision, pins: Pins) -> int:
    return pins.get(manifest.asset_id, manifest.asset.version)


def _of_agent(actor: Actor, found: QuerySet[Revision], name: str, own: str) -> QuerySet[Revision]:
    """An adapter's id for itself is no agent's name here, and must not hide everything."""
    known = actor.team.agents.filter(named(name)).exists()
    if name in ("", "default") or (name == own and not known):
        return found
    return found.filter(named(name, "asset__agent__name"))


def list_all(actor: Actor, data: Data) -> Data:
    filters, pins = data.get("filters", {}), pins_of(actor)
    live = Revision.objects.restrict(actor).live(pins)
    seen = live.filter(entry__kind=Entry.Kind.SKILL, asset__in=visible_assets(actor, Query("")))
    found = _of_agent(actor, seen, filters.get("owner_agent_id", ""), data.get("agent_id", ""))
    found = found.filter(title__istartswith=filters.get("name_prefix", ""))
    if "active" not in (filters.get("status") or ["active"]):  # no agent reads what is withdrawn
        found = found.none()
    page = for_summaries(found).order_by(Lower("title"), "asset")[page_of(data)]
    items = [summary(actor, one, _version(one, pins)) for one in page]
    return {"items": items, "total": found.count()}


def _ranked(
    actor: Actor, text: str, limit: int, for_prompt: bool = False
) -> list[tuple[Revision, int, Hit]]:
    pins = pins_of(actor)
    query = Query(text[:LONGEST_QUERY], ["skill"], limit=limit, pins=pins, for_pack=for_prompt)
    hits = {hit.source.pk: hit for hit in search(actor, query) if is_match(hit)}
    manifests = for_summaries(Revision.objects.filter(pk__in=hits)).in_bulk()
    return [(manifests[pk], _version(manifests[pk], pins), hit) for pk, hit in hits.items()]


def search_all(actor: Actor, data: Data) -> Data:
    items = [
        summary(actor, manifest, version)
        | {"score": round(hit.match.score, 4), "snippet": hit.passage or manifest.summary}
        for manifest, version, hit in _ranked(actor, data["query"], data["top_k"])
    ]
    return {"items": items}


def _line(name: str, description: str) -> str:
    """Whatever a description says, it neither starts a line nor closes the block."""
    return inert(" ".join(f"- {name}: {description[:LONGEST_DESCRIPTION]}".split())) + "\n"


def listing(actor: Actor, data: Data) -> Data:
    if query := data["query"]:
        ranked = _ranked(actor, query, MOST_LINES, for_prompt=True)
        rows = [(one.asset_id, version, one.title, one.summary) for one, version, _hit in ranked]
    else:
        listed = list_skills(actor, max_chars=4 * MOST_LINES * LONGEST_DESCRIPTION).results
        rows = [(one.id, one.version, one.name, one.description) for one in listed]
    room = data["char_budget"] - len(OPENING + CLOSING)
    lines, hits = [], []
    for asset_id, version, name, description in rows[:MOST_LINES]:
        if len(line := _line(name, description)) <= room:
            room -= len(line)
            lines.append(line)
            hits.append({"skill_id": skill_id(asset_id), "version": version, "name": name})
    text = OPENING + "".join(lines) + CLOSING if lines else ""
    return {"mode": "search" if query else "full", "listing": text, "hits": hits}
