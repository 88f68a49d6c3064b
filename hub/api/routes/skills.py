"""In these paths, `id` is the id of a skill's asset, or the skill's name."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.urls import register_converter
from django.urls.converters import PathConverter
from rest_framework import serializers

from assets.kinds.skill import finding, loading
from assets.kinds.skill.bodies import MOST_CHARS
from assets.kinds.skill.files import MANIFEST
from assets.kinds.skill.finding import OpenSkill, named_task, newest_skill, open_skill
from assets.kinds.skill.outcomes import reports
from assets.kinds.skill.resources import Resource, read_resource
from assets.models.skills import SkillUse
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.routes.lifecycle.files import FileOutcomeOut
from hub.api.shapes.fields import (
    Input,
    NoteIn,
    Output,
    PageIn,
    Text,
    agent_name,
    optional,
    username,
)
from hub.api.shapes.skills import (
    CardIn,
    CardOut,
    ListedSkillOut,
    ResourceOut,
    SkillOut,
    max_chars,
    number,
)
from hub.recall.outcomes import report_outcome
from reviews.actions.skills import patch_file, write_card
from reviews.actions.submitting import Outcome


class SkillsIn(Input):
    bound = serializers.BooleanField(default=False, help_text="Only those bound to you or the task")
    task = optional(200, "A task's id or name, for its bindings and the versions that it keeps")
    repo = optional(500, "Leave out the skills that are limited to another repository")
    max_chars = max_chars(finding.LISTING_BUDGET)
    offset = number("The last answer's `next_offset`", default=0)


class SkillsOut(Output):
    results = ListedSkillOut(many=True)
    total = serializers.IntegerField()
    next_offset = serializers.IntegerField(allow_null=True)
    next = serializers.CharField(allow_null=True, help_text="The address of the next page")


class WhichSkillIn(Input):
    version = number("By default the pinned one, or else the newest")
    task = optional(200, "A task's id or name, for the version that it keeps")


class PieceIn(WhichSkillIn):
    offset = number("The last answer's `next_offset`", default=0)
    max_chars = max_chars()


class BodyIn(PieceIn):
    section = optional(500, "An id or a title from the outline")


def _opened(actor: Actor, data: Data, id: str) -> OpenSkill:
    return open_skill(actor, id, data.get("version"), named_task(actor, data.get("task", "")))


@operation(query=SkillsIn, returns=SkillsOut)
def list_skills(actor: Actor, data: Data) -> Data:
    """List the skills that you may load: bound ones first, and as many as fit `max_chars`."""
    task, scope = named_task(actor, data.get("task", "")), Scope.of(data)
    found = finding.list_skills(
        actor, data["bound"], task, scope, data["max_chars"], data["offset"]
    )
    query = urlencode(data | {"offset": found.next_offset})
    return vars(found) | {"next": found.next_offset and f"/api/v1/skills?{query}"}


@operation(query=BodyIn, returns=SkillOut)
def load_skill(actor: Actor, data: Data, id: str) -> Data:
    """Load a skill, by its asset's id or its name.

    A body past `max_chars` comes as its opening and an `outline`. Ask for a `section` then, or read
    on from `next_offset`.
    """
    part = data.get("section", ""), data["offset"], data["max_chars"]
    return loading.load_skill(actor, _opened(actor, data, id), *part)


@operation(query=PieceIn, returns=ResourceOut)
def load_resource(actor: Actor, data: Data, id: str, path: str) -> Resource:
    """Load one of a skill's files, as text or in Base64."""
    return read_resource(_opened(actor, data, id), path, data["offset"], data["max_chars"])


class VersionedCardOut(CardOut):
    version = serializers.IntegerField()


class CardChangeIn(CardIn, NoteIn):
    version = number("The skill's version when you read the card. 409 if the card changed since")


@operation(query=WhichSkillIn, returns=VersionedCardOut)
def read_card(actor: Actor, data: Data, id: str) -> Data:
    """Read a skill's card. Its fields are empty if it has none."""
    skill = _opened(actor, data, id)
    return vars(skill.card()) | {"version": skill.version}


@operation(body=CardChangeIn, returns=FileOutcomeOut)
def change_card(actor: Actor, data: Data, id: str) -> Outcome:
    """Change fields of a skill's card, or propose to."""
    note, version = data.pop("note", ""), data.pop("version", None)
    return write_card(actor, newest_skill(actor, id).asset, data, note, version)


class UseIn(NoteIn, WhichSkillIn):
    result = serializers.ChoiceField(SkillUse.Result.choices)
    pack = optional(100, "The pack that brought the skill, which gives the version and the task")


class UsesIn(PageIn):
    result = serializers.ChoiceField(SkillUse.Result.choices, required=False)


class ReportedUseOut(Output):
    id = serializers.CharField()
    skill = serializers.CharField(source="asset_id")
    version = serializers.IntegerField()
    result = serializers.ChoiceField(SkillUse.Result.choices)


class UseOut(ReportedUseOut):
    note = serializers.CharField()
    person = username("user")
    agent = agent_name()
    task = serializers.SerializerMethodField(help_text="Its id, if you may read it")
    pack = serializers.SerializerMethodField(help_text="Its id, if it is yours")
    created_at = serializers.DateTimeField()

    def get_task(self, use: SkillUse) -> str | None:
        return use.task_id if use.shows_task_to(self.context["actor"]) else None

    def get_pack(self, use: SkillUse) -> str | None:
        return (use.user_id == self.context["actor"].user.pk and use.pack) or None


@operation(body=UseIn, returns=ReportedUseOut, statuses=(201,))
def report_use(actor: Actor, data: Data, id: str) -> SkillUse:
    """Report how a use of a skill went.

    The note is read by you, the skill's owner and maintainer, and the reviewers.
    """
    return report_outcome(actor, id, **data)


@operation(query=UsesIn, returns=UseOut)
def list_uses(actor: Actor, data: Data, id: str) -> QuerySet[SkillUse]:
    """List the outcomes whose notes you may read, newest first."""
    found = reports(actor).filter(asset=finding.skill_asset(actor, id))
    return found.filter(result=data["result"]) if "result" in data else found


class PatchIn(NoteIn):
    path = Text(max_length=1000, default=MANIFEST)
    old = Text(max_length=MOST_CHARS, trim_whitespace=False, help_text="Occurs once in the file")
    new = Text(max_length=MOST_CHARS, trim_whitespace=False, allow_blank=True)
    version = number("The version that you read. 409 if the file changed since")


@operation(body=PatchIn, returns=FileOutcomeOut, statuses=(201,))
def patch_skill(actor: Actor, data: Data, id: str) -> Outcome:
    """Replace one passage in one of a skill's files. On a shared skill it waits for review.

    409 if `old` is not in the newest text, or is there more than once.
    """
    return patch_file(actor, newest_skill(actor, id).asset, **data)


class NameConverter(PathConverter):
    """A name may hold a slash, and the server decodes %2F before a route is chosen."""

    regex = ".+?"


register_converter(NameConverter, "name")

ROUTES: dict[str, Any] = {
    "skills": endpoint(get=list_skills),
    "skills/<name:id>/files/<path:path>": endpoint(get=load_resource),
    "skills/<name:id>/card": endpoint(get=read_card, patch=change_card),
    "skills/<name:id>/outcomes": endpoint(get=list_uses, post=report_use),
    "skills/<name:id>/patches": endpoint(post=patch_skill),
    "skills/<name:id>": endpoint(get=load_skill),  # last, as it matches all of those above
}
