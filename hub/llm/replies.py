"""Find the JSON in what a model wrote, among reasoning, fences and remarks."""

import json
import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from hub.llm.chat import Completion

T = TypeVar("T")

_TAG = r"(?:think|thinking|thought|reasoning|reflection)"
_OPENS = rf"<{_TAG}>|\[THINK\]|◁think▷|<\|channel\|>analysis"
_CLOSES = rf"</{_TAG}>|\[/THINK\]|◁/think▷|<\|channel\|>final"
_CLOSING = re.compile(_CLOSES, re.IGNORECASE)
# Any other bracket, as in "[1]" or "{name}", is a stray one.
_STARTS = r"""\{\s*+(?:["'}]|\w++\s*+:|\Z)|\[\s*+(?:\[\s*+)?["{\]]"""
_LANDMARK = re.compile(rf"(?P<opens>{_OPENS})|(?P<closes>{_CLOSES})|{_STARTS}", re.IGNORECASE)
_STRUCTURE = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"?|[\[\]{}]', re.DOTALL)
_SET_APART = re.compile(r"(?:\A|[\n:：>]|```(?:json)?)\s*\Z", re.IGNORECASE)
_BROKEN = object()


class CutOff(Exception):
    pass


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)


def _loaded(text: str) -> Any:
    try:
        return json.loads(text, strict=False, parse_constant=_refuse)
    except (ValueError, RecursionError):
        return _BROKEN


def _end_of_value(text: str, start: int) -> int | None:
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if not depth:
            return token.end()
    return None


def _outermost(text: str) -> list[Any]:
    """Never a piece of a larger value, so that a broken answer cannot pass for a short one."""
    found: list[Any] = []
    at, scanned = 0, 0
    while mark := _LANDMARK.search(text, at):
        start, at = mark.span()
        if mark["closes"]:  # the server's template had opened it
            found.clear()
        elif mark["opens"]:
            if not (closing := _CLOSING.search(text, at)):
                break
            at = closing.end()
        else:
            end = _end_of_value(text, start)
            # Only a reply of many broken pieces is read over and over.
            if (scanned := scanned + (end or len(text)) - start) > 4 * len(text):
                return []
            value = _loaded(text[start:end])
            if value is _BROKEN and (closing := _CLOSING.search(text, start, end or len(text))):
                at = closing.start()
            elif end is None:
                raise CutOff
            else:
                at = end
                # Within a sentence, "[ ]" or "{}" is no answer.
                if value or _SET_APART.search(text[max(start - 40, 0) : start]):
                    found.append(value)
    return found


def values_in(said: Completion) -> list[Any]:
    """Raises `CutOff`."""
    if said.finish_reason in ("length", "max_tokens", "model_length"):
        raise CutOff
    if said.finish_reason in ("refusal", "content_filter", "error", "abort"):
        return []
    whole = _loaded(said.text)
    return _outermost(said.text) if whole is _BROKEN else [whole]


def _is_empty(value: Any) -> bool:
    return not any(value.values()) if isinstance(value, dict) else not value


def answer_in(said: Completion, fit: Callable[[Any], T | None]) -> T | None:
    """What `fit` makes of the one value that fits. Raises `CutOff`."""
    values = values_in(said)
    # Beside anything else, an empty value is an example and not the answer.
    values = [value for value in values if not _is_empty(value)] or values[:1]
    for kind in (dict, list):
        answers = [fit(value) for value in values if isinstance(value, kind)]
        if fitting := [answer for answer in answers if answer is not None]:
            return fitting[0] if all(answer == fitting[0] for answer in fitting) else None
    return None
