"""What an agent gets when it loads a skill, through whichever door."""

from dataclasses import asdict
from typing import Any

from assets.kinds.skill.bodies import PART_LENGTH, part_of
from assets.kinds.skill.finding import OpenSkill
from assets.kinds.skill.outcomes import tally
from assets.kinds.skill.resources import describe_files
from assets.models import Entry
from hub.accounts.actors import Actor

MOST_FILES = 500


def load_skill(
    actor: Actor, skill: OpenSkill, section: str = "", offset: int = 0, limit: int = PART_LENGTH
) -> dict[str, Any]:
    """A part of the body, as JSON. With the first come the card, the outcomes and the files."""
    manifest = skill.manifest
    loaded = {
        "id": skill.asset.pk,
        "name": manifest.title,
        "version": skill.version,
        "size": len(manifest.text),
        **asdict(part_of(manifest.text, section, offset, limit)),
    }
    if section or offset:
        return loaded
    files = describe_files(skill.files().filter(entry__kind=Entry.Kind.FILE))
    card = skill.card()
    return loaded | {
        "description": manifest.summary,
        "scope": manifest.scope.stated(),
        "card": vars(card) | {"review_by": card.review_by and card.review_by.isoformat()},
        "outcomes": asdict(tally(actor, skill.asset, skill.version)),
        "files": [
            {"path": file.path, "size": file.size, "type": file.type, "binary": file.binary}
            for file in files[:MOST_FILES]
        ],
        "file_count": len(files),
    }
