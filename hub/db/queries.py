from typing import TypeVar

from django.db import connection
from django.db.models import Model, Q, QuerySet, Value
from django.db.models.functions import Lower
from django.db.models.lookups import Exact
from django.utils.translation import gettext as _

from hub.errors import NotFound

M = TypeVar("M", bound=Model)


def find(queryset: QuerySet[M], field: str | None = None, /, **lookup: object) -> M:
    """The one matching row. `field` names the request field that pointed at it."""
    found = list(queryset.filter(**lookup)[:1])
    if not found:
        thing = queryset.model._meta.verbose_name
        raise NotFound(_("No such %(thing)s.") % {"thing": thing}, field)
    return found[0]


def release_connection() -> None:
    """Before waiting for a remote service, which would otherwise drain the pool when it is slow."""
    if not connection.in_atomic_block:
        connection.close()


def named(name: str, field: str = "name") -> Q:
    """In any case, as the unique constraints see it. `iexact` disagrees with them on ẞ and İ."""
    return Q(Exact(Lower(field), Lower(Value(name))))
