from django import template

from assets.kinds.chat.browsing import Layers, count_layers
from assets.models import Asset

register = template.Library()


@register.simple_tag
def layers_of(asset: Asset) -> Layers | None:
    """For the tabs, which pages of many views have."""
    return count_layers([asset])[0] if asset.kind == Asset.Kind.CHAT else None
