from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from assets.contents import text_of
from assets.drafts import Draft
from hub.api.shapes.fields import Output, scope_out

CHANGES = ("changed", "added", "removed")


class StateOut(Output):
    text = serializers.SerializerMethodField(help_text="Null for a binary file")
    type = serializers.CharField()
    scope = scope_out()
    valid_from = serializers.DateTimeField(allow_null=True)
    valid_to = serializers.DateTimeField(allow_null=True)
    confidence = serializers.FloatField(allow_null=True)

    def get_text(self, draft: Draft) -> str | None:
        return text_of(draft)


class RunOut(Output):
    op = serializers.ChoiceField(["equal", "delete", "insert"])
    text = serializers.CharField()


class DifferenceOut(Output):
    id = serializers.CharField(source="entry", allow_null=True)
    change = serializers.ChoiceField(CHANGES)
    kind = serializers.CharField(source="subject.kind")
    path = serializers.CharField(source="subject.path")
    binary = serializers.BooleanField()
    withdrawn = serializers.BooleanField()
    before = StateOut(allow_null=True)
    after = StateOut(allow_null=True)
    words = RunOut(source="runs", many=True, help_text="The text, in runs")
    changed_fields = serializers.SerializerMethodField(help_text="What differs beside the text")

    @extend_schema_field(serializers.ListField(child=serializers.CharField()))
    def get_changed_fields(self, difference: Any) -> list[str]:
        return [field.name for field in difference.fields]
