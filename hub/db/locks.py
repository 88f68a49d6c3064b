import hashlib

from django.db import connection


def lock(*name: object) -> None:
    """Hold a named lock until the transaction ends, for things that have no row yet."""
    digest = hashlib.blake2b(repr(name).encode(), digest_size=8).digest()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [int.from_bytes(digest, signed=True)])
