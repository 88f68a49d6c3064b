"""For pages that show a code graph. Its own have its addresses as `places`."""

from django import template
from django.template import Context
from django.utils.translation import gettext as _

from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.files import Skip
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


def _facts(text: str | None) -> dict[str, str]:
    one = Checkout.of(text or "")
    skipped = [f"{label}: {one.skipped[why]}" for why, label in Skip.choices if why in one.skipped]
    return {
        _("Repository"): one.repo,
        _("Remote"): one.url,
        _("Branch"): one.branch,
        _("Default branch"): "" if one.default else _("No"),
        _("Folder"): one.folder,
        _("Commit"): one.commit,
        _("With uncommitted changes"): _("Yes") if one.dirty else "",
        _("Files left out"): " · ".join(skipped),
        _("Source files that were not read"): ", ".join(one.unread),
    }


@register.simple_tag
def checkout_facts(before: str | None, after: str | None) -> list[tuple[str, str, str]]:
    """Of two revisions' texts: each label, what it was if that has changed, and what it is."""
    old, new = _facts(before), _facts(after)
    return [
        (label, old[label] if old[label] != value else "", value)
        for label, value in new.items()
        if value or old[label]
    ]


@register.simple_tag(takes_context=True)
def symbol_address(context: Context, symbol: Symbol) -> str:
    return str(context["places"].symbol(symbol))


@register.simple_tag(takes_context=True)
def line_address(context: Context, file: CodeFile, line: int) -> str:
    return str(context["places"].line(file, line))
