"""Cut a stretch into questions that fit a model."""

import json
from collections.abc import Iterator
from typing import Any

from assets.models import ToolCall, Turn
from hub.pipeline.atoms.stretches import Stretch
from hub.text.terms import words
from hub.text.tokens import cut_to_tokens, estimate_tokens

Item = dict[str, Any]
Question = dict[str, list[Item]]

# Characters. An assistant's findings open and close its reply; between them is mostly code.
REPLY, EARLIER_TURN, COMMAND = 4000, 600, 160
COMMANDS = 3  # the last before each turn
EARLIER_SHARE = 0.2
FEWEST_WORDS = 3
SHORTEST_PART = 200


def _ends(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]} […] {text[-length // 2 :]}"


def _tokens(*items: Item) -> int:
    return sum(estimate_tokens(json.dumps(item, ensure_ascii=False)) + 1 for item in items)


def _commands(stretch: Stretch, after: int, until: int) -> list[Item]:
    ran = [c for c in stretch.calls if after < c.place <= until and c.kind == ToolCall.Kind.COMMAND]
    return [
        {"command": _ends(call.text, COMMAND), "output": call.output[-COMMAND:]}
        | ({} if call.ok is None else {"ok": call.ok})
        for call in ran[-COMMANDS:]
    ]


def _item(turn: Turn, text: str) -> Item:
    return {"turn": turn.position, turn.role: text}


def _earlier(stretch: Stretch, room: int) -> list[Item]:
    old = [turn for turn in stretch.turns if turn.position < stretch.start]
    items = [_item(turn, _ends(turn.text, EARLIER_TURN)) for turn in old]
    while _tokens(*items) > room:
        del items[0]
    return items


def _parts(turn: Turn, text: str, room: int) -> Iterator[Item]:
    """Broken at a line or a sentence, where there is one."""
    while text:
        # Escaped as JSON, line breaks and quotation marks cost more.
        part = cut_to_tokens(text, room * 2 // 3)
        if part != text:
            part = part.removesuffix("…") or text[:SHORTEST_PART]
            joint = max(part.rfind(mark) for mark in ("\n", ". ", "。"))
            part = part[: joint + 1] if joint > len(part) // 2 else part
        yield _item(turn, part)
        text = text[len(part) :]


def questions(stretch: Stretch, room: int) -> tuple[Stretch, list[Question]]:
    """The part of the stretch that they cover, and the questions."""
    earlier = _earlier(stretch, int(room * EARLIER_SHARE))
    room -= _tokens(*earlier, {"earlier": [], "new": []})
    items: list[Item] = []
    spent, end = 0, stretch.end
    ends = [turn.position for turn in stretch.new[1:]] + [stretch.end]
    for turn, following in zip(stretch.new, ends, strict=False):
        text = turn.text if turn.role == "user" else _ends(turn.text, REPLY)
        said = [_item(turn, text), *_commands(stretch, turn.position, following)]
        spent += _tokens(*said)
        if spent > room and not items:
            parts = [{"earlier": earlier, "new": [part]} for part in _parts(turn, text, room)]
            return stretch.between(stretch.start, following), parts
        if spent > room:
            end = turn.position
            break
        items += said
    read = stretch.between(stretch.start, end)
    # A bare "ok" can only bear on what the assistant said before it.
    enough = len(words(" ".join(turn.text for turn in read.new))) >= FEWEST_WORDS
    answers = bool(earlier and read.new and read.new[0].role == "user")
    return read, [{"earlier": earlier, "new": items}] if enough or answers else []


def halves(question: Question) -> list[Question]:
    """Two shorter questions that cover the same, or none if it is as short as can be."""
    items = question["new"]
    if len(items) == 1:
        role = "user" if "user" in items[0] else "assistant"
        text = items[0].get(role, "")
        if len(text) < 2 * SHORTEST_PART:
            return []
        middle = text.find("\n", len(text) // 2, len(text) * 3 // 4) + 1 or len(text) // 2
        items = [items[0] | {role: half} for half in (text[:middle], text[middle:])]
    middle = len(items) // 2
    return [{"earlier": [], "new": half} for half in (items[:middle], items[middle:])]
