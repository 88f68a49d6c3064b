import hashlib

from django.db import connection, transaction
from psycopg import sql

from hub.db.locks import lock
from hub.llm.embedders import Vectors

MAX_INDEXED_DIMENSIONS = 4000  # HNSW's limit; wider vectors are scanned


def literal(vector: Vectors) -> str:
    return "[" + ",".join(f"{value:.5f}" for value in vector.tolist()) + "]"


def model_tag(name: str, dimensions: int) -> str:
    """Vectors are compared only with those of the same tag."""
    return f"{name}:{dimensions}"


def ensure_index(tag: str, dimensions: int) -> None:
    """The column takes any width, so each model has a partial index over its own cast."""
    name = f"vector_{hashlib.sha256(tag.encode()).hexdigest()[:16]}"
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [name])
        if cursor.fetchall()[0][0] or dimensions > MAX_INDEXED_DIMENSIONS:
            return
        statement = sql.SQL(
            "CREATE INDEX IF NOT EXISTS {} ON assets_vector"
            " USING hnsw ((embedding::halfvec({})) halfvec_ip_ops) WHERE model = {}"
        ).format(sql.Identifier(name), dimensions, tag)
        with transaction.atomic():
            lock("vector index")
            cursor.execute(statement.as_string())
