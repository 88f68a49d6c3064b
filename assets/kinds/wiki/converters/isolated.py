"""What runs in the child process."""

from dataclasses import asdict
from importlib import import_module
from typing import Any

from assets.kinds.wiki.converters.results import Converted
from hub.isolation.causes import Unreadable

MAX_TEXT = 32_000_000  # characters


def read_isolated(kind: str, data: bytes) -> dict[str, Any]:
    """`kind` names the converter's module."""
    converted: Converted = import_module(f"{__package__}.{kind}").convert(data)
    if len(converted.text) > min(MAX_TEXT, 2_000_000 + 50 * len(data)):
        raise Unreadable("bomb")
    return asdict(converted)
