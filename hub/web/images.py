"""Show an asset's own pictures. SVG is not among them: it can hold scripts."""

import re

from django.http import HttpResponse
from django.utils.translation import gettext as _

from hub.errors import NotFound

ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp")
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/avif": rb".{4}ftypavi[fs]",
    "image/bmp": rb"BM.{4}\0{4}",
}


def is_image(path: str) -> bool:
    return path.lower().endswith(ENDINGS)


def image_response(data: bytes) -> HttpResponse:
    """The type follows from the bytes, whatever the file is called."""
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return HttpResponse(data, content_type=kind)
    raise NotFound(_("This file is not a picture that the panel can show."))
