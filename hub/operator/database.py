from django.core.management import call_command
from django.db import DatabaseError, connection

from hub.errors import HubError
from hub.jobs.broker import install_broker


def prepare_database() -> None:
    # For the connection, not a transaction: machines that share a database migrate in turn.
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('memory-hub migrations'))")
        try:
            _prepare()
        finally:
            cursor.execute("SELECT pg_advisory_unlock_all()")


def _prepare() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except DatabaseError as error:
        cause = str(error).splitlines()[0]
        raise HubError(f"The database needs pgvector 0.8 or later ({cause}).") from None
    call_command("migrate", verbosity=0, interactive=False)
    install_broker()
