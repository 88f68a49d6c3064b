from django import template

from hub.decisions.log import Offer, offers
from hub.decisions.models import Decision

register = template.Library()


@register.simple_tag(takes_context=True)
def offers_of(context: template.Context, decision: Decision) -> list[Offer]:
    """A page of many decisions loads `offers` for all of them at once."""
    loaded = context.get("offers") or offers(context["actor"], [decision])
    return loaded[decision.pk]


@register.filter
def dollars(cost: float) -> str:
    """One decision costs a small part of a cent."""
    if 0 < cost < 0.0001:
        return "<$0.0001"
    return f"${cost:.4f}" if 0 < cost < 1 else f"${cost:,.2f}"
