from django.db.models import Count, Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from assets.actions import bindings
from assets.actions.audience import binding_costs
from assets.actions.grants import Grantee
from assets.actions.permissions import find_asset
from assets.models import Asset, Binding
from assets.models.assets import asset_ids
from hub.accounts.actions.agents import agents, create_agent, find_agent, may_manage, update_agent
from hub.accounts.actions.keys import create_key, keys
from hub.accounts.actors import Actor
from hub.accounts.models import Agent
from hub.addresses import base_url
from hub.api.routes.agents import AgentChangeIn, AgentIn, BindingIn, BindingsIn
from hub.api.routes.keys import KeyIn
from hub.errors import Invalid
from hub.recall.requests import DEFAULT_BUDGET, RecallRequest
from hub.web.pages import action, address, done, in_team, page, read, shown_once
from reviews.actions.sharing import add_grant

SHOWN_CHOICES = 60


@in_team("GET", "POST")
def agent_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        agent = create_agent(actor, **read(AgentIn, request.POST))
        return done(request, _("Created."), address(actor, "agent", agent.name))
    readable = Q(bindings__asset__in=asset_ids(actor))
    rows = agents(actor.team).annotate(
        bound=Count("bindings", filter=readable, distinct=True), seen=Max("keys__last_used_at")
    )
    return render(request, "agents/list.html", {"rows": rows.order_by("name")})


def _agent_page(request: HttpRequest, actor: Actor, agent: Agent, token: str = "") -> HttpResponse:
    unbound = Asset.objects.restrict(actor).exclude(bindings__agent=agent)
    bound, costs = agent.bindings.restrict(actor), binding_costs(actor, agent)
    reachable = bindings.reachable_assets(actor, agent)
    wanted = request.GET.get("find", "").strip()
    choices = unbound.filter(name__icontains=wanted).order_by("-kind", "name")
    context = {
        "agent": agent,
        "bindings": [(one, costs.get(one.asset_id)) for one in bound.select_related("asset")],
        "total": sum(cost for asset, cost in costs.items() if asset in reachable),
        "budget": DEFAULT_BUDGET,
        "item_cap": RecallRequest("").item_cap,
        "reachable": reachable,
        "grantable": set(
            Asset.objects.restrict(actor, "manage")
            .filter(bindings__agent=agent)
            .values_list("pk", flat=True)
        ),
        "find": wanted,
        "choices": choices.only("kind", "name", "visibility")[:SHOWN_CHOICES],
        "more_choices": max(choices.count() - SHOWN_CHOICES, 0),
        "modes": Binding.Mode.choices,
        "keys": keys(actor).filter(agent=agent, revoked_at=None).order_by("-created_at"),
        "may_manage": may_manage(actor, agent),
        "token": token,
        "url": base_url(request),
    }
    return render(request, "agents/agent.html", context)


@page
def agent(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    return _agent_page(request, actor, find_agent(actor.team, name))


@action
def change(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    update_agent(actor, find_agent(actor.team, name), **read(AgentChangeIn, request.POST))
    return done(request, _("Saved."), address(actor, "agent", name))


@action
def bind(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    found = find_agent(actor.team, name)
    if asset := request.POST.get("asset"):
        bindings.bind(actor, found, find_asset(actor, asset), **read(BindingIn, request.POST))
    elif chosen := request.POST.getlist("assets"):
        data = read(BindingsIn, request.POST, assets=chosen)
        bindings.bind_all(actor, found, data["assets"], data["mode"], data["priority"])
    else:
        raise Invalid(_("Select at least one asset."), "assets")
    return done(request, _("Bound."), address(actor, "agent", name))


@action
def grant(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    asset = find_asset(actor, request.POST.get("asset", ""))
    add_grant(actor, asset, Grantee("agent", name))
    return done(request, _("Granted."), address(actor, "agent", name))


@action
def unbind(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    found, asset = find_agent(actor.team, name), find_asset(actor, request.POST.get("asset", ""))
    bindings.unbind(actor, found, asset)
    return done(request, _("Unbound."), address(actor, "agent", name))


@action
def new_key(request: HttpRequest, actor: Actor, name: str) -> HttpResponse:
    found = find_agent(actor.team, name)
    _key, token = create_key(actor, found, **read(KeyIn, request.POST, agent=None))
    return shown_once(_agent_page(request, actor, found, token))
