from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from assets.actions.tasks import (
    ORIGINS,
    moved_on,
)
from assets.models import Task
from assets.models.tasks import Stretch
from assets.task_links import Kind
from hub.api.endpoints import Data
from hub.api.shapes.fields import (
    Input,
    Output,
    PageIn,
    ScopeIn,
    Text,
    Time,
    optional,
    scope_out,
    username,
)


class TaskIn(Input):
    name = Text(max_length=200)
    goal = optional(20_000)
    scope = ScopeIn(required=False, help_text="Fills in what its recalls and captures omit")
    outcome = optional(20_000)

    def validate(self, attrs: Data) -> Data:
        return attrs | {"scope": attrs["scope"].stated()} if "scope" in attrs else attrs


class TaskChangeIn(TaskIn):
    name = Text(max_length=200, required=False)
    state = serializers.ChoiceField(Task.State.choices, required=False)


class HandoverIn(TaskIn):
    text = Text(max_length=20_000, help_text="What the whole team will read")
    name = Text(max_length=200, required=False, help_text="Required for a found task")
    replaces = Time(required=False, help_text="The `handover_at` of the one that it replaces")
    outcome = None  # type: ignore[assignment]


class TaskFilterIn(Input):
    origin = serializers.ChoiceField(
        ORIGINS, required=False, help_text="`named` by the team, or `found` in your own sessions"
    )
    q = optional(200, "Text in its name, goal or outcome")
    state = serializers.ChoiceField(Task.State.choices, required=False)
    owner = optional(64)


class TasksIn(PageIn, TaskFilterIn):
    pass


class TaskOut(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    goal = serializers.CharField()
    scope = scope_out(None)
    outcome = serializers.CharField()
    state = serializers.ChoiceField(Task.State.choices)
    finished_at = serializers.DateTimeField(allow_null=True)
    owner = username("owner")
    pinned_at = serializers.DateTimeField(help_text="Shared assets are read as they were then")
    created_at = serializers.DateTimeField(help_text="For a found task, when its work began")
    found = serializers.BooleanField(help_text="Found in a session, and as private as that")
    ending = serializers.ChoiceField(
        Stretch.Ending.choices, allow_null=True, help_text="How your latest work on it ended"
    )


class MovedOut(Output):
    asset = serializers.CharField(source="pk")
    name = serializers.CharField()
    kept = serializers.IntegerField(help_text="0 if the task reads nothing of it")
    newest = serializers.IntegerField(source="version")


class StretchOut(Output):
    session = serializers.CharField(source="session_id")
    external_id = serializers.CharField(source="session.external_id")
    first_turn = serializers.CharField(source="first_turn_id")
    start = serializers.IntegerField(help_text="The position of its first turn")
    end = serializers.IntegerField(help_text="The position after its last turn")
    began_at = serializers.DateTimeField()
    ending = serializers.ChoiceField(Stretch.Ending.choices)
    proof = serializers.CharField(help_text="The command or the words that the ending rests on")


class TaskLinkOut(Output):
    task = serializers.CharField(source="task.pk")
    name = serializers.CharField(source="task.name")
    kind = serializers.ChoiceField(Kind.choices)
    anchors = serializers.ListField(child=serializers.CharField())


class ProposedSkillOut(Output):
    proposal = serializers.CharField(source="pk")
    state = serializers.CharField()
    asset = serializers.CharField(source="asset_id")
    name = serializers.CharField(source="asset.name")


class TaskDetailOut(TaskOut):
    handover = serializers.CharField(help_text="What was published for whoever continues")
    handover_by = serializers.CharField(source="handover_by.username", allow_null=True)
    handover_at = serializers.DateTimeField(allow_null=True)
    summary = serializers.CharField(
        help_text="A hand-over made from the sessions that you may read"
    )
    sessions = StretchOut(
        source="stretches_shown", many=True, help_text="The latest that you may read"
    )
    packs = serializers.ListField(
        source="pack_ids", child=serializers.CharField(), help_text="Your latest"
    )
    links = TaskLinkOut(many=True, help_text="To earlier tasks")
    skills = ProposedSkillOut(many=True)
    moved_on = serializers.SerializerMethodField(help_text="What a refresh would change for you")

    @extend_schema_field(MovedOut(many=True))
    def get_moved_on(self, task: Task) -> Any:
        return MovedOut(moved_on(self.context["actor"], task).order_by("name"), many=True).data
