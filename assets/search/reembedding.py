"""Which model a team's vectors are of, and how far a change of model has come.

A change is two walks over the team's passages, by id, a job for each step: one adds the new
vectors, and the next removes all others. Their cursors are on the Corpus row, which changes only
under `lock_statistics`, so any job can take the next step and none is ever lost.
"""

from datetime import timedelta

from django.db.models import Max, Min, Q, QuerySet
from django.utils import timezone

from assets.models import Corpus, Passage
from assets.search.keywords import lock_statistics
from assets.search.vectors import model_tag
from hub.jobs.actions import enqueue
from hub.jobs.models import Job
from hub.llm.embedders import Embedder, get_embedder

WINDOW = 5000  # passages that one step looks at
PAUSE = timedelta(minutes=10)  # after a step has failed or was cancelled
CLAIM_LASTS, RENEW_AFTER = timedelta(minutes=10), timedelta(minutes=1)

WALKING = Q(embedded_to__isnull=False) | Q(cleared_to__isnull=False)


def tag_of(corpus: Corpus) -> str:
    return model_tag(corpus.embedded_with, corpus.width)


def _agrees(embedder: Embedder) -> Q:
    named = Q(embedded_with__in=["", embedder.name])
    return named & Q(width__in=[0, embedder.width]) if embedder.width else named


def held_by_others(embedder: Embedder) -> QuerySet[Corpus]:
    """Of two processes with different models the newer wins, for as long as it renews its claim."""
    since = max(embedder.since, timezone.now() - CLAIM_LASTS)
    return Corpus.objects.filter(claimed_at__gt=since).exclude(_agrees(embedder))


def renew_claims(embedder: Embedder) -> QuerySet[Corpus]:
    """Returns the teams that have this model."""
    ours = Corpus.objects.filter(embedded_with=embedder.name, width=embedder.width)
    now = timezone.now()
    ours.exclude(claimed_at__gt=now - RENEW_AFTER).update(claimed_at=now)
    return ours


def take_corpus(team_id: int, embedder: Embedder | None) -> Corpus:
    """Lock the team's row, and make this model the team's if it may be."""
    lock_statistics(team_id)  # also keeps passages from being dropped under us
    corpus, _new = Corpus.objects.get_or_create(team_id=team_id)
    if embedder is None or tag_of(corpus) == model_tag(embedder.name, embedder.width):
        return corpus
    if held_by_others(embedder).filter(team=team_id).exists():
        return corpus
    if not Corpus.objects.filter(_agrees(embedder), team=team_id).exists():
        corpus.embedded_to = corpus.cleared_to = corpus.embedded = corpus.width = 0
        steps().filter(team=team_id, state__in=Job.RETRIABLE).delete()  # no pause for a new model
    corpus.embedded_with, corpus.width = embedder.name, embedder.width or corpus.width
    corpus.claimed_at = timezone.now()
    corpus.save()
    return corpus


def note_missing(corpus: Corpus, ids: list[int]) -> None:
    """Have a walk come by these passages, which got no vector."""
    if corpus.embedded_to is None:
        corpus.embedded = corpus.passages
    elif corpus.embedded_to < min(ids):
        return
    corpus.embedded_to = min(ids) - 1
    corpus.save(update_fields=["embedded_to", "embedded"])


def next_stretch(corpus: Corpus, after: int) -> tuple[QuerySet[Passage], int | None]:
    """The passages of one step, and the id at which it ends; None if they are the last."""
    passages = Passage.objects.filter(asset__team=corpus.team_id, pk__gt=after).order_by("pk")
    ids = Passage.objects.filter(pk__gt=after).aggregate(first=Min("pk"), last=Max("pk"))
    end = (ids["first"] or 0) + WINDOW - 1
    # By a range of ids, which costs the same whatever plan Postgres picks.
    if corpus.passages > WINDOW and end < (ids["last"] or 0):
        return passages.filter(pk__lte=end), end
    return passages, None


def steps() -> QuerySet[Job]:
    return Job.objects.filter(kind="embed").exclude(state=Job.State.DONE)


def queue_step(team_id: int) -> None:
    """A team has one at a time, which goes to the back of the queue: live work does not wait."""
    stopped = Q(state__in=Job.RETRIABLE, finished_at__lt=timezone.now() - PAUSE)
    steps().filter(stopped, team=team_id).delete()
    if not steps().filter(team=team_id).exists():
        enqueue("embed", team_id, None, {})


def progress(team_id: int) -> dict[str, int] | None:
    """In passages, while vectors are being added."""
    corpus = Corpus.objects.filter(team=team_id, embedded_to__isnull=False).first()
    if corpus is None or get_embedder() is None:
        return None
    return {"done": min(corpus.embedded, corpus.passages), "total": corpus.passages}
