from django.db.models import QuerySet
from rest_framework import serializers

from assets.actions.permissions import find_asset
from assets.kinds.chat.documents import compose, documents_of
from assets.models import Revision
from assets.models.entries import DOCUMENTS
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import NoteIn, Output, PageIn, Text, optional
from hub.api.shapes.memories import MAX_TEXT, OutcomeOut
from reviews.actions.documents import base_of, edit_document, open_document
from reviews.actions.submitting import Outcome


class DocumentsIn(PageIn):
    kind = serializers.ChoiceField([kind.value for kind in DOCUMENTS], required=False)


class ListedDocumentOut(Output):
    id = serializers.CharField(source="entry_id")
    asset = serializers.CharField(source="asset_id")
    kind = serializers.CharField(source="entry.kind")
    state = serializers.CharField(help_text="live or withdrawn")
    title = serializers.CharField()
    repo = serializers.CharField()


class LineOut(Output):
    text = serializers.CharField(help_text="Markdown, without its citations")
    cites = serializers.ListField(child=serializers.CharField(), help_text="Atoms")
    scenarios = serializers.ListField(child=serializers.CharField(), help_text="Of a persona")
    written_by = serializers.ChoiceField(["rules", "model", "person", "agent"])
    withheld = serializers.BooleanField(help_text="It is not served. Only people get such lines")


class DocumentOut(ListedDocumentOut):
    text = serializers.CharField(help_text="What is served, as Markdown")
    lines = LineOut(many=True)
    source = serializers.CharField(  # type: ignore[assignment]
        allow_null=True, help_text="What to edit, with your own waiting edit. Null for an agent"
    )
    base = serializers.CharField(allow_null=True, help_text="To send back with an edit")

    def to_representation(self, instance: Data) -> Data:
        listed = ListedDocumentOut(instance.pop("revision")).data
        return {**listed, **instance, "lines": LineOut(instance["lines"], many=True).data}


class DocumentIn(NoteIn):
    text = Text(max_length=4 * MAX_TEXT, trim_whitespace=False, help_text="`source`, edited")
    base = optional(20_000, "As you read it. 409 if a person has changed the document since")


@operation(query=DocumentsIn, returns=ListedDocumentOut)
def list_documents(actor: Actor, data: Data, id: str) -> QuerySet[Revision]:
    """List a chat asset's persona and scenarios."""
    found = documents_of(actor, find_asset(actor, id))
    return found.filter(entry__kind=data["kind"]) if "kind" in data else found


@operation(returns=DocumentOut)
def read_document(actor: Actor, data: Data, id: str) -> Data:
    """Read a scenario or a persona, each line with what it cites."""
    opened = open_document(actor, id)
    live = compose(opened.current)
    found = {"revision": opened.current, "text": live.text, "source": None, "base": None}
    if not actor.in_person:
        return found | {"lines": live.claims}
    edited = compose(opened.revision) if opened.waiting else live
    base = base_of(edited, opened.current.asset.version)
    lines = [row for row in live.rows if row.claim]
    return found | {"lines": lines, "source": edited.source, "base": base}


@operation(body=DocumentIn, returns=OutcomeOut)
def put_document(actor: Actor, data: Data, id: str) -> Outcome:
    """Edit a scenario or a persona, in person.

    It is reviewed like any change. If your earlier edit still waits, this one replaces it.
    """
    return edit_document(actor, id, **data)


ROUTES = {
    "assets/<str:id>/documents": endpoint(get=list_documents),
    "documents/<str:id>": endpoint(get=read_document, put=put_document),
}
