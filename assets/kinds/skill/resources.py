"""A skill's files: what each is, and one of them in pieces."""

import base64
import mimetypes
from dataclasses import dataclass

from django.db.models import BinaryField, Case, Q, QuerySet, When
from django.db.models.functions import Substr
from django.utils.translation import gettext as _

from assets.kinds.skill.bodies import PART_LENGTH, piece_of
from assets.kinds.skill.finding import BYTES, FILES, OpenSkill
from assets.kinds.skill.scripts import HEAD, Hazard, hazard_of, manifest_hazard
from assets.models import Entry, Revision
from hub.errors import Invalid, NotFound
from hub.text.decoding import decode

_TYPES = mimetypes.MimeTypes()  # Python's own table, which is the same on every machine
for _ending, _type in {".md": "text/markdown", ".webp": "image/webp"}.items():
    _TYPES.add_type(_type, _ending)


@dataclass(frozen=True)
class File:
    revision: int
    entry: str
    path: str
    size: int  # bytes
    binary: bool
    hazard: Hazard | None
    withdrawn: bool

    @property
    def type(self) -> str:
        guessed, packed = _TYPES.guess_type("file." + self.path.rpartition(".")[2])
        return (not packed and guessed) or (
            "application/octet-stream" if self.binary else "text/plain"
        )


@dataclass(frozen=True)
class Resource:
    path: str
    version: int
    size: int
    type: str
    encoding: str
    content: str
    next_offset: int | None


def describe_files(revisions: QuerySet[Revision]) -> list[File]:
    """SKILL.md first, then by path. Of a resource, only the start is loaded."""
    is_manifest = Q(entry__kind=Entry.Kind.SKILL)
    rows = revisions.filter(entry__kind__in=FILES, data__isnull=False).values_list(
        "pk",
        "entry",
        "entry__path",
        "entry__kind",
        "entry__withdrawn_at",
        BYTES,
        Case(
            When(is_manifest, "data"), default=Substr("data", 1, HEAD), output_field=BinaryField()
        ),
        Case(When(text="", then=False), default=True),
    )
    files = []
    for pk, entry, path, kind, withdrawn, size, head, has_text in rows.order_by(
        "-entry__kind", "entry__path"
    ):
        head, manifest = bytes(head), kind == Entry.Kind.SKILL
        readable = manifest or has_text or head in (b"", b"\xef\xbb\xbf")
        hazard = manifest_hazard(head) if manifest else hazard_of(path, head, readable)
        files.append(File(pk, entry, path, size, not readable, hazard, withdrawn is not None))
    return files


def read_resource(
    skill: OpenSkill, path: str, offset: int = 0, limit: int = PART_LENGTH
) -> Resource:
    """`offset` counts characters of a text file, and bytes of a binary one."""
    found = skill.files().filter(entry__path=path.removeprefix("./"))
    file = next(iter(describe_files(found)), None)
    if file is None:
        raise NotFound(_("No such file."))
    about = file.path, skill.version, file.size, file.type
    if not file.binary:
        text = decode(bytes(found.values_list("data", flat=True).get() or b""))
        return Resource(*about, "text", *piece_of(text, offset, limit))
    if offset > file.size:
        raise Invalid(_("The offset is past the end, which is at %s.") % file.size, "offset")
    length = limit // 4 * 3  # so the pieces join up, encoded or decoded
    piece = Substr("data", offset + 1, length, output_field=BinaryField())
    content = base64.b64encode(found.values_list(piece, flat=True).get()).decode()
    following = offset + length if offset + length < file.size else None
    return Resource(*about, "base64", content, following)
