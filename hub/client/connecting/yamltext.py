"""Edits YAML in block style, by its indentation. Where the setting itself is in another style, it
refuses."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hub.client.connecting.text import (
    Keys,
    lines_of,
    literal,
    unsafe_at,
    with_lines,
    without_lines,
)

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_KEY = re.compile(
    r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'|"""
    r"""([^\s"'\[{&*!|>?#](?:(?!\s#).)*?))[ \t]*:(?=\s|\Z)"""
)
_DASH = re.compile(r"-(?=\s|\Z)")
_PROPERTIES = re.compile(r"[ \t]*(?:[&!]\S*[ \t]*)*")
_INDICATORS = re.compile(r"(?:[-?:](?:[ \t]+|\Z))*")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'""", re.DOTALL)
_IN_FLOW = re.compile(rf"{_QUOTED.pattern}|\s+#[^\r\n]*|[^\s,:\[\]{{}}]+|.", re.DOTALL)
_COMMENT = re.compile(r"(?:^|[ \t]+)#.*")
_NOTHING = ("", "{}", "null", "Null", "NULL", "~")


@dataclass(frozen=True)
class _Line:
    """A line that is no comment, with the further lines of a value that starts on it."""

    start: int
    end: int
    indent: int
    content: str


Block = list[_Line]


def find(text: str, keys: Keys) -> str | None:
    found = _walk(text, keys)
    return _text_of(text, found[-1]) if len(found) == len(keys) else None


def put(text: str, keys: Keys, value: object) -> str:
    found = _walk(text, keys)
    for key in reversed(keys[len(found) :]):
        value = {key: value}
    if len(found) == len(keys):
        return _replace(text, found[-1], _render({keys[-1]: value}, _step(text)))
    if not found:
        top = _lines(text)
        return _add(text, _end(text), top[0].indent if top else 0, _render(value, _step(text)))
    head, *children = found[-1]
    indent = children[0].indent if children else head.indent + _step(text)
    text = _add(text, found[-1][-1].end, indent, _render(value, _step(text)))
    return _set_inline(text, head, "")


def take_out(text: str, keys: Keys, original: str) -> str:
    """Makes the setting what it was in `original`, which mostly means absent."""
    found, before = _walk(text, keys), _walk(original, keys)
    if len(before) == len(keys):
        margin = " " * before[-1][0].indent
        lines = [line.removeprefix(margin) for line in lines_of(_text_of(original, before[-1]))]
        return _replace(text, found[-1], lines)
    text = _drop(text, found[-1])
    above = _walk(text, keys[:-1])
    if len(above[-1]) > 1:
        return text
    if len(before) < len(above):
        return _drop(text, above[-1])
    return _set_inline(text, above[-1][0], _inline(before[-1][0]))


def items(text: str) -> list[str]:
    """Those of a file that is one list."""
    return [_text_of(text, block) for block in _items(text)]


def put_item(text: str, index: int, value: object) -> str:
    """An index past the end appends."""
    blocks, lines = _items(text), _render([value], 2)
    if index < len(blocks):
        return _replace(text, blocks[index], lines)
    if not blocks and (empty := _lines(text)):  # written as []
        comment = _COMMENT.search(empty[0].content)
        return _replace(text, empty, [comment.group().strip(), *lines] if comment else lines)
    return _add(text, _end(text), blocks[0][0].indent if blocks else 0, lines)


def drop_item(text: str, index: int) -> str:
    blocks = _items(text)
    # A file with comments alone is null, not a list.
    return _drop(text, blocks[index]) if len(blocks) > 1 else _replace(text, blocks[0], ["[]"])


def _render(value: object, step: int) -> list[str]:
    lines = []
    if isinstance(value, list):
        for item in value:
            first, *rest = _render(item, step)
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
    elif isinstance(value, dict):
        for key, one in value.items():
            if isinstance(one, dict) or (isinstance(one, list) and isinstance(one[0], dict)):
                lines += [f"{key}:", *(" " * step + line for line in _render(one, step))]
            else:
                lines.append(f"{key}: {literal(one)}")
    return lines


def _add(text: str, position: int, indent: int, lines: list[str]) -> str:
    return with_lines(text, position, [" " * indent + line for line in lines])


def _drop(text: str, block: Block) -> str:
    for line in reversed(block):  # comments between them stay
        text = without_lines(text, line.start, line.end)
    return text


def _replace(text: str, block: Block, lines: list[str]) -> str:
    text = _add(text, block[-1].end, block[0].indent, lines)
    end = _LINE.match(text, block[-1].end) if text[block[-1].end - 1] not in "\r\n" else None
    return text[: block[0].start] + text[end.end() if end else block[-1].end :]


def _text_of(text: str, block: Block) -> str:
    return text[block[0].start : block[-1].end]


def _inline(head: _Line) -> str:
    """What follows the key on its own line."""
    key = _KEY.match(head.content)
    return _COMMENT.sub("", head.content[key.end() if key else 0 :]).strip()


