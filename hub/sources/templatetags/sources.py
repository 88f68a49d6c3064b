from django import template
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.sources.models import Source

register = template.Library()


@register.filter
def has_source(asset: Asset, actor: Actor) -> bool:
    return Source.objects.restrict(actor).filter(assets=asset).exists()


@register.filter
def every(seconds: int | None) -> str:
    if seconds is None:
        return _("Only when asked")
    if seconds % 86400 == 0:
        count = seconds // 86400
        text = ngettext("Every day", "Every %(count)s days", count)
    elif seconds % 3600 == 0:
        count = seconds // 3600
        text = ngettext("Every hour", "Every %(count)s hours", count)
    else:
        count = round(seconds / 60)
        text = ngettext("Every minute", "Every %(count)s minutes", count)
    return text % {"count": count}
