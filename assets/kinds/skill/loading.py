"""What an agent gets when it loads a skill, through whichever door."""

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
    """A part of the body. With the first come the card, the outcomes and the list of files."""
    manifest = skill.manifest
    loaded = {
        "id": skill.asset.pk,
        "name": manifest.title,
        "version": skill.version,
        "size": len(manifest.text),
        **vars(part_of(manifest.text, section, offset, limit)),
    }
    if section or offset:
        return loaded
    files = describe_files(skill.files().filter(entry__kind=Entry.Kind.FILE))
    return loaded | {
        "description": manifest.summary,
        "scope": manifest.scope.stated(),
        "card": skill.card(),
        "outcomes": tally(actor, skill.asset, skill.version),
        "files": files[:MOST_FILES],
        "file_count": len(files),
    }
