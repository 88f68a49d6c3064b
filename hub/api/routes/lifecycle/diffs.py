import operator
from functools import reduce
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from assets.actions.diffs import compare, difference_of
from assets.actions.permissions import find_asset
from assets.models import Revision
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, operation
from hub.api.shapes.differences import CHANGES, DifferenceOut
from hub.api.shapes.fields import MAX_INT, Input, PageIn


class RangeIn(Input):
    change = serializers.ChoiceField(CHANGES, required=False)

    def get_fields(self) -> dict[str, Any]:
        hints = {"from": "By default the one before `to`", "to": "By default the newest"}
        return super().get_fields() | {  # `from` cannot be an attribute's name
            name: serializers.IntegerField(
                min_value=0, max_value=MAX_INT, required=False, help_text=hint
            )
            for name, hint in hints.items()
        }


class ComparisonIn(PageIn, RangeIn):
    pass


class ComparedOut(DifferenceOut):
    def to_representation(self, instance: Revision) -> Data:
        return super().to_representation(difference_of(instance))


@operation(query=ComparisonIn, returns=ComparedOut)
def compare_versions(actor: Actor, data: Data, id: str) -> QuerySet[Revision]:
    """List the entries that differ between two versions."""
    comparison = compare(actor, find_asset(actor, id), data.get("from"), data.get("to"))
    groups = [
        rows for name, rows in comparison.groups().items() if data.get("change", name) == name
    ]
    return comparison.with_both_sides(reduce(operator.or_, groups))
