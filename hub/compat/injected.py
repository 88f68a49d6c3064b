"""What adapters put in a prompt. It is taken out of what they send back, and cannot be forged."""

import re

from hub.text.boilerplate import strip_boilerplate, tags_named, without_blocks

_FRAMES = (
    "team_memory",
    "relevant-memories",
    "user-persona",
    "user-core",
    "scene-navigation",
    "memory-tools-guide",
    "memory-context",
    "available_skills",
)
_TAGS = tags_named(_FRAMES)
_LIKE_A_TAG = re.compile(rf"[<＜﹤](?=[\s/]{{0,20}}(?:{'|'.join(_FRAMES)}))", re.IGNORECASE)
# OpenClaw says who wrote, and where, in a block of JSON.
_METADATA = re.compile(
    r"^[^\n]{0,80}\(untrusted[^)\n]{0,40}\):\r?\n```json\r?\n(?>(?:(?!```)[^\n]*\n){0,200})```",
    re.MULTILINE,
)
# Hermes's own words to the model.
_NOTES = re.compile(r"(?>(?:\[(?:System note|Runtime note|System):[^\]]{0,2000}\]\s*)*)")
_OPENINGS = ("[CONTEXT COMPACTION", "[SYSTEM]")
_FOOTER = "\n--- Attached Context ---"


def strip_injected(text: str, role: str = "user") -> str:
    text = without_blocks(text, _TAGS)
    if role == "user":
        text = _METADATA.sub("", text.partition(_FOOTER)[0]).strip()
        text = _NOTES.sub("", text, count=1)
        text = "" if text.startswith(_OPENINGS) else strip_boilerplate(text)
    return text.strip()


def inert(text: str) -> str:
    """Stored text, which cannot close the frame that an adapter puts around it."""
    return _LIKE_A_TAG.sub("&lt;", text)
