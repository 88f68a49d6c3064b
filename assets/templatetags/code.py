"""For the pages of a code graph, which have its addresses as `places`."""

from django import template
from django.template import Context

from assets.models import CodeFile, Edge, Symbol

register = template.Library()

_ICONS = {
    "file": "file-code",
    "function": "square-function",
    "method": "square-function",
    "class": "box",
    "interface": "plug",
    "type": "type",
    "variable": "variable",
    "route": "route",
    "component": "component",
}


@register.filter
def icon_name(symbol: Symbol) -> str:
    return _ICONS[symbol.kind]


@register.filter
def full_name(symbol: Symbol) -> str:
    return symbol.file.path if symbol.kind == Symbol.Kind.FILE else symbol.qualified


@register.filter
def edge_name(kind: str) -> str:
    return str(Edge.Kind(kind).label)


@register.simple_tag(takes_context=True)
def symbol_address(context: Context, symbol: Symbol) -> str:
    return str(context["places"].symbol(symbol))


@register.simple_tag(takes_context=True)
def line_address(context: Context, file: CodeFile, line: int) -> str:
    return str(context["places"].line(file, line))
