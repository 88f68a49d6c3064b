"""Find what a prompt asks about. A person's prompt is chatty, and often asks for several things."""

import re

from hub.text.terms import words

MAX_TOPICS = 6
READ_AT_EACH_END = 1500  # characters: what is pasted goes in the middle
SHORTEST, LONGEST = 2, 40  # words
LONGEST_CHATTER = 200  # characters

# Scripts without spaces are matched by keywords alone, where such words would pass for a subject.
_POLITE = re.compile(
    "你好|您好|谢谢|麻烦|好的|继续|帮我|帮忙|看看|一下|这个|那个|这些|可以|能不能|有没有|是不是|顺便|然后"
    "|我想|今天|别的问题|使用|教え|確認|お願い|続け|今日|明日"
    "|ください|ありがとう|ございます|こんにちは|よろしく|^はい"
)
_PARTICLES = re.compile("[\u3041-\u309f]{2,}")  # beside other scripts, hiragana is grammar
_HIRAGANA_ALONE = re.compile(r"\W*[\u3041-\u309f]{5}[\u3041-\u309f\W]*")
_QUESTION = re.compile(r"\b(?:how|why|what|which|who|where|when)\b", re.IGNORECASE)
_CHATTER = frozenset(
    words(
        """yes yeah yep ok okay sure fine good great nice cool perfect right thanks thank thx hello
        hi hey morning continue proceed go ahead on again try retry next keep going done works
        looks sounds lgtm sorry now fix help one well let"""
    )
)
_CODE = re.compile(r"```.*?(?:```|\Z)|^(?: {2}|\t)(?![ \t]*[-*\d]).*?$", re.DOTALL | re.MULTILINE)
_PAUSE = re.compile(r"(?<=[.!?;,])\s+|\n+|(?<=[。！？；，、])")


def subject_of(prompt: str) -> str:
    """The prompt without its courtesies; empty if it says no more than "go on"."""
    rest = _POLITE.sub(" ", prompt)
    if not _HIRAGANA_ALONE.fullmatch(rest):
        rest = _PARTICLES.sub(" ", rest)
    if len(rest) > LONGEST_CHATTER:
        return rest
    said = set(words(rest))
    return rest if said - _CHATTER or (said and _QUESTION.search(rest)) else ""


def _size(clause: str) -> int:
    return len(set(words(clause)) - _CHATTER)


def topics_of(prompt: str) -> list[str]:
    """Its clauses, if it has several. A vector of the whole would be near to none of them."""
    if len(prompt) > 2 * READ_AT_EACH_END:
        prompt = f"{prompt[:READ_AT_EACH_END]}\n{prompt[-READ_AT_EACH_END:]}"
    topics: list[str] = []
    for clause in filter(None, map(str.strip, _PAUSE.split(_CODE.sub("\n", prompt)))):
        size = _size(clause)
        if size >= SHORTEST or (size and not topics):
            topics.append(clause)
        elif size:
            topics[-1] += f" {clause}"
    sizes = [_size(topic) for topic in topics]
    while len(topics) > MAX_TOPICS:  # join the shortest neighbours
        at = min(range(len(topics) - 1), key=lambda at: sizes[at] + sizes[at + 1])
        topics[at : at + 2] = [" ".join(topics[at : at + 2])]
        sizes[at : at + 2] = [sum(sizes[at : at + 2])]
    topics = [topic for topic, size in zip(topics, sizes, strict=True) if size <= LONGEST]
    whole = words(prompt)
    return [topic for topic in topics if words(topic) != whole]
