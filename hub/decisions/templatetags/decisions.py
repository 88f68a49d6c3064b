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
    return f"${cost:,.2f}" if cost >= 1 or not cost else f"${cost:.{4 if cost >= 0.01 else 6}f}"
