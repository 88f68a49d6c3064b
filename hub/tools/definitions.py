"""What a tool is, how it is described to a caller, and how its parameters are read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from django.utils.translation import gettext as _

from hub.accounts.actors import Actor
from hub.errors import Invalid

Data = dict[str, Any]

MAX_STRING = 2000  # characters, where a parameter states no maximum
MAX_ITEMS = 100
MAX_INTEGER = 2**31 - 1

_BOUNDS = {
    "string": ("minLength", "maxLength"),
    "integer": ("minimum", "maximum"),
    "array": ("minItems", "maxItems"),
}


def wire_time(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class Param:
    name: str
    type: Literal["string", "integer", "boolean", "array"]  # an array holds strings
    description: str
    required: bool = False
    default: Any = None
    enum: tuple[str, ...] = ()
    # An integer is brought within these. A string or an array that is too long is refused.
    minimum: int | None = None
    maximum: int | None = None
    exact: bool = False  # a string of nothing but white space counts as given
    advertised: bool = True  # to TDAI's clients

    def _described(self) -> Data:
        stated = {"default": self.default, "enum": list(self.enum) or None}
        common = {"type": self.type, "description": self.description}
        return common | {key: value for key, value in stated.items() if value is not None}

    def wire(self) -> Data:
        return self._described() | {"required": self.required}

    def schema(self) -> Data:
        bounds = zip(_BOUNDS.get(self.type, ()), (self.minimum, self.maximum), strict=False)
        items = {"items": {"type": "string"}} if self.type == "array" else {}
        return self._described() | items | {key: n for key, n in bounds if n is not None}

    def _refusal(self, message: str, **values: object) -> Invalid:
        return Invalid(f"{self.name}: {message % values}", f"params.{self.name}")

    def _string(self, value: object, limit: int) -> str:
        if not isinstance(value, str):
            raise self._refusal(_("Give a string."))
        if len(value) > limit:
            raise self._refusal(_("Give at most %(limit)s characters."), limit=limit)
        if self.enum and value not in self.enum:
            raise self._refusal(_("Choose one of: %(choices)s."), choices=", ".join(self.enum))
        return value

    def _integer(self, value: object) -> int:
        # Models write 5 as "5" and as 5.0 too.
        if isinstance(value, bool) or not re.fullmatch(r"-?[0-9]{1,30}(\.0)?", str(value)):
            raise self._refusal(_("Give a whole number."))
        number = int(str(value).removesuffix(".0"))
        return max(self.minimum or 0, min(number, self.maximum or MAX_INTEGER))

    def _array(self, value: object) -> list[str]:
        if not isinstance(value, list):
            raise self._refusal(_("Give an array of strings."))
        if len(value) > (limit := self.maximum or MAX_ITEMS):
            raise self._refusal(_("Give at most %(limit)s items."), limit=limit)
        return [self._string(item, MAX_STRING) for item in value]

    def read(self, value: object) -> Any:
        is_blank = isinstance(value, str) and not (value if self.exact else value.strip())
        if is_blank or value in (None, []):
            if self.required:
                raise self._refusal(_("This parameter is required."))
            return self.default
        if self.type == "string":
            return self._string(value, self.maximum or MAX_STRING)
        if self.type == "boolean":
            if not isinstance(value, bool) and value not in ("true", "false"):
                raise self._refusal(_("Give true or false."))
            return value in (True, "true")
        return self._integer(value) if self.type == "integer" else self._array(value)


@dataclass(frozen=True)
class Tool:
    name: str
    kind: str  # of the assets that it serves; "" if it is about no one asset
    description: str
    # It gets the asset (None without a kind) and every parameter, checked, and returns JSON.
    function: Callable[[Actor, Any, Data], Data]
    params: tuple[Param, ...] = ()
    read_only: bool = True

    def wire_params(self) -> Data:
        return {param.name: param.wire() for param in self.params if param.advertised}

    def input_schema(self) -> Data:
        return {
            "type": "object",
            "properties": {param.name: param.schema() for param in self.params},
            "required": [param.name for param in self.params if param.required],
        }

    def read(self, given: Mapping[str, object]) -> Data:
        """Unknown parameters are ignored."""
        return {param.name: param.read(given.get(param.name)) for param in self.params}
