from django.http import HttpResponse
from django.utils.http import content_disposition_header


def download(path: str, data: bytes) -> HttpResponse:
    """Always as an attachment: a skill's HTML or SVG must not run on the hub's origin."""
    disposition = content_disposition_header(True, path.rpartition("/")[2])
    return HttpResponse(
        data, content_type="application/octet-stream", headers={"Content-Disposition": disposition}
    )
