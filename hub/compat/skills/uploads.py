"""Turn the SKILL.md and the files of a request into drafts, within the format's limits."""

import base64
import re
from dataclasses import replace

from django.utils.translation import gettext as _

from assets.contents import text_of
from assets.drafts import Draft
from assets.kinds.skill.files import MANIFEST, read_skill, read_text
from assets.kinds.skill.manifest import names_a_skill
from assets.models import Entry
from hub.compat.skills.codes import BAD_MANIFEST
from hub.compat.skills.extras import ATTRIBUTES, as_note
from hub.compat.wire import Data, Refusal
from hub.errors import Invalid, TooLarge
from hub.text.decoding import is_text

LARGEST_FILE, LARGEST_SKILL = 5_000_000, 50_000_000  # bytes
LONGEST_DESCRIPTION, LONGEST_BODY = 1024, 50_000

_NAME = re.compile("[a-z0-9][a-z0-9-]{0,63}")
_OUTSIDE = re.compile(r"^/|(^|/)\.\.(/|$)")


def own_path(path: str) -> str:
    if _OUTSIDE.search(path):
        raise Invalid(_("Give a path inside the skill, such as references/api.md."))
    return path.removeprefix("./")


def check_size(path: str, size: int) -> None:
    if size > LARGEST_FILE:
        reason = _("%(path)s is larger than %(limit)s bytes.")
        raise TooLarge(reason % {"path": path, "limit": f"{LARGEST_FILE:,}"})


def _faults(draft: Draft) -> list[str]:
    checks = {
        _("SKILL.md needs front matter with a name and a description."): names_a_skill(
            text_of(draft) or ""
        ),
        _("A name has up to 64 lowercase letters, digits and hyphens, and no hyphen first."): bool(
            _NAME.fullmatch(draft.title)
        ),
        _("A description takes up to 1,024 characters."): len(draft.summary) <= LONGEST_DESCRIPTION,
        _("The body of SKILL.md takes up to 50,000 characters."): len(draft.text) <= LONGEST_BODY,
    }
    return [fault for fault, passed in checks.items() if not passed]


def check_manifest(draft: Draft, name: str, before: Draft | None = None) -> None:
    """An imported skill may break the format's rules already, and can still be changed."""
    known = _faults(before) if before else []
    if fault := next((one for one in _faults(draft) if one not in known), None):
        raise Refusal(BAD_MANIFEST, fault)
    if draft.title != name:
        reason = _("The name in SKILL.md must be “%(name)s”, not “%(other)s”.")
        raise Invalid(reason % {"name": name, "other": draft.title})


def manifest_draft(content: str, name: str, warnings: list[str]) -> Draft:
    check_size(MANIFEST, len(data := content.encode()))
    try:
        skill = read_skill(data, {}, name)
    except Invalid as error:
        raise Refusal(BAD_MANIFEST, error.message) from None
    warnings += skill.warnings
    return skill.manifest


def _bytes(file: Data) -> bytes:
    content: str = file["content"]
    if file["encoding"] == "utf-8":
        return content.encode()
    try:
        joined = "".join(content.split())
        return base64.b64decode(joined + "=" * (-len(joined) % 4), b"-_", validate=True)
    except ValueError:
        raise Invalid(_("The content of %s is not Base64.") % file["path"]) from None


def _file_draft(path: str, file: Data, warnings: list[str]) -> Draft:
    check_size(path, len(data := _bytes(file)))
    text, data = read_text(path, data, warnings) if is_text(data) else ("", data)
    given = {"mime_type": file["mime_type"]} if file.get("mime_type") else {}
    if file.get("is_executable") not in (None, data.startswith(b"#!")):
        given["is_executable"] = file["is_executable"]
    draft = Draft(text, Entry.Kind.FILE, path=path, data=data)
    return replace(draft, evidence=as_note(ATTRIBUTES, given))


def file_drafts(files: list[Data], warnings: list[str]) -> dict[str, Draft]:
    drafts = {}
    for file in files:
        if (path := own_path(file["path"])) == MANIFEST:
            raise Invalid(_("SKILL.md is no resource. Send it as the skill's content."))
        if path in drafts:
            raise Invalid(_("%s is given twice.") % path)
        drafts[path] = _file_draft(path, file, warnings)
    return drafts
