from typing import TypeVar

from django.db.models import Model, QuerySet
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
