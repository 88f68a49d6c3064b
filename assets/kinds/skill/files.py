"""A skill is SKILL.md and its resource files, each an entry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from assets.drafts import Draft, Edit
from assets.kinds.skill.cards import CARD_PATH, Card
from assets.kinds.skill.manifest import read_manifest
from assets.models import Asset, Entry, Revision
from hub.text.cleaning import clean
from hub.text.decoding import decode, encoding_warnings, is_text
from hub.text.secrets import mask

MANIFEST = "SKILL.md"


@dataclass(frozen=True)
class Skill:
    name: str
    drafts: list[Draft]
    warnings: list[str]

    @property
    def manifest(self) -> Draft:
        return self.drafts[0]


def read_text(
    path: str, data: bytes, warnings: list[str], masking: Callable[[str], str] = mask
) -> tuple[str, bytes]:
    """The text, and the bytes to keep: those that came in, unless they hold a secret."""
    text = clean(decode(data))
    warnings += encoding_warnings(path, data)
    masked = masking(text)
    if masked == text:
        return text, data
    warning = _("Secrets were masked in %(path)s, so it does not read back byte for byte.")
    warnings.append(warning % {"path": path})
    return masked, masked.encode()


def read_skill(manifest: bytes, resources: Mapping[str, bytes], folder: str) -> Skill:
    warnings: list[str] = []
    text, data = read_text(MANIFEST, manifest, warnings)
    parsed = read_manifest(text, mask(folder))
    drafts = [
        Draft(
            kind=Entry.Kind.SKILL,
            path=MANIFEST,
            title=parsed.name,
            summary=parsed.description,
            text=parsed.body,
            data=data,
        )
    ]
    for path, data in resources.items():
        if path == CARD_PATH:
            warnings.append(_("%(path)s was left out: the name is reserved.") % {"path": path})
            continue
        text, data = read_text(path, data, warnings) if is_text(data) else ("", data)
        drafts.append(Draft(kind=Entry.Kind.FILE, path=mask(path), text=text, data=data))
    return Skill(mask(parsed.name), drafts, parsed.warnings + warnings)


def card_draft(card: Card) -> Draft:
    return Draft(mask(card.text), Entry.Kind.CARD, path=CARD_PATH)


def edit_for(draft: Draft, base: Revision | None) -> Edit:
    """A file says nothing of where and when it applies, so that stays as it was."""
    if base is None:
        return Edit(draft)
    kept = replace(draft, scope=base.scope, valid_from=base.valid_from, valid_to=base.valid_to)
    return Edit(kept, base)


def edits_to(asset: Asset, skill: Skill) -> list[Edit]:
    """Add and change files. One that the skill no longer has stays: nothing goes implicitly."""
    current = asset.revisions.current().for_display()
    bases = {revision.entry.path: revision for revision in current}
    return [
        edit_for(draft, bases.get(draft.path))
        for draft in skill.drafts
        if draft.path not in bases or bases[draft.path].digest != draft.digest()
    ]
