"""What a code graph's tools are given, and what they give back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assets.kinds.code.graphs import View
from assets.kinds.code.impact import Reached
from assets.kinds.code.neighbours import Neighbour
from assets.models import Symbol, Task
from hub.tools.definitions import Data

ROOM = 16_000  # characters, for an answer's main list or source
SIDE_ROOM = 2500  # for each lesser list


@dataclass(frozen=True)
class Call:
    view: View
    task: Task | None
    params: Data


@dataclass(frozen=True)
class Answer:
    paragraphs: Sequence[str]  # the empty ones are left out
    fields: Data = field(default_factory=dict)  # for programs


def row(one: Symbol | Neighbour | Reached) -> Data:
    if isinstance(one, Symbol):
        return {"name": one.qualified, "kind": one.kind, "path": one.file.path, "line": one.line}
    more: Data = {"depth": one.depth} if isinstance(one, Reached) else {"sites": one.lines}
    return row(one.symbol) | {"edge": one.kind, "guess": one.guess} | more
