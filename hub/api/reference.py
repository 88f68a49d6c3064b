"""The OpenAPI document, and a page to browse it that needs no network."""

from csp.decorators import csp_update
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularJSONAPIView

openapi = SpectacularJSONAPIView.as_view()


@require_safe
@csp_update({"style-src": ["'self'", "'unsafe-inline'"]})
def reference(request: HttpRequest) -> HttpResponse:
    return render(request, "reference.html")
