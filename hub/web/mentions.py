"""An atom's text with its `[[wiki links]]` as links, where the reader may read the target."""

from urllib.parse import urlencode

from django.db.models import Count
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from assets.kinds.chat.mentions import mentioning, mentions, named_entries
from assets.models import Entry, Revision
from hub.accounts.actors import Actor
from hub.web.pages import address

MAX_NAMES = 20  # each costs a comparison with every text of the asset that has a link


def entry_address(actor: Actor, revision: Revision) -> str:
    if revision.entry.kind == Entry.Kind.WIKI:
        query = urlencode({"path": revision.entry.path})
        return f"{address(actor, 'asset', revision.asset_id)}?{query}"
    return address(actor, "memory", revision.entry_id)


def name_address(actor: Actor, asset_id: str, name: str) -> str:
    return f"{address(actor, 'asset', asset_id)}?{urlencode({'mentions': name})}"


def _shared_names(actor: Actor, revision: Revision, keys: list[str]) -> list[str]:
    others = Revision.objects.restrict(actor).live().exclude(entry=revision.entry_id)
    others = others.filter(asset=revision.asset_id, entry__kind="atom", text__contains="[[")
    counts = {f"n{at}": Count("pk", filter=mentioning(key)) for at, key in enumerate(keys)}
    found = others.aggregate(**counts) if keys else {}
    return [key for at, key in enumerate(keys) if found[f"n{at}"]]


def linked_text(actor: Actor, revision: Revision) -> SafeString:
    text, found = revision.text, list(mentions(revision.text))
    keys = dict.fromkeys(mention.key for mention in found)
    named = named_entries(actor, keys)
    addresses = {key: entry_address(actor, target) for key, target in named.items()}
    names = [key for key in keys if key not in named and not key.startswith("mem_")]
    for key in _shared_names(actor, revision, names[:MAX_NAMES]):
        addresses[key] = name_address(actor, revision.asset_id, key)
    pieces, at = [], 0
    for mention in found:
        if to := addresses.get(mention.key):
            pieces.append(text[at : mention.start])
            pieces.append(format_html('<a href="{}">{}</a>', to, mention.label))
            at = mention.end
    return format_html_join("", "{}", [(piece,) for piece in [*pieces, text[at:]]])
