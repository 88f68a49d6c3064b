"""The shape of an answer: its schema for the model, and whether a value fits it."""

import functools
from typing import Any, TypeVar, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from hub.text.cleaning import clean_json

M = TypeVar("M", bound=BaseModel)


class _Compact(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        return True  # held to a schema, a small model leaves out all that it may


@functools.cache
def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    return shape.model_json_schema(schema_generator=_Compact)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _is_understood(made: Any, given: Any) -> bool:
    """False if an object has unknown keys alone, which defaults would pass off as "nothing"."""
    if isinstance(made, BaseModel) and isinstance(given, dict) and given:
        known = [name for name in type(made).model_fields if name in given]
        parts = (_is_understood(getattr(made, name), given[name]) for name in known)
        return bool(known or made.model_fields_set) and all(parts)
    if isinstance(made, list) and isinstance(given, list):
        return all(map(_is_understood, made, given))
    return True


def fitted(shape: type[M], value: Any) -> M | None:
    fields = shape.model_fields
    if isinstance(value, list):
        lists = [name for name, field in fields.items() if get_origin(field.annotation) is list]
        if len(lists) != 1:
            return None
        value = {lists[0]: value}
    if value.get("type") == "object" and "properties" in value:  # the schema, said back
        return None
    try:
        value = clean_json(value)
        try:
            made = shape.model_validate(value)
        except ValidationError:  # models write null for what they would leave out
            made = shape.model_validate(_without_nulls(value))
    except (ValidationError, RecursionError):
        return None
    return made if _is_understood(made, value) else None
