from typing import Any

from django.core.exceptions import ValidationError
from django.db import DataError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request

from hub.errors import Invalid

DEFAULT_LIMIT, MAX_LIMIT = 100, 500


def page_of(rows: QuerySet[Any], request: Request, limit: int) -> tuple[list[Any], str | None]:
    """A page in the queryset's own order, and the URL of the next."""
    pager = CursorPagination()
    pager.page_size = limit
    pager.offset_cutoff = 10**9  # among rows that tie on the first column, it counts
    pager.ordering = tuple(map(str, rows.query.order_by))
    try:
        with transaction.atomic():
            page = pager.paginate_queryset(rows, request)
    except (NotFound, ValidationError, DataError, ValueError, OverflowError):
        raise Invalid(_("Take the cursor from the last page's `next`."), "cursor") from None
    return page or [], pager.get_next_link()