def _set_inline(text: str, head: _Line, value: str) -> str:
    key, old = _KEY.match(head.content), _inline(head)
    if not key or old == value:
        return text
    start = head.start + head.indent + key.end()
    end = text.index(old, start) + len(old)
    return text[:start] + (value and f" {value}") + text[end:]


def _step(text: str) -> int:
    lines = _lines(text)
    deeper = (line for line in lines if line.indent > lines[0].indent and _KEY.match(line.content))
    first = next(deeper, None)
    return first.indent - lines[0].indent if first else 2


def _end(text: str) -> int:
    """Where the document ends. A last value of several lines must keep its own line end."""
    if marker := re.search(r"(?:^|(?<=[\r\n]))\.\.\.(?=\s|\Z)", text):
        return marker.start()
    return len(text)


def _walk(text: str, keys: Keys) -> list[Block]:
    """The lines of each key in turn, as far as there is one."""
    found: list[Block] = []
    lines = _lines(text)
    for depth, key in enumerate(keys):
        if found and _inline(found[-1][0]) not in _NOTHING:
            cause = f"`{keys[depth - 1]}` should be indented lines, without braces or an anchor"
            raise unsafe_at(text, found[-1][0].start, cause)
        blocks = _blocks(text, lines, _KEY, "`name: value`")
        matches = [block for block in blocks if _name(block[0]) == key]
        if len(matches) > 1:
            raise unsafe_at(text, matches[1][0].start, f"`{key}` is there twice")
        if not matches:
            merges = [block[0] for block in blocks if _name(block[0]) == "<<"]
            if merges and not depth:
                raise unsafe_at(text, merges[0].start, f"`<<` may bring in `{key}`")
            break
        found += matches
        lines = matches[0][1:]
    return found


def _name(line: _Line) -> str:
    key = _KEY.match(line.content)
    return (key[1] or key[2] or key[3]) if key else ""


def _items(text: str) -> list[Block]:
    lines = _lines(text)
    if len(lines) == 1 and re.fullmatch(r"\[\s*\]\s*(#.*)?", lines[0].content):
        return []
    return _blocks(text, lines, _DASH, "a list item that starts with a dash")


def _blocks(text: str, lines: Block, head: re.Pattern[str], expected: str) -> list[Block]:
    blocks: list[Block] = []
    for line in lines:
        level = line.indent - lines[0].indent
        in_list = head is _KEY and _DASH.match(line.content)  # may be level with its key
        if blocks and (level > 0 or (level == 0 and in_list)):
            blocks[-1].append(line)
        elif level == 0 and head.match(line.content) and not in_list:
            blocks.append([line])
        else:
            raise unsafe_at(text, line.start, f"{expected} is expected, in line with the others")
    return blocks


def _lines(text: str) -> Block:
    found: Block = []
    position = 0
    while position < len(text):
        start, (line, position) = position, _line_at(text, position)
        content = line.lstrip(" ")
        if not _COMMENT.sub("", content).strip() or (line.startswith("%") and not found):
            continue
        if re.match(r"(---|\.\.\.)(\s|\Z)", line):
            if (found and line[0] == "-") or _COMMENT.sub("", line[3:]).strip():
                raise unsafe_at(text, start, "only one document in block style can be edited")
            continue
        if content[0] == "\t":
            raise unsafe_at(text, start, "YAML cannot be indented with tabs")
        indent = len(line) - len(content)
        position = _end_of_value(text, start + indent, content, position, indent)
        found.append(_Line(start, position, indent, content))
    return found


def _line_at(text: str, position: int) -> tuple[str, int]:
    line = _LINE.match(text, position)
    return (line[1], line.end()) if line else ("", len(text))


def _past(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _end_of_value(text: str, start: int, content: str, end: int, indent: int) -> int:
    """The end of the last line of the value on this line, whose text may look like settings."""
    dashes = _past(_INDICATORS, content, 0)
    key = _past(_KEY, content, dashes)
    at = _past(_PROPERTIES, content, key)
    first = content[at : at + 1]
    if first in ("", "#"):
        return end
    if first in "\"'[{":
        return _line_at(text, _end_of_flow(text, start + at))[1]
    # Plain text, or a block of it, runs on through the lines that are deeper than its key.
    deepest = indent + dashes if key > dashes else indent + dashes - 2 if dashes else indent - 1
    position = end
    while position < len(text):
        start, (line, position) = position, _line_at(text, position)
        if not line.strip() or (first not in "|>" and line.lstrip().startswith("#")):
            continue
        if len(line) - len(line.lstrip(" ")) <= deepest:
            break
        if first not in "|>" and re.search(r":(\s|\Z)", _COMMENT.sub("", line)):
            raise unsafe_at(text, start, "not valid YAML")
        end = position
    return end


def _end_of_flow(text: str, start: int) -> int:
    depth = 0
    if text[start] in "[{" or _QUOTED.match(text, start):
        for token in _IN_FLOW.finditer(text, start):
            depth += (token.group() in "[{") - (token.group() in "]}")
            if not depth:
                return token.end()
    raise unsafe_at(text, start, "not valid YAML, a quote or bracket is not closed")
