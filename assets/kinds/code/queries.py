"""The lookups that finding and walking share.

A graph is read the moment it is written, before Postgres has statistics on it. So each statement
goes from index to index in the order that it is written in, which `LATERAL` and `OFFSET 0` fix.
"""

from collections.abc import Iterable
from typing import Any

from assets.kinds.code.graphs import IN_VERSION, View
from assets.kinds.code.parsing import lines_of
from assets.models import Symbol
from assets.search.statements import fixed_plans
from hub.db.prepared import fetch, load

TEST_MARK = "#[test]"  # starts the signature of a test in Rust, which may be in any file
MOST_USES = 30  # that are counted

# Joins a file's id, if the view has that file.
SERVED = f"""LATERAL (
    SELECT FROM assets_revision r WHERE r.id = {{0}} AND {IN_VERSION.format("r")} IS TRUE
        AND (SELECT withdrawn_at IS NULL FROM assets_entry WHERE id = r.entry_id) OFFSET 0
) served"""
_FILES = f"""
    SELECT f.path, f.language, f.symbol_count FROM (
        SELECT revision_id, path, language, symbol_count FROM assets_codefile
        WHERE asset_id = %(asset)s OFFSET 0
    ) f, {SERVED.format("f.revision_id")}
"""
_USES = f"""
    SELECT symbol, (SELECT count(*) FROM (
        SELECT FROM assets_edge e
        WHERE target_id = symbol AND (NOT guess AND {IN_VERSION.format("e")}) IS TRUE
        LIMIT {MOST_USES}
    ) e) FROM unnest(%(ids)s::bigint[]) symbol
"""
_TEXTS = "SELECT id, text FROM assets_revision WHERE id = ANY(%(files)s::bigint[])"


def is_test(symbol: Symbol) -> bool:
    return symbol.file.is_test or symbol.signature.startswith(TEST_MARK)


def select(view: View, statement: str, **params: object) -> list[Any]:
    """Inside `fixed_plans`."""
    return fetch(statement, {"asset": view.asset.pk, "version": view.version, **params})


def id_array(ids: Iterable[int]) -> str:
    """For a `bigint[]` parameter. psycopg writes a long list slower than Postgres looks it up."""
    return f"{{{','.join(map(str, ids))}}}"


def load_symbols(ids: Iterable[int]) -> dict[int, Symbol]:
    """With their files, in order. For ids that a query on the view has just given."""
    ids = list(dict.fromkeys(ids))
    with fixed_plans():
        found = {one.pk: one for one in load(Symbol, "id", ids, ("file",), ("file__facts",))}
    return {pk: found[pk] for pk in ids if pk in found}


def select_symbols(view: View, statement: str, **params: object) -> list[Symbol]:
    """Those whose ids a statement selects."""
    with fixed_plans():
        rows = select(view, statement, **params)
    return list(load_symbols(pk for (pk,) in rows).values())


def uses_of(view: View, symbols: Iterable[Symbol]) -> dict[int, int]:
    """How many sure edges lead to each."""
    with fixed_plans():
        return dict(select(view, _USES, ids=id_array(one.pk for one in symbols)))


def most_used_first(view: View, symbols: list[Symbol]) -> list[Symbol]:
    """Of namesakes, the one that is meant is more often the one that the code relies on."""
    if len(symbols) < 2:
        return symbols
    uses = uses_of(view, symbols)
    return sorted(symbols, key=lambda one: (is_test(one), one.kind == "variable", -uses[one.pk]))


def file_rows(view: View) -> list[tuple[str, str, int]]:
    """Each file's path, language and number of symbols, by path."""
    with fixed_plans():
        return sorted(select(view, _FILES))


def source_lines(files: list[int]) -> dict[int, list[str]]:
    """For ids that a query on the view has just given."""
    with fixed_plans():
        return {pk: lines_of(text) for pk, text in fetch(_TEXTS, {"files": files})}
