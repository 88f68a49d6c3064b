"""Compare a candidate with other memories: those it contradicts, repeats or resembles."""

import re
from collections.abc import Collection, Sequence

from django.db.models import Exists, Q, QuerySet

from assets.actions.entries import link
from assets.actions.versions import Step
from assets.models import Asset, Entry, EntryLink, Revision
from assets.models.entries import is_live
from assets.search.pools import Pool, pool_of
from assets.search.questions import read_question
from assets.search.ranking import rank
from assets.search.scoring import Weights
from hub.accounts.actors import Actor
from hub.text.terms import words
from reviews.claims import find_conflict

COMPARED = 20
SAME_WORDS = 0.6  # the share of terms that near-duplicates have in common
# What turns a meaning round, though search mostly takes it for filler.
_PIVOT = re.compile(
    r"\d+|\b(?:no|not|never|without|before|after|only|unless|more|less)\b|[不没禁勿]"
)
SIMILAR, SIMILAR_SHOWN = 0.55, 3


def _ends_before(one: Revision, other: Revision) -> bool:
    return bool(one.valid_to and other.valid_from and one.valid_to <= other.valid_from)


def apply_together(one: Revision, other: Revision) -> bool:
    apart = _ends_before(one, other) or _ends_before(other, one)
    return not (apart or one.expired or other.expired) and one.scope.overlaps(other.scope)


def contradict(one: Revision, other: Revision) -> bool:
    return apply_together(one, other) and find_conflict(one.text, other.text) is not None


def _pivots(text: str) -> list[str]:
    return sorted(_PIVOT.findall(text.lower().replace("n't", " not").replace("n’t", " not")))


def say_the_same(one: str, other: str) -> bool:
    """One is the other with a word or two more: none swapped, none moved, and no contradiction."""
    few, many = sorted((list(dict.fromkeys(words(text))) for text in (one, other)), key=len)
    return (
        len(few) >= SAME_WORDS * len(many) > 0
        and few == [term for term in many if term in few]
        and _pivots(one) == _pivots(other)
        and find_conflict(one, other) is None
    )


def live_atoms(assets: QuerySet[Asset]) -> Pool:
    return pool_of(assets, ["atom"], is_live({}, "revision__"))


def closest(pool: Pool, team_id: int, text: str) -> QuerySet[Revision]:
    question = read_question(team_id, text, use_vectors=False)
    matches = rank(pool, question, Weights(keyword=0.1), COMPARED)
    return Revision.objects.filter(pk__in=[match.revision_id for match in matches]).order_by("pk")


def judged_rivals(candidate: Revision) -> QuerySet[Revision]:
    """What extraction took a new memory to contradict, where the rules here may not see it."""
    published = Revision.objects.filter(entry=candidate.entry_id, added_in__isnull=False)
    links = EntryLink.objects.filter(source=candidate.entry_id, kind=EntryLink.Kind.CONFLICTS_WITH)
    return Revision.objects.live().filter(~Exists(published), entry__in=links.values("target"))


def find_conflicts(actor: Actor, candidate: Revision, leaving: Collection[str]) -> list[str]:
    """Entry ids. `leaving` are those that the same proposal changes or removes."""
    # Only what every reader of the candidate reads too: the result is shown to its reviewers.
    alongside = Q(pk=candidate.asset_id) | Q(visibility=Asset.Visibility.TEAM)
    assets = Asset.objects.restrict(actor).filter(alongside)
    similar = closest(live_atoms(assets), actor.team.pk, candidate.text).exclude(entry__in=leaving)
    found = [other.entry_id for other in similar if contradict(candidate, other)]
    judged = judged_rivals(candidate).filter(asset__in=assets).exclude(entry__in=[*leaving, *found])
    return found + [other.entry_id for other in judged if apply_together(candidate, other)]


def _waiting_like(asset: Asset, revision: Revision) -> QuerySet[Revision]:
    others = Q(revision__added_in__isnull=True) & ~Q(revision=revision)
    waiting = pool_of(Asset.objects.filter(pk=asset.pk), ["atom"], others)
    return closest(waiting, asset.team_id, revision.text).exclude(entry=revision.entry_id)


def compare_with_waiting(asset: Asset, candidate: Revision) -> Revision | None:
    """Link it to the candidates that contradict it, and return the oldest that says the same."""
    others = list(_waiting_like(asset, candidate))
    rivals = [other.entry_id for other in others if contradict(candidate, other)]
    link(candidate.entry, EntryLink.Kind.CONTENDS_WITH, rivals)
    alike = (other for other in others if other.scope == candidate.scope)
    return next((other for other in alike if say_the_same(other.text, candidate.text)), None)


def find_waiting_rivals(asset: Asset, revision: Revision) -> list[Revision]:
    """The candidates for this asset that contradict it."""
    return [other for other in _waiting_like(asset, revision) if contradict(revision, other)]


def linked_rivals(candidate: Revision) -> list[Revision]:
    """What `compare_with_waiting` found, for it or against it, without searching again."""
    own = candidate.entry_id
    links = EntryLink.objects.filter(
        Q(source=own) | Q(target=own), kind=EntryLink.Kind.CONTENDS_WITH
    )
    entries = {end for ends in links.values_list("source", "target") for end in ends} - {own}
    others = Revision.objects.filter(entry__in=entries, added_in=None)
    return [other for other in others if contradict(candidate, other)]


def find_similar(actor: Actor, candidate: Revision, besides: Collection[str]) -> list[Revision]:
    """Live memories on the same subject, for a reviewer to compare with."""
    live, limit = live_atoms(Asset.objects.restrict(actor)), SIMILAR_SHOWN + len(besides)
    matches = rank(live, read_question(actor.team.pk, candidate.text), Weights(keyword=0.01), limit)
    ids = [match.revision_id for match in matches if match.score >= SIMILAR]
    found = Revision.objects.for_display().exclude(entry__in=besides).in_bulk(ids)
    return [found[one] for one in ids if one in found][:SIMILAR_SHOWN]


def written_atoms(steps: Sequence[Step]) -> list[Revision]:
    return [s.revision for s in steps if s.revision and s.entry.kind == Entry.Kind.ATOM]


def drop_settled_conflicts(steps: Sequence[Step]) -> None:
    """After publishing: an edit may have ended a conflict."""
    written = {revision.entry_id: revision for revision in written_atoms(steps)}
    if not written:
        return
    either = Q(source__in=written) | Q(target__in=written)
    links = list(EntryLink.objects.filter(either, kind=EntryLink.Kind.CONFLICTS_WITH))
    if not links:
        return
    ends = [end for one in links for end in (one.source_id, one.target_id)]
    current = {r.entry_id: r for r in Revision.objects.current().filter(entry__in=ends)}
    edited = {step.entry.pk for step in steps if step.base}
    for one in links:
        source, target = current.get(one.source_id), current.get(one.target_id)
        # Until one of them is edited, a conflict that a model saw stands too.
        stands = contradict if edited & {one.source_id, one.target_id} else apply_together
        if source and target and not stands(source, target):
            one.delete()


def mark_conflicts(actor: Actor, steps: Sequence[Step]) -> None:
    """After an approval. Looked for again: what is live may have changed while it waited."""
    drop_settled_conflicts(steps)
    for revision in written_atoms(steps):
        conflicts = find_conflicts(actor, revision, [revision.entry_id])
        link(revision.entry, EntryLink.Kind.CONFLICTS_WITH, conflicts)
