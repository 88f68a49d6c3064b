from dataclasses import asdict

from django.db.models import Sum
from rest_framework import serializers

from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.routes.insights import PeriodIn
from hub.api.routes.operations import ConditionOut, retry_failed_jobs
from hub.api.shapes.fields import MAX_INT, Input, Output, Text, optional
from hub.llm import actions
from hub.llm.health import condition_of
from hub.llm.models import Setup
from hub.llm.prompting import MAX_PROMPT, Prompt, find_prompt, prompts_of
from hub.llm.setups import model_of, setup_of
from hub.llm.spending import COUNTS, recent_spend, spent_today


class SetupIn(Input):
    source = serializers.ChoiceField(Setup.Source.choices, required=False)  # type: ignore[assignment]
    url = optional(500, "OpenAI-compatible, ending in `/v1`. A change removes the stored key.")
    model = optional(200)
    key = optional(4000, "Never shown again. Empty removes it.")
    context_tokens = serializers.IntegerField(min_value=4096, max_value=10**7, required=False)
    daily_tokens = serializers.IntegerField(
        min_value=0,
        max_value=MAX_INT,
        required=False,
        allow_null=True,
        help_text="Null: the default",
    )


class SetupOut(Output):
    source = serializers.ChoiceField(Setup.Source.choices)  # type: ignore[assignment]
    url = serializers.CharField()
    model = serializers.CharField()
    has_key = serializers.BooleanField()
    context_tokens = serializers.IntegerField()
    daily_tokens = serializers.IntegerField(allow_null=True)


class ActiveOut(ConditionOut):
    model = serializers.CharField()
    host = serializers.CharField(help_text="Where the team's conversations are sent")
    own = serializers.BooleanField(help_text="The team's own, and not the hub's")
    context_tokens = serializers.IntegerField()
    daily_tokens = serializers.IntegerField()


class ModelOut(Output):
    active = ActiveOut(allow_null=True, help_text="Null: rules alone")
    spent_today = serializers.IntegerField(help_text="Tokens since midnight UTC")
    setup = SetupOut(required=False, help_text="For admins")


@operation(returns=ModelOut)
def read_model(actor: Actor, data: Data) -> Data:
    """See which language model the team uses, and how it is doing."""
    found: Data = {"active": None, "spent_today": spent_today(actor.team.pk)}
    if model := model_of(actor.team.pk):
        found["active"] = asdict(condition_of(model)) | {
            "model": model.name,
            "host": model.host,
            "own": model.own,
            "context_tokens": model.context_tokens,
            "daily_tokens": model.daily_tokens,
        }
    if actor.is_admin:
        setup = setup_of(actor.team.pk)
        shown = {name: getattr(setup, name) for name in SetupIn().get_fields() if name != "key"}
        found["setup"] = shown | {"has_key": bool(setup.encrypted_key)}
    return found


@operation(body=SetupIn, returns=ModelOut)
def change_model(actor: Actor, data: Data) -> Data:
    """Choose the team's model and its daily budget, as an admin.

    A `url` without a `source` selects the team's own model.
    """
    implied = {"source": Setup.Source.TEAM.value} if data.get("url") else {}
    actions.update_setup(actor, **implied | data)
    return read_model.function(actor, {})  # type: ignore[no-any-return]


class TrialOut(Output):
    ok = serializers.BooleanField()
    cause = serializers.CharField(help_text="Such as `KeyRefused`; empty if it works")
    message = serializers.CharField()
    seconds = serializers.FloatField()
    reply_format = serializers.CharField(help_text="`json_schema`, `json_object` or empty")


@operation(returns=TrialOut)
def test_model(actor: Actor, data: Data) -> actions.Trial:
    """Make a real call to the team's model, as an admin."""
    return actions.try_model(actor)


class CountsOut(Output):
    calls = serializers.IntegerField()
    failed = serializers.IntegerField()
    estimated = serializers.IntegerField(help_text="Calls for which no usage was reported")
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()


class DayOut(CountsOut):
    day = serializers.DateField(help_text="In UTC")
    purpose = serializers.CharField(help_text="A prompt's name, or `test`")


class SpendOut(Output):
    total = CountsOut()
    days = DayOut(many=True)


@operation(query=PeriodIn, returns=SpendOut)
def read_spend(actor: Actor, data: Data) -> Data:
    """See the team's calls and tokens by day and purpose, newest first."""
    rows = recent_spend(actor.team.pk, data["days"])
    return {
        "total": rows.aggregate(**{name: Sum(name, default=0) for name in COUNTS}),
        "days": rows.order_by("-day", "purpose"),
    }


class PromptIn(Input):
    text = Text(max_length=MAX_PROMPT)


class PromptOut(Output):
    name = serializers.CharField()
    title = serializers.CharField()
    text = serializers.CharField(help_text="The one in use")
    default = serializers.CharField()
    changed_at = serializers.DateTimeField(allow_null=True, help_text="Null unless overridden")


class PromptsOut(Output):
    results = PromptOut(many=True)
    next = serializers.URLField(allow_null=True)


@operation(returns=PromptsOut)
def list_prompts(actor: Actor, data: Data) -> Data:
    """List the prompts that the team's model is given."""
    return {"results": prompts_of(actor.team.pk).values(), "next": None}


@operation(returns=PromptOut)
def read_prompt(actor: Actor, data: Data, name: str) -> Prompt:
    """Read a prompt, and the default that it may override."""
    return find_prompt(actor.team.pk, name)


@operation(body=PromptIn, returns=PromptOut)
def override_prompt(actor: Actor, data: Data, name: str) -> Prompt:
    """Give the team its own text for a prompt, as an admin."""
    actions.override_prompt(actor, name, **data)
    return find_prompt(actor.team.pk, name)


@operation(statuses=(204,))
def reset_prompt(actor: Actor, data: Data, name: str) -> None:
    """Go back to a prompt's default, as an admin."""
    actions.reset_prompt(actor, name)


ROUTES = {
    "model": endpoint(get=read_model, patch=change_model),
    "model/test": endpoint(post=test_model),
    "model/spend": endpoint(get=read_spend),
    "model/prompts": endpoint(get=list_prompts),
    "model/prompts/<str:name>": endpoint(get=read_prompt, put=override_prompt, delete=reset_prompt),
    "jobs/retry": endpoint(post=retry_failed_jobs),
}
