"""The background half of indexing."""

import re

from django.db import transaction

from assets.models import Corpus, Passage, Vector
from assets.search.keywords import lock_statistics, update_statistics
from assets.search.passages import JOB_SIZE
from assets.search.vectors import ensure_index, model_tag
from hub.jobs.actions import enqueue
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.llm.embedders import get_embedder

# A pasted log is found by its keywords; embedding all of it would hold up everything else.
EMBEDDED_PASSAGES_A_TURN = 8


def _embed(job: Job) -> list[Vector] | None:
    embedder = get_embedder()
    if embedder is None:
        return None
    passages = (
        Passage.objects.filter(pk__in=job.arguments["passages"])
        .exclude(kind="turn", position__gte=EMBEDDED_PASSAGES_A_TURN)
        .only("asset", "kind", "text")
    )
    readable = [passage for passage in passages if embedder.can_read(passage.text)]
    if not readable:
        return []
    vectors = embedder.embed([passage.text for passage in readable])
    tag = model_tag(embedder.name, vectors.shape[1])
    ensure_index(tag, vectors.shape[1])
    return [
        Vector(passage=one, asset_id=one.asset_id, kind=one.kind, model=tag, embedding=vector)
        for one, vector in zip(readable, vectors, strict=True)
    ]


def _store(job: Job, vectors: list[Vector] | None, count: bool) -> None:
    lock_statistics(job.team_id)  # also keeps the passages from being dropped under us
    found = Passage.objects.filter(pk__in=job.arguments["passages"]).only("terms", "length")
    passages = found.in_bulk()
    embedder = get_embedder()
    Corpus.objects.get_or_create(
        team_id=job.team_id, defaults={"embedded_with": embedder.name if embedder else ""}
    )
    if count:
        update_statistics(job.team_id, list(passages.values()), +1)
    if vectors is None:
        Corpus.objects.filter(team=job.team_id).update(embedded_with="")
    else:
        kept = [vector for vector in vectors if vector.passage_id in passages]
        Vector.objects.bulk_create(kept, ignore_conflicts=True)


def index_passages(job: Job) -> Commit:
    vectors = _embed(job)
    return lambda: _store(job, vectors, count=True)


def embed_passages(job: Job) -> Commit:
    vectors = _embed(job)
    return lambda: _store(job, vectors, count=False)


def queue_missing_vectors() -> None:
    """Catch up after a spell without a model, or a change of model."""
    embedder = get_embedder()
    if embedder is None:
        return
    # Not by prefix: a name may itself hold a colon, as in "nomic-embed-text:v1.5".
    tags = f"^{re.escape(embedder.name)}:[0-9]+$"
    behind = Corpus.objects.exclude(embedded_with=embedder.name)
    for team_id in behind.values_list("team", flat=True):
        with transaction.atomic():
            if not behind.filter(team=team_id).update(embedded_with=embedder.name):
                continue
            missing = Passage.objects.filter(asset__team=team_id).exclude(
                vectors__model__regex=tags
            )
            ids = list(missing.values_list("pk", flat=True))
            for start in range(0, len(ids), JOB_SIZE):
                enqueue("embed", team_id, None, {"passages": ids[start : start + JOB_SIZE]})
