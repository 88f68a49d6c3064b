from importlib.metadata import version

from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from hub.llm.embedders import get_embedder

VERSION = version("memory-hub")


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "down", "version": VERSION}, status=503)
    return JsonResponse({"status": "ok" if get_embedder() else "degraded", "version": VERSION})
