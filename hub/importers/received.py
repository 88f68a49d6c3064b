"""Django's uploaded files, as Uploads."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.importers.uploads import Upload


def _upload(file: "UploadedFile[bytes]", path: str) -> Upload:
    if isinstance(file, TemporaryUploadedFile):
        on_disk = Path(file.temporary_file_path())
        return Upload(path, file.size or 0, lambda: on_disk.open("rb"))
    return Upload(path, file.size or 0, partial(io.BytesIO, file.read()))


def received(
    files: "Sequence[UploadedFile[bytes]]", paths: Sequence[str], in_parts: bool
) -> list[Upload]:
    """Django keeps only a file's base name, so folders come in `paths`, in the same order.

    Of an import in several requests, one may have no files.
    """
    if not (files or in_parts):
        raise Invalid(_("Choose at least one file."), "files")
    if paths and len(paths) != len(files):
        raise Invalid(_("Give one path for each file, or none."), "paths")
    names = paths or [file.name or "" for file in files]
    return [_upload(file, name) for file, name in zip(files, names, strict=True)]
