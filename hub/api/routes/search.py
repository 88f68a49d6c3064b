from rest_framework import serializers

from assets.actions.bindings import binding_pins, own_bindings
from assets.actions.permissions import find_asset
from assets.kinds.code.pieces import line_of
from assets.kinds.wiki.links import MAX_NAME
from assets.models import Entry, Turn
from assets.models.entries import DOCUMENTS
from assets.scopes import Scope
from assets.search.pools import KINDS, Query
from assets.search.queries import Hit, search
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.shapes.fields import Built, Input, Output, ScopeIn, Text, Time, optional, scope_out
from hub.api.shapes.memories import MAX_TEXT, OneOrMany

# A longer text is shown as the passage that matched.
WHOLE_UP_TO = 4000


class QueryIn(Input):
    query = Text(max_length=MAX_TEXT)
    scope = ScopeIn(required=False)
    as_of = Time(required=False, help_text="Keep what had occurred and was valid by then")


class SearchIn(QueryIn):
    kinds = OneOrMany(child=serializers.ChoiceField(KINDS), max_length=20, required=False)
    asset = optional(100)
    tag = optional(MAX_NAME, "Only wiki pages with this tag, or one nested below it")
    limit = serializers.IntegerField(min_value=1, max_value=100, default=10)


class HitOut(Output):
    id = serializers.CharField()
    kind = serializers.CharField()
    asset = serializers.CharField()
    title = serializers.CharField()
    text = serializers.CharField()
    score = serializers.FloatField()
    occurred_at = serializers.DateTimeField(allow_null=True)
    # Of entries.
    type = serializers.CharField(required=False)
    tier = serializers.CharField(required=False)
    scope = scope_out(None)
    valid_from = serializers.DateTimeField(required=False, allow_null=True)
    valid_to = serializers.DateTimeField(required=False, allow_null=True)
    # Of wiki pages and source files.
    path = serializers.CharField(required=False)
    line = serializers.IntegerField(required=False, help_text="Of the symbol that matched best")
    section = serializers.CharField(required=False, help_text="Headings, as `Upper > Lower`")
    anchor = serializers.CharField(required=False, help_text="Opens the page at that section")
    stale = serializers.BooleanField(required=False, help_text="A source of it has changed")
    # Of turns.
    external_id = serializers.CharField(required=False)
    session = serializers.CharField(required=False)
    role = serializers.CharField(required=False)
    name = serializers.CharField(required=False)


class SearchOut(Built):
    items = HitOut(many=True)


def _describe(hit: Hit) -> Data:
    source = hit.source
    whole = len(source.text) <= WHOLE_UP_TO and not getattr(source, "title", "")
    common = {
        "text": source.text if whole else hit.passage,
        "score": round(hit.match.score, 4),
        "occurred_at": source.occurred_at,
    }
    if isinstance(source, Turn):
        return common | {
            "id": source.pk,
            "kind": "turn",
            "asset": source.session.asset_id,
            "title": source.session.title,
            "scope": {"repo": source.repo} if source.repo else {},
            "external_id": source.external_id,
            "session": source.session.external_id,
            "role": source.role,
            "name": source.name,
        }
    if source.entry.kind == Entry.Kind.WIKI:
        common |= {"path": source.entry.path, "section": hit.section, "anchor": hit.anchor}
        common["stale"] = hit.stale
    title = source.title
    if source.entry.kind == Entry.Kind.CODE:
        title = hit.section or source.entry.path
        common |= {"text": hit.passage, "path": source.entry.path, "line": line_of(hit.anchor)}
    return common | {
        "id": source.entry_id,
        "kind": source.entry.kind,
        "asset": source.asset_id,
        "title": title,
        "type": source.type,
        "tier": source.entry.tier,
        "scope": source.scope.stated(),
        "valid_from": source.valid_from,
        "valid_to": source.valid_to,
    }


@operation(body=SearchIn, returns=SearchOut, reads=True)
def search_memory(actor: Actor, data: Data) -> Data:
    """Rank what you may read, by keywords and by meaning.

    A search always gives its best hits, however poor. For a prompt, use recall.
    """
    query = Query(
        text=data["query"],
        kinds=data.get("kinds") or KINDS,
        asset=find_asset(actor, data["asset"], "asset") if data.get("asset") else None,
        scope=data.get("scope", Scope()),
        as_of=data.get("as_of"),
        tag=data.get("tag", ""),
        limit=data["limit"],
        pins=binding_pins(actor, own_bindings(actor)),
        through_atoms=any(kind in DOCUMENTS for kind in data.get("kinds") or ()),
    )
    return {"items": [_describe(hit) for hit in search(actor, query)]}
