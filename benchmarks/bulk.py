"""Fill assets with up to millions of live, synthetic atoms, by COPY."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

import numpy as np
from django.db import connection, models
from django.utils import timezone

from assets.models import Asset, Corpus, Entry, Passage, Revision, Vector, Version
from assets.search.keywords import update_statistics, weigh_passages
from assets.search.vectors import model_tag
from benchmarks.harness import note
from benchmarks.synthetic import Language, reword
from hub.accounts.actors import Actor
from hub.db.copying import copy_rows
from hub.llm.embedders import Embedder, Vectors, get_embedder

BATCH = 50_000
HISTORY = timedelta(days=365)
# Formatting each number anew would take longer than all else.
_DECIMALS = np.array([f"{n / 10_000:.4f}" for n in range(-10_000, 10_001)], dtype=object)

_REMOVABLE = """
    SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index WHERE indrelid = ANY(%(tables)s::regclass[])
        AND indexrelid NOT IN (SELECT conindid FROM pg_constraint)
    UNION ALL
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s',
            conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE conrelid = ANY(%(tables)s::regclass[]) AND contype = 'f'
"""


def embedder() -> Embedder:
    found = get_embedder()
    assert found is not None, "the benchmark needs the embedding model"
    return found


@contextmanager
def _unindexed(*tables: type[models.Model]) -> Iterator[None]:
    """Indexes and foreign keys are quicker to make afterwards than to keep up row by row."""
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL maintenance_work_mem = '1GB'")
        cursor.execute(_REMOVABLE, {"tables": [table._meta.db_table for table in tables]})
        statements = cursor.fetchall()
        for remove, _restore in statements:
            cursor.execute(remove)
        yield
        note("Building indexes")
        for _remove, restore in statements:
            cursor.execute(restore)


def _store_vectors(passages: list[Passage], vectors: Vectors) -> None:
    tag = model_tag(embedder().name, vectors.shape[1])
    places = np.rint(vectors * 10_000).astype(int) + 10_000
    rows = [
        Vector(
            passage_id=passage.pk,
            asset_id=passage.asset_id,
            kind=passage.kind,
            model=tag,
            embedding=f"[{','.join(_DECIMALS[place].tolist())}]",
        )
        for passage, place in zip(passages, places, strict=True)
    ]
    copy_rows(rows)


def _store(author: Actor, atoms: list[tuple[str, str, datetime]], vectors: Vectors) -> None:
    entries = [Entry(asset_id=asset, kind="atom", tier="strong") for asset, _text, _time in atoms]
    revisions = [
        Revision(
            entry_id=entry.pk,
            asset_id=asset,
            added_in=1,
            type="fact",
            text=text,
            digest=hashlib.sha256(text.encode()).hexdigest(),
            author_id=author.user.pk,
            occurred_at=time,
            recorded_at=time,
        )
        for entry, (asset, text, time) in zip(entries, atoms, strict=True)
    ]
    copy_rows(entries)
    copy_rows(revisions)
    passages = [
        Passage(
            asset_id=asset, kind="atom", revision_id=one.pk, position=0, text=text, occurred_at=time
        )
        for one, (asset, text, time) in zip(revisions, atoms, strict=True)
    ]
    weigh_passages(author.team.pk, passages)
    copy_rows(passages)
    update_statistics(author.team.pk, passages, +1)
    _store_vectors(passages, vectors)


def fill(author: Actor, assets: Sequence[Asset], count: int) -> None:
    """Call in a transaction. The atoms take turns among the assets, whatever their topic."""
    note("Embedding the phrases")
    language, began = Language(embedder()), timezone.now() - HISTORY
    with _unindexed(Entry, Revision, Passage, Vector):
        for start in range(0, count, BATCH):
            note(f"Writing atoms: {start:,} of {count:,}")
            texts, vectors = language.sentences(min(BATCH, count - start))
            atoms = [
                (assets[n % len(assets)].pk, text, began + HISTORY * n / count)
                for n, text in enumerate(texts, start)
            ]
            _store(author, atoms, vectors)
    counts = {"added": count // len(assets), "changed": 0, "removed": 0}
    Version.objects.bulk_create(
        Version(asset=asset, number=1, author=author.user, **counts) for asset in assets
    )
    Asset.objects.filter(pk__in=[asset.pk for asset in assets]).update(version=1)
    Corpus.objects.filter(team=author.team).update(embedded_with=embedder().name)


def likeness(team_id: int) -> float:
    """The mean cosine between a stored vector and the real one of its text, on a sample."""
    sample = Vector.objects.filter(asset__team=team_id).order_by("pk")[:200]
    pairs = [(one.passage.text, one.embedding) for one in sample.select_related("passage")]
    real = embedder().embed([text for text, _vector in pairs])
    return float((real * np.array([vector for _text, vector in pairs])).sum(axis=1).mean())


def queries(actor: Actor, count: int) -> list[str]:
    """Distinct rewordings of atoms that the actor may read; the same ones on every run."""
    dice, found = random.Random(actor.user.username), dict[str, None]()
    seeded = Revision.objects.restrict(actor).filter(asset__purpose="")
    texts = list(seeded.order_by("digest").values_list("text", flat=True)[:count])
    while len(found) < count:
        found[reword(dice, texts[len(found) % len(texts)])] = None
    return list(found)
