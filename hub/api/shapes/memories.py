import re
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from assets.kinds.chat.documents import compose
from assets.models import Entry, Evidence, Revision
from hub.api.shapes.fields import (
    Fraction,
    Input,
    NoteIn,
    Output,
    ScopeIn,
    Text,
    Time,
    agent_name,
    optional,
    scope_out,
    username,
)
from reviews.actions.reasons import links_of

MAX_TEXT = 100_000


class OneOrMany(serializers.ListField):
    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value(data if isinstance(data, list) else [data])


def _guess_kind(ref: str) -> str:
    if ref.startswith(("http://", "https://")):
        return Evidence.Kind.URL
    if re.fullmatch(r"[0-9a-f]{7,64}", ref):
        return Evidence.Kind.COMMIT
    return Evidence.Kind.TURN if ref.startswith("trn_") else Evidence.Kind.NOTE


class EvidenceIn(Input):
    """A bare string is taken as `ref`, and `{"commit": "4be1f0a"}` as a kind with its `ref`."""

    kind = serializers.ChoiceField(Evidence.Kind.choices, required=False)
    ref = optional(4000, "A URL, a commit, a test's name, an issue or a turn's id")
    quote = optional(4000)

    def run_validation(self, data: Any = serializers.empty) -> Any:
        if isinstance(data, str):
            data = {"ref": data}
        if isinstance(data, dict):
            if data.get("type") in Evidence.Kind.values:
                data = {"kind": data["type"]} | data
            if kind := next((kind for kind in Evidence.Kind.values if data.get(kind)), None):
                data = {"kind": kind, "ref": data[kind]} | data
        return super().run_validation(data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not (attrs.get("ref") or attrs.get("quote")):
            raise serializers.ValidationError(_("Give `ref` or `quote`."))
        return {"kind": _guess_kind(attrs.get("ref", ""))} | attrs


class MemoryChangeIn(Input):
    text = Text(max_length=MAX_TEXT, required=False)
    type = serializers.ChoiceField(Revision.Type.choices, required=False)
    scope = ScopeIn(required=False)
    valid_from = Time(required=False, allow_null=True)
    valid_to = Time(required=False, allow_null=True)
    confidence = Fraction(required=False, allow_null=True)
    evidence = OneOrMany(child=EvidenceIn(), max_length=50, required=False)


class MemoryEditIn(MemoryChangeIn):
    because_of = OneOrMany(
        child=Text(max_length=100),
        max_length=50,
        required=False,
        help_text="Ids of the memories that give the reason. Recall brings them along.",
    )


class MemoryIn(MemoryEditIn):
    text = Text(max_length=MAX_TEXT, help_text="Past 2,000 characters it is held for a person")
    type = serializers.ChoiceField(Revision.Type.choices, default=Revision.Type.FACT)
    occurred_at = Time(required=False)
    review_by = Time(required=False, help_text="When it returns to the review queue")
    supersedes = OneOrMany(child=Text(max_length=100), max_length=50, required=False)
    share = serializers.BooleanField(default=False, help_text="Write to Team memory")
    asset = optional(100, "Write to this chat asset")


class TrustIn(NoteIn):
    tier = serializers.ChoiceField(Entry.Tier.choices, required=False)
    review_by = Time(required=False, allow_null=True)
    evidence = OneOrMany(child=EvidenceIn(), max_length=50, required=False)


class FindingOut(Output):
    gate = serializers.CharField()
    cause = serializers.CharField()
    reason = serializers.CharField()
    holds = serializers.BooleanField(help_text="False for a mere warning")
    entry = serializers.CharField()
    other = serializers.CharField(allow_null=True, help_text="The memory that it conflicts with")


class OutcomeOut(Output):
    id = serializers.CharField(source="entry.pk")
    asset = serializers.CharField(source="asset.pk")
    state = serializers.ChoiceField(["live", "pending", "rejected"])
    reason = serializers.CharField(source="proposal.verdict_note", default="")
    proposal = serializers.CharField(source="proposal.pk", allow_null=True)
    findings = FindingOut(many=True)


class EvidenceOut(Output):
    kind = serializers.CharField()
    ref = serializers.CharField()
    quote = serializers.CharField()


class RevisionOut(Output):
    id = serializers.CharField(source="entry_id")
    asset = serializers.CharField(source="asset_id")
    kind = serializers.CharField(source="entry.kind")
    state = serializers.CharField(help_text="live, retired or withdrawn; or its proposal's state")
    version = serializers.IntegerField(source="added_in", allow_null=True)
    type = serializers.CharField()
    path = serializers.CharField(source="entry.path")
    title = serializers.CharField()
    text = serializers.CharField()
    scope = scope_out()
    valid_from = serializers.DateTimeField(allow_null=True)
    valid_to = serializers.DateTimeField(allow_null=True)
    confidence = serializers.FloatField(allow_null=True)
    evidence = EvidenceOut(many=True)
    tier = serializers.ChoiceField(Entry.Tier.choices, source="entry.tier")
    validated_at = serializers.DateTimeField(source="entry.validated_at", allow_null=True)
    review_by = serializers.DateTimeField(source="entry.review_by", allow_null=True)
    author = username("author")
    agent = agent_name()
    occurred_at = serializers.DateTimeField()
    recorded_at = serializers.DateTimeField()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        if instance.is_document and not instance.composed:
            instance = compose(instance).as_served()
        return super().to_representation(instance)


def _ids(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text)


class MemoryOut(RevisionOut):
    proposal = serializers.CharField(allow_null=True, help_text="Set while it is a candidate")
    changes_requested = serializers.BooleanField(help_text="Its proposal's comments say which")
    because_of = _ids("Its reasons. Links name only what you may read.")
    reason_for = _ids("Live memories that it is a reason for")
    supersedes = _ids("What it replaced")
    superseded_by = _ids("Live memories that replaced it")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        proposal = instance.proposal and instance.proposal.pk
        asked = bool(instance.proposal and instance.proposal.changes_requested)
        links = vars(links_of(self.context["actor"], instance))
        shown = {name: [other.entry.pk for other in others] for name, others in links.items()}
        shown = {**RevisionOut(instance.revision).data, **shown}
        return {**shown, "state": instance.state, "proposal": proposal, "changes_requested": asked}
