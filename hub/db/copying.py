"""Insert many rows with COPY, which spares Django and psycopg writing each value out as SQL."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter

from django.db import connection, models
from django.db.models.expressions import DatabaseDefault

from hub.db.fields import MaskedText

_DRAW = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"


def copy_rows(rows: Sequence[models.Model]) -> None:
    """Like `bulk_create`, it gives the rows their ids. The first shows which columns are set."""
    if not rows:
        return
    meta = rows[0]._meta
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if rows[0].pk is None:
            cursor.execute(_DRAW, [meta.db_table, len(rows)])
            for row, (pk,) in zip(rows, cursor.fetchall(), strict=True):
                row.pk = pk
        first = {f: getattr(rows[0], f.attname) for f in meta.concrete_fields if not f.generated}
        fields = [field for field, value in first.items() if not isinstance(value, DatabaseDefault)]
        unusual = [
            (n, field)
            for n, field in enumerate(fields)
            if isinstance(field, models.JSONField | MaskedText)
            or not isinstance(first[field], str | int | float | list | datetime | None)
        ]
        read = attrgetter(*(field.attname for field in fields))
        columns = ", ".join(f'"{field.column}"' for field in fields)
        with cursor.copy(f"COPY {meta.db_table} ({columns}) FROM STDIN") as copy:
            for row in rows:
                values = list(read(row))
                for n, field in unusual:
                    values[n] = field.get_db_prep_save(field.pre_save(row, True), connection)
                copy.write_row(values)
                row._state.adding = False
