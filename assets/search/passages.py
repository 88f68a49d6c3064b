"""Put revisions and turns into the index, and take them out.

Keywords work as soon as the write commits. A job then adds vectors and updates the statistics,
so that writers neither wait for a model nor for each other.
"""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from assets.models import Asset, Entry, Passage, Revision, Turn
from assets.search.keywords import lock_statistics, update_statistics, weigh_passages
from hub.jobs.actions import enqueue
from hub.jobs.models import Job

PASSAGE_LENGTH = 1000  # characters: about what the embedder reads
JOB_SIZE = 64


def split(text: str) -> Iterator[str]:
    """Break at the last paragraph, line, sentence or word that fits."""
    start = 0
    while start < len(text):
        end = start + PASSAGE_LENGTH
        if end < len(text):
            for joint in ("\n\n", "\n", "。", ". ", " "):
                if (at := text.rfind(joint, start + PASSAGE_LENGTH // 2, end)) >= 0:
                    end = at + len(joint)
                    break
        if piece := text[start:end].strip():
            yield piece
        start = end


def _pieces(revision: Revision) -> list[str]:
    if revision.entry.kind == Entry.Kind.FILE:
        return []
    # Position 0 says what the entry is about. Recall judges a skill by that alone.
    heading = [f"{revision.title}: {revision.summary}"[: 4 * PASSAGE_LENGTH]]
    return (heading if revision.title else []) + list(split(revision.text))


def _store(asset: Asset, passages: list[Passage]) -> None:
    weigh_passages(asset.team_id, passages)
    Passage.objects.bulk_create(passages, batch_size=500)
    for start in range(0, len(passages), JOB_SIZE):
        ids = [passage.pk for passage in passages[start : start + JOB_SIZE]]
        enqueue("index", asset.team_id, asset.owner_id, {"passages": ids})


def index_revisions(asset: Asset, revisions: Sequence[Revision]) -> None:
    passages = [
        Passage(asset=asset, kind=revision.entry.kind, revision=revision, position=n, text=text)
        for revision in revisions
        for n, text in enumerate(_pieces(revision))
    ]
    _store(asset, passages)


def index_turns(asset: Asset, turns: Sequence[Turn]) -> None:
    passages = [
        Passage(asset=asset, kind="turn", turn=turn, position=n, text=text)
        for turn in turns
        for n, text in enumerate(split(turn.text))
    ]
    _store(asset, passages)


def _uncounted(team_id: int, ids: list[int]) -> set[int]:
    """Ids that still wait for their job, which counts only the passages that it finds."""
    jobs = Job.objects.exclude(state=Job.State.DONE).filter(
        team=team_id, kind="index", arguments__passages__0__lte=max(ids)
    )
    nearby = jobs.filter(**{"arguments__passages__-1__gte": min(ids)})
    return {pk for job in nearby.only("arguments") for pk in job.arguments["passages"]}


def drop_passages(team_id: int, passages: QuerySet[Passage]) -> None:
    lock_statistics(team_id)
    if found := list(passages.only("terms", "length")):
        uncounted = _uncounted(team_id, [passage.pk for passage in found])
        update_statistics(team_id, [one for one in found if one.pk not in uncounted], -1)
        passages.only("pk").delete()
