"""The bindings on the page of an agent or a task."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from assets.actions.audience import binding_costs
from assets.actions.bindings import Holder, bind, bind_all
from assets.actions.permissions import find_asset
from assets.models import Asset, Binding
from hub.accounts.actors import Actor
from hub.api.routes.agents import BindingIn, BindingsIn
from hub.errors import Invalid
from hub.recall.requests import DEFAULT_BUDGET, RecallRequest
from hub.web.pages import read

SHOWN_CHOICES = 60


def binding_context(request: HttpRequest, actor: Actor, holder: Holder) -> dict[str, Any]:
    unbound = Asset.objects.listed(actor).exclude(pk__in=holder.bindings.values("asset"))
    bound, costs = holder.bindings.restrict(actor), binding_costs(actor, holder)
    wanted = request.GET.get("find", "").strip()
    choices = unbound.filter(name__icontains=wanted).order_by("-kind", "name")
    return {
        "bindings": [(one, costs.get(one.asset_id, 0)) for one in bound.select_related("asset")],
        "budget": DEFAULT_BUDGET,
        "item_cap": RecallRequest("").item_cap,
        "find": wanted,
        "choices": choices.only("kind", "name", "visibility")[:SHOWN_CHOICES],
        "more_choices": max(choices.count() - SHOWN_CHOICES, 0),
        "modes": Binding.Mode.choices,
    }


def bind_chosen(request: HttpRequest, actor: Actor, holder: Holder) -> None:
    if asset := request.POST.get("asset"):
        bind(actor, holder, find_asset(actor, asset), **read(BindingIn, request.POST))
    elif chosen := request.POST.getlist("assets"):
        data = read(BindingsIn, request.POST, assets=chosen)
        bind_all(actor, holder, data["assets"], data["mode"], data["priority"])
    else:
        raise Invalid(_("Select at least one asset."), "assets")
