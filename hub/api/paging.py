import re
from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from hub.errors import Invalid

DEFAULT_LIMIT, MAX_LIMIT = 100, 500


def _bad_cursor() -> Invalid:
    return Invalid(_("Take the cursor from the last page's `next`."), "cursor")


def _page_of_list(rows: list[Any], request: Request, limit: int) -> tuple[list[Any], str | None]:
    cursor = request.query_params.get("cursor") or "0"
    if not re.fullmatch("[0-9]{1,10}", cursor):
        raise _bad_cursor()
    end = int(cursor) + limit
    following = replace_query_param(request.build_absolute_uri(), "cursor", str(end))
    return rows[int(cursor) : end], following if end < len(rows) else None


def page_of(
    rows: QuerySet[Any] | list[Any], request: Request, limit: int
) -> tuple[list[Any], str | None]:
    """A page in the rows' own order, and the URL of the next."""
    if isinstance(rows, list):
        return _page_of_list(rows, request, limit)
    pager = CursorPagination()
    pager.page_size = limit
    pager.offset_cutoff = 10**9  # among rows that tie on the first column, it counts
    pager.ordering = tuple(map(str, rows.query.order_by))
    try:
        with transaction.atomic():
            page = pager.paginate_queryset(rows, request)
    except (NotFound, ValidationError, DataError, ValueError, OverflowError):
        raise _bad_cursor() from None
    return page or [], pager.get_next_link()
