"""Name what audit events and jobs were about, and link to what the reader can still open."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from assets.models import Asset, Revision, Session, Task
from hub.accounts.actors import Actor
from hub.audit.models import Event
from hub.decisions.models import Decision
from hub.importers.models import Import
from hub.jobs.models import Job
from hub.sources.models import Source
from hub.web.pages import address
from hub.web.views.insights.wording import JOB_KINDS
from reviews.models import Proposal

# Those without a page of their own, by an action's family.
_PAGES = {
    "member": "members",
    "role": "members",
    "invitation": "members",
    "team": "members",
    "job": "jobs",
    "query": "queries",
    "upstream": "proxy-settings",
    "limits": "proxy-settings",
}


@dataclass(frozen=True)
class Link:
    text: str
    to: str = ""


def _by_id(actor: Actor, ids: set[str]) -> dict[str, Link]:
    readable = [
        (Proposal.objects.restrict(actor), "proposal", _("Proposal")),
        (Session.objects.restrict(actor), "session", _("Conversation")),
        (Import.objects.restrict(actor), "import-report", _("Import report")),
    ]
    links = {
        pk: Link(text, address(actor, page, pk))
        for rows, page, text in readable
        for pk in rows.filter(pk__in=ids).values_list("pk", flat=True)
    }
    for pk, name in Task.objects.restrict(actor).filter(pk__in=ids).values_list("pk", "name"):
        links[pk] = Link(name, address(actor, "task", pk))
    decisions = Decision.objects.restrict(actor).filter(pk__in=ids).exclude(pack="")
    decision = pgettext("of the decision service", "Decision")
    for pk, pack in decisions.values_list("pk", "pack"):
        links[pk] = Link(decision, address(actor, "pack", pack))
    revisions = Revision.objects.restrict(actor).filter(entry__in=ids)
    for entry, path in revisions.values_list("entry", "entry__path").distinct():
        links[entry] = Link(path or _("Memory"), address(actor, "memory", entry))
    return links


def _assets(actor: Actor, ids: set[str]) -> dict[str, Link]:
    names = Asset.objects.restrict(actor).filter(pk__in=ids).values_list("pk", "name")
    return {pk: Link(name, address(actor, "asset", pk)) for pk, name in names}


def _target(actor: Actor, event: Event, agents: set[str]) -> Link:
    family = event.action.partition(".")[0]
    if family == "agent":
        exists = event.target in agents
        return Link(event.target, address(actor, "agent", event.target) if exists else "")
    if family == "webhook":
        return Link(event.label, address(actor, "webhooks") if actor.is_admin else "")
    to = address(actor, _PAGES[family]) if family in _PAGES else ""
    if family == "job":
        return Link(str(JOB_KINDS.get(event.label, event.label)), to)
    # A proposal's label is its asset's name, which is shown beside it.
    return Link(event.target if family == "proposal" else event.label or event.target, to)


def links_of(actor: Actor, events: Sequence[Event]) -> list[list[Link]]:
    """For each event its target, then the asset that the target belongs to."""
    by_id = _by_id(actor, {event.target for event in events})
    agents = set(actor.team.agents.values_list("name", flat=True))
    assets = _assets(actor, {event.asset for event in events})
    found = []
    for event in events:
        links = []
        if event.target != event.asset:
            links.append(by_id.get(event.target) or _target(actor, event, agents))
        if event.asset in assets:
            links.append(assets[event.asset])
        found.append(links)
    return found


def subjects_of(actor: Actor, jobs: Sequence[Job]) -> list[list[Link]]:
    """For each job, what its arguments name, and the import that caused it."""
    named = [
        [value for value in (*job.arguments.values(), job.batch) if isinstance(value, str)]
        for job in jobs
    ]
    ids = {one for values in named for one in values}
    links = _by_id(actor, ids) | _assets(actor, ids)
    for source in Source.objects.restrict(actor).filter(pk__in=ids):
        links[source.pk] = Link(source.label, address(actor, "source", source.pk))
    return [[links[one] for one in dict.fromkeys(values) if one in links] for values in named]
