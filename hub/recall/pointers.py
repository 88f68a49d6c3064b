"""How an answer tells a model to get more: by a REST call, or by one of the MCP tools.

It is set for a whole call, as a language is, since items count their pointer in their size.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_TO_TOOLS = ContextVar("to_tools", default=False)


@contextmanager
def to_tools() -> Iterator[None]:
    before = _TO_TOOLS.set(True)
    try:
        yield
    finally:
        _TO_TOOLS.reset(before)


def has_tools() -> bool:
    return _TO_TOOLS.get()


def tool_call(tool: str, **arguments: object) -> str:
    """Such as `read(id="mem_…")`."""
    given = (f"{name}={json.dumps(one, ensure_ascii=False)}" for name, one in arguments.items())
    return f"{tool}({', '.join(given)})"
