"""Run the statements of a search, each by the one plan that it is written for."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import connection, transaction

from assets.search.pools import Pool
from hub.db.prepared import fetch

# Postgres cannot know how much a key may read, and a kept plan outlives the table's size. With
# these off it goes by indexes, and still sorts or hashes where there is no other way.
_PLANNER = {
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_sort": "off",
    "enable_hashjoin": "off",
    "enable_mergejoin": "off",
    "jit": "off",
    "max_parallel_workers_per_gather": 0,  # starting one takes as long as the search
    "work_mem": "'16MB'",  # also bounds how far HNSW looks for visible rows
}
_FIXED = ContextVar("fixed_plans", default=False)


def select(pool: Pool, statement: str, params: Mapping[str, Any]) -> list[Any]:
    """Run a statement in which `readable` is the pool's assets."""
    text = f"WITH readable AS MATERIALIZED ({pool.assets}) {statement}"
    return fetch(text, {**pool.params, **params})


def set_locally(settings: Mapping[str, object]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(";".join(f"SET LOCAL {name} = {value}" for name, value in settings.items()))


@contextmanager
def fixed_plans() -> Iterator[None]:
    """Inside another it costs nothing."""
    if _FIXED.get():
        yield
        return
    nested, token = connection.in_atomic_block, _FIXED.set(True)
    try:
        with transaction.atomic(savepoint=False):
            set_locally(_PLANNER)
            yield
            if nested:  # or they would last as long as the caller's transaction
                set_locally(dict.fromkeys(_PLANNER, "DEFAULT"))
    finally:
        _FIXED.reset(token)
