from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from assets.kinds.skill.bodies import MOST_CHARS, PART_LENGTH, SMALLEST_PART
from assets.kinds.skill.cards import LISTS, LONGEST_CASE, LONGEST_NAME, MOST_CASES, Card
from assets.kinds.skill.scripts import Hazard
from hub.api.shapes.fields import MAX_INT, Input, Output, Text, optional, scope_out
from hub.api.shapes.memories import OneOrMany


def number(help_text: str, **options: Any) -> serializers.IntegerField:
    options = {"min_value": 0, "max_value": MAX_INT, "required": False} | options
    return serializers.IntegerField(help_text=help_text, **options)


def max_chars(default: int = PART_LENGTH) -> serializers.IntegerField:
    return number(
        "Characters to answer with", min_value=SMALLEST_PART, max_value=MOST_CHARS, default=default
    )


def _cases(help_text: str) -> OneOrMany:
    child = Text(max_length=2 * MOST_CASES * LONGEST_CASE, allow_blank=True)
    return OneOrMany(child=child, max_length=MOST_CASES, required=False, help_text=help_text)


class CardIn(Input):
    """A field that is left out stays as it is."""

    applies = _cases("Where it applies: a list, or a text with one case a line")
    does_not_apply = _cases("Where it does not, likewise")
    verify = Text(max_length=4000, allow_blank=True, required=False)
    evidence = _cases("Links, commits, tests or notes, likewise")
    maintainer = optional(LONGEST_NAME, "A member of this name reads the notes of its outcomes")
    review_by = serializers.DateField(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for name in attrs.keys() & set(LISTS):
            cases = getattr(Card().changed({name: attrs[name]}), name)
            if len(cases) > MOST_CASES or any(len(case) > LONGEST_CASE for case in cases):
                message = _("Give up to %(lines)s lines, of up to %(length)s characters each.")
                limits = {"lines": MOST_CASES, "length": LONGEST_CASE}
                raise serializers.ValidationError({name: [message % limits]})
        return attrs


class CardOut(Output):
    applies = serializers.ListField(child=serializers.CharField())
    does_not_apply = serializers.ListField(child=serializers.CharField())
    verify = serializers.CharField()
    evidence = serializers.ListField(child=serializers.CharField())
    maintainer = serializers.CharField()
    review_by = serializers.DateField(allow_null=True)


class ListedSkillOut(Output):
    id = serializers.CharField(help_text="Its asset's")
    name = serializers.CharField()
    description = serializers.CharField()
    version = serializers.IntegerField(help_text="The pinned one, or else the newest")
    size = serializers.IntegerField(help_text="Characters in its body")
    scope = scope_out(None)
    binding = serializers.CharField(allow_null=True, help_text="The mode, if it is bound")


class HeadingOut(Output):
    id = serializers.CharField()
    title = serializers.CharField()
    level = serializers.IntegerField()
    size = serializers.IntegerField(help_text="Characters, with the sections under it")


class SkillFileOut(Output):
    path = serializers.CharField()
    size = serializers.IntegerField(help_text="Bytes")
    type = serializers.CharField(help_text="Its media type, by its name")
    binary = serializers.BooleanField()


class TallyOut(Output):
    worked = serializers.IntegerField()
    partly = serializers.IntegerField()
    failed = serializers.IntegerField()


class SkillOut(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    version = serializers.IntegerField()
    size = serializers.IntegerField(help_text="Characters in the whole body")
    text = serializers.CharField(help_text="The body or the section; of a long one, a part")
    next_offset = serializers.IntegerField(allow_null=True, help_text="Null once all is given")
    outline = HeadingOut(many=True, help_text="With the first part of a long body or section")
    # The rest comes only with the first part of the body.
    description = serializers.CharField(required=False)
    scope = serializers.DictField(child=serializers.CharField(), required=False)
    card = CardOut(required=False)
    outcomes = TallyOut(required=False, help_text="Of this version")
    files = SkillFileOut(many=True, required=False, help_text="Its first 500 resources")
    file_count = serializers.IntegerField(required=False)


class ResourceOut(Output):
    path = serializers.CharField()
    version = serializers.IntegerField()
    size = serializers.IntegerField(help_text="Bytes in the whole file")
    type = serializers.CharField()
    encoding = serializers.ChoiceField(["text", "base64"])
    content = serializers.CharField()
    next_offset = serializers.IntegerField(allow_null=True, help_text="Null once all is given")


class ScriptOut(Output):
    path = serializers.CharField(source="file.path")
    kind = serializers.ChoiceField(Hazard.choices, source="file.hazard")
    size = serializers.IntegerField(source="file.size")
    change = serializers.ChoiceField(["added", "changed"])
