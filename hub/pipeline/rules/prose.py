"""Find the sentences of a turn that the person wrote, leaving out what they pasted or quoted."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Sentence(NamedTuple):
    start: int
    end: int
    bare: str  # as long as the source, with quotations and inline code blanked out


class Paragraph(NamedTuple):
    sentences: list[Sentence]
    heading: str  # the line that introduces it, such as "Decisions:"
    is_item: bool  # of a list


BLANK = "□"
_PASTED = "\x00"  # stands for a line that is not prose

_LINE = re.compile(r"[^\n]*\n?")
_FENCE = re.compile(r'`{3,}(?=[^`]*$)|~{3,}|"""(?!.*""")')
_OPEN_TAG = re.compile(r"<([A-Za-z][\w-]*)(?: [^<>]*)?>")
_MARKER = re.compile(r"\s*(?:[-*•]\s+|\d{1,2}[.)]\s+|\d{1,2}、\s*)?")
_NOT_PROSE = re.compile(
    r"""[>|$+{}<@│⎿]|//|/\*|--|\[[^\]]{1,40}\]|\d{4}-\d\d-\d\d[T ]\d|\d\d:\d\d|\d+[:→\t]
    |[\w./-]{1,200}:\d+|(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|npm\s(?:ERR|WARN))\b
    |E\s\s
    |(?i:[\w.]{0,60}(?:error|exception|warning)|fatal|hint|remote|panic)(?:\[\w+\]|\s\w+\d)?:""",
    re.VERBOSE,
)
# After such a line, nothing tells where the pasted text ends.
_PASTE_FOLLOWS = re.compile(
    r"""\b(?:wrote|says?|said|reads|replied|pasted?|pasting|e-?mail|article|transcript|excerpt|logs?
    |output|error|message|readme|docs?|draft|translate|summari[sz]e|proofread|rewrite|review
    |forwarded|examples?|prompt|text)\b|写道|说|邮件|日志|报错|输出|原文|翻译|总结|文档|润色|例""",
    re.VERBOSE | re.IGNORECASE,
)
_QUOTED = re.compile(
    r"""`[^`]{1,500}`|"[^"]{1,2000}"|“[^“”]{1,2000}”|「[^「」]{1,2000}」|‘[^‘’]{1,500}’
    |(?<!\w)'(?>(?:[^']|(?<=\w)'(?=\w)){1,500})'(?!\w)""",
    re.VERBOSE,
)
_STOP = re.compile(r"(?<![.!?])[.!?]++[)*]*+(?=\s|$|[一-鿿])|[。！？]+")
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|vs|cf|approx|incl|mr|mrs|dr|inc|u\.s|[ap]\.m)$", re.I)
_CONTINUES = re.compile(r"(?:unless|except|because|but|until|if|when|without|除非|因为|但)", re.I)


def _own_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its offset; those that are not the person's prose come as `_PASTED`."""
    closing = ""
    for match in _LINE.finditer(text):
        line = match[0].rstrip()
        body = line.lstrip()
        if closing:
            closing = "" if closing in body else closing
        elif fence := _FENCE.match(body):
            closing = fence[0]
        elif body.count("```") == 1:
            closing = "```"
        elif (tag := _OPEN_TAG.match(body)) and f"</{tag[1]}>" not in body:
            closing = f"</{tag[1]}>"
        elif body.startswith(('"', "“")) and sum(map(body.count, '"“”')) == 1:
            closing = '"' if body[0] == '"' else "”"
        elif not _NOT_PROSE.match(body) and not re.match(r"(?: {4}|\t)\s*+(?![-*•]|\d+\.)", line):
            yield match.start(), line
            continue
        yield match.start(), _PASTED if body else ""


def _sentences(text: str, start: int, end: int) -> list[Sentence]:
    bare = _QUOTED.sub(lambda match: BLANK * len(match[0]), text[start:end])
    bare = bare.replace("’", "'").replace("\r", " ").replace("\n", " ")
    stops = [
        stop.end()
        for stop in _STOP.finditer(bare)
        if not _ABBREVIATION.search(bare[max(0, stop.start() - 8) : stop.start()])
        and not (bare.endswith("etc", 0, stop.start()) and bare[stop.end() :][:2].islower())
    ]
    sentences = []
    for left, right in zip([0, *stops], [*stops, len(bare)], strict=True):
        if piece := bare[left:right].strip():
            offset = start + bare.index(piece, left)
            sentences.append(Sentence(offset, offset + len(piece), piece))
    return sentences


def _wraps(previous: str, line: str) -> bool:
    """Whether a line break fell inside a sentence, or just before its reason or exception."""
    if previous.endswith((":", "：")):
        return False
    unfinished = previous.endswith((",", "，")) or (len(previous) >= 50 and line[0].islower())
    return unfinished or bool(_CONTINUES.match(line))


def paragraphs(text: str) -> Iterator[Paragraph]:
    heading = previous = ""
    start = end = 0
    paste_expected = listed = False
    for offset, line in _own_lines(text):
        marker = _MARKER.match(line)
        indent = marker.end() if marker else 0
        body, is_item = line[indent:], bool(line[:indent].strip())
        if previous and body.strip(_PASTED) and not is_item and _wraps(previous, body):
            end, previous = offset + len(line), body
            continue
        if previous:
            yield Paragraph(_sentences(text, start, end), heading, listed)
            if previous.endswith((":", "：")):
                heading, listed = text[start:end][-200:], False
                last_sentence = re.split(r"[.!?] |[。！？]", heading)[-1]
                paste_expected = bool(_PASTE_FOLLOWS.search(last_sentence))
        previous = ""
        if body == _PASTED:  # what was announced came marked off
            heading, paste_expected = "", False
        elif body and paste_expected:
            return
        elif body.startswith("#"):
            heading, listed = body.lstrip("# ")[:200], False
        elif body:
            heading = "" if listed and not is_item else heading
            start, end, previous, listed = offset + indent, offset + len(line), body, is_item
    if previous:
        yield Paragraph(_sentences(text, start, end), heading, listed)
