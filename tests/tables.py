"""Look into every table, so that a new one is covered without anybody thinking of it."""

from django.db import connection


def _rows():
    """Each table's rows as text. The driver decodes them, so a file's bytes can be searched."""
    found = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            found[table] = sorted(map(repr, cursor.fetchall()))
    return found


def tables_holding(text):
    return {table for table, rows in _rows().items() if text.lower() in "".join(rows).lower()}


def snapshot():
    """All rows but the keys', which note when they were last used."""
    rows = _rows()
    return rows | {"accounts_key": len(rows["accounts_key"])}
