"""Read one skill: its text, its versions and its files."""

import base64
import hashlib
import io
import zipfile

from django.db.models import BinaryField, QuerySet, Sum
from django.db.models.functions import Substr
from django.utils.translation import gettext as _

from assets.actions.versions import versions
from assets.kinds.skill.finding import BYTES, OpenSkill
from assets.kinds.skill.resources import describe_files
from assets.models import Entry, Revision
from hub.accounts.actors import Actor
from hub.audit.actions import record
from hub.compat.skills.extras import ATTRIBUTES, noted
from hub.compat.skills.finding import (
    for_summaries,
    named_asset,
    open_version,
    skill_asset,
    summary,
)
from hub.compat.skills.uploads import LARGEST_SKILL, own_path
from hub.compat.wire import Data
from hub.errors import NotFound, TooLarge
from hub.text.decoding import decode
from hub.text.filenames import label

PAGE = 50


def page_of(data: Data) -> slice:
    page = data.get("pagination", {})
    start = page.get("offset", 0)
    return slice(start, start + page.get("limit", PAGE))


def _open(actor: Actor, data: Data) -> OpenSkill:
    return open_version(actor, skill_asset(actor, data["skill_id"]), data.get("version"))


def _described(files: QuerySet[Revision]) -> list[Data]:
    """Unless its writer said otherwise, a file is executable if it starts with #!."""
    start = Substr("data", 1, 2, output_field=BinaryField())
    rows = files.select_related(None).only("pk").annotate(start=start).prefetch_related("evidence")
    loaded = {row.pk: row for row in rows}
    described = []
    for file in describe_files(files):
        row = loaded[file.revision]
        given = noted(ATTRIBUTES, row.evidence.all())
        described.append(
            {
                "path": file.path,
                "size_bytes": file.size,
                "mime_type": given.get("mime_type", file.type),
                "is_executable": given.get("is_executable", bytes(row.start) == b"#!"),
            }
        )
    return described


def _detail(actor: Actor, skill: OpenSkill, data: Data) -> Data:
    detail = summary(actor, skill.manifest, skill.version)
    content = decode(bytes(skill.manifest.data or b""))
    detail["content_hash"] = hashlib.sha256(content.encode()).hexdigest()
    if data["include_content"]:
        detail["content"] = content
    if data["include_manifest"]:
        detail["manifest"] = _described(skill.files().filter(entry__kind=Entry.Kind.FILE))
    return detail


def get(actor: Actor, data: Data) -> Data:
    return _detail(actor, _open(actor, data), data)


def get_by_name(actor: Actor, data: Data) -> Data:
    asset = named_asset(actor, data["skill_name"])
    return _detail(actor, open_version(actor, asset, data.get("version")), data)


def list_versions(actor: Actor, data: Data) -> Data:
    """Newest first."""
    asset = _open(actor, data).asset
    manifests = Revision.objects.restrict(actor).filter(asset=asset, entry__kind=Entry.Kind.SKILL)
    spans = {
        number: manifest
        for manifest in for_summaries(manifests)
        for number in range(manifest.added_in or 0, manifest.removed_in or asset.version + 1)
    }
    readable = versions(actor, asset).filter(number__in=spans).order_by("-number")
    items = [
        summary(actor, spans[one.number], one.number, one.created_at) | {"is_expired": False}
        for one in readable[page_of(data)]
    ]
    return {"items": items, "total": readable.count()}


def _contents(files: QuerySet[Revision]) -> dict[str, bytes]:
    if (files.aggregate(size=Sum(BYTES))["size"] or 0) > LARGEST_SKILL:
        raise TooLarge(_("This is too large for one answer. Use “memory-hub skills pull”."))
    return {path: bytes(data or b"") for path, data in files.values_list("entry__path", "data")}


def _text(content: bytes, is_binary: bool) -> str | None:
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return None if is_binary else decode(content)
    return text if is_binary or "\0" not in text else decode(content)  # that is UTF-16


def read_file(actor: Actor, data: Data) -> Data:
    """What is no text comes in Base64, whichever encoding was asked for."""
    skill = _open(actor, data)
    files = skill.files().filter(entry__path=own_path(data["path"]))
    if not (found := describe_files(files)):
        raise NotFound(_("No such file."))
    [about], [content] = _described(files), _contents(files).values()
    text = _text(content, found[0].binary) if data["encoding"] == "utf-8" else None
    return {name: about[name] for name in ("path", "size_bytes", "mime_type")} | {
        "content": base64.b64encode(content).decode() if text is None else text,
        "encoding": "base64" if text is None else "utf-8",
        "version": skill.version,
    }


def export(actor: Actor, data: Data) -> Data:
    skill = _open(actor, data)
    asset, contents, folder = skill.asset, _contents(skill.files()), label(skill.manifest.title)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for file in _described(skill.files()):
            info = zipfile.ZipInfo(f"{folder}/{file['path']}")
            info.external_attr = (0o100755 if file["is_executable"] else 0o100644) << 16
            archive.writestr(info, contents[file["path"]], zipfile.ZIP_DEFLATED)
    record(actor, "asset.export", asset.pk, asset.name, asset.pk, version=skill.version)
    return {
        "zip_base64": base64.b64encode(out.getvalue()).decode(),
        "filename": f"{folder}.zip",
        "name": skill.manifest.title,
        "version": skill.version,
        "file_count": len(contents),
        "total_bytes": sum(map(len, contents.values())),
        "warnings": [],
    }
