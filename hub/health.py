from importlib.metadata import version
from time import monotonic

from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from hub.llm.embedders import get_embedder

VERSION = version("memory-hub")
_STARTED = monotonic()


def _report(database: bool, embedder: bool) -> JsonResponse:
    body = {
        "status": "down" if not database else "ok" if embedder else "degraded",
        "version": VERSION,
        # As the adapters of TencentDB Agent Memory know them.
        "uptime": int(monotonic() - _STARTED),
        "stores": {"vectorStore": database, "embeddingService": embedder},
    }
    return JsonResponse(body, status=200 if database else 503)


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    embedder = get_embedder() is not None
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return _report(False, embedder)
    return _report(True, embedder)
