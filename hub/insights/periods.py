"""Runs of whole days in the active time zone."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db.models import DateTimeField, F, Func, IntegerField, Q, Value
from django.utils import timezone

DEFAULT_DAYS = 30


@dataclass(frozen=True)
class Period:
    last: date
    length: int

    @classmethod
    def recent(cls, length: int = DEFAULT_DAYS) -> Self:
        return cls(timezone.localdate(), length)

    @property
    def days(self) -> list[date]:
        return [self.last - timedelta(days=back) for back in reversed(range(self.length))]

    @property
    def midnights(self) -> list[datetime]:
        """The start of each day, and the end of the last."""
        zone, days = timezone.get_current_timezone(), [*self.days, self.last + timedelta(days=1)]
        return [datetime.combine(day, time.min, zone) for day in days]

    def holds(self, field: str = "created_at") -> Q:
        start, *_between, end = self.midnights
        return Q(**{f"{field}__gte": start, f"{field}__lt": end})

    def day_number(self, field: str = "created_at") -> Func:
        """From 1; 0 is before the period. Much cheaper than converting each row's time zone."""
        bounds = Value(self.midnights, ArrayField(DateTimeField()))
        return Func(F(field), bounds, function="width_bucket", output_field=IntegerField())
