import hashlib
from collections.abc import Iterable
from contextlib import suppress

from django.db import OperationalError, connection, transaction
from psycopg import sql

from hub.llm.embedders import Vectors

MAX_INDEXED_DIMENSIONS = 4000  # HNSW's limit; wider vectors are scanned


def literal(vector: Vectors) -> str:
    return f"[{','.join(['%.5f'] * len(vector))}]" % tuple(vector.tolist())


def model_tag(name: str, dimensions: int) -> str:
    """Vectors are compared only with those of the same tag."""
    return f"{name}:{dimensions}"


def _index_name(tag: str) -> str:
    return f"vector_{hashlib.sha256(tag.encode()).hexdigest()[:16]}"


def _indexes() -> dict[str, bool]:
    """Each model's index, and whether it is whole: a build that is cut off leaves it invalid."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname, indisvalid FROM pg_index JOIN pg_class ON oid = indexrelid"
            " WHERE indrelid = 'assets_vector'::regclass AND relname ~ '^vector_[0-9a-f]{16}$'"
        )
        return dict(cursor.fetchall())


def ensure_index(tag: str, dimensions: int) -> None:
    """The column takes any width, so each model has a partial index over its own cast."""
    name = _index_name(tag)
    if dimensions > MAX_INDEXED_DIMENSIONS or _indexes().get(name):
        return
    # Even an empty index reads the whole table, so writes go on meanwhile where Postgres allows.
    how = sql.SQL("" if connection.in_atomic_block else "CONCURRENTLY")
    drop = sql.SQL("DROP INDEX {} IF EXISTS {}").format(how, sql.Identifier(name))
    create = sql.SQL(
        "CREATE INDEX {} {} ON assets_vector"
        " USING hnsw ((embedding::halfvec({})) halfvec_ip_ops) WHERE model = {}"
    ).format(how, sql.Identifier(name), dimensions, tag)
    with connection.cursor() as cursor:
        # Never waited for: the builder waits for every running statement, that one included.
        cursor.execute("SELECT pg_try_advisory_lock(hashtext('vector index'))")
        if not cursor.fetchall()[0][0]:
            return
        try:
            if not _indexes().get(name):
                cursor.execute(drop.as_string())
                cursor.execute(create.as_string())
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext('vector index'))")


def drop_other_indexes(tags: Iterable[str]) -> None:
    """Gives up on a busy table, as searches would queue behind it. Call it again later."""
    for name in _indexes().keys() - set(map(_index_name, tags)):
        with suppress(OperationalError), transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL lock_timeout = '100ms'")
            cursor.execute(f"DROP INDEX IF EXISTS {name}")
