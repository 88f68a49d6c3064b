"""How far an entry is trusted, and when someone is to look at it again."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset, require
from assets.drafts import Citation
from assets.kinds.chat.placements import note_tiers
from assets.models import Entry, Evidence, Revision
from hub.accounts.actors import Actor
from hub.audit.actions import record
from hub.errors import Invalid

Tier = Entry.Tier
# What promotes an entry with no person's word for it.
PROOF = (Evidence.Kind.TEST, Evidence.Kind.COMMIT)
_RANK = [Tier.BACKGROUND.value, Tier.HINT.value, Tier.STRONG.value].index


def validate(entries: QuerySet[Entry]) -> None:
    """A person vouches for these. One that was due is next due after as long again."""
    now = timezone.now()
    due = Q(review_by__lte=now)
    lasted = due & Q(review_by__gte=F("validated_at") + timedelta(days=1))
    following = Case(
        When(lasted, then=Value(now) + (F("review_by") - F("validated_at"))),
        When(due, then=None),
        default=F("review_by"),
    )
    entries.update(validated_at=now, review_by=following)
    note_tiers(entries.filter(tier=Tier.HINT))
    entries.filter(tier=Tier.HINT).update(tier=Tier.STRONG)


def settle_trust(actor: Actor, revisions: Sequence[Revision], changed: Sequence[str]) -> None:
    """New text is as good as who published it, or as its proof. Background stays background."""
    entries = Entry.objects.filter(pk__in=[revision.entry_id for revision in revisions])
    if actor.in_person:
        # A new entry keeps the review date that it came with, even one that has passed.
        entries.exclude(pk__in=changed).update(validated_at=timezone.now())
        entries.filter(tier=Tier.HINT).update(tier=Tier.STRONG)
        if changed:
            validate(entries.filter(pk__in=changed))
        return
    proven = Evidence.objects.filter(revision__in=revisions, kind__in=PROOF)
    tier = Case(
        When(pk__in=proven.values("revision__entry"), then=Value(Tier.STRONG)),
        default=Value(Tier.HINT),
    )
    entries.exclude(tier=Tier.BACKGROUND).update(tier=tier, validated_at=None)


def is_promotion(entry: Entry, tier: str) -> bool:
    return _RANK(tier) > _RANK(entry.tier)


def require_proof(actor: Actor, entry: Entry, tier: str, evidence: Iterable[Citation]) -> None:
    proven = any(cited.kind in PROOF and cited.ref for cited in evidence)
    if is_promotion(entry, tier) and not (actor.in_person or proven):
        raise Invalid(_("To promote, cite a passing test or a commit."), "evidence")


@transaction.atomic
def store_trust(
    actor: Actor, revision: Revision, evidence: Sequence[Citation] = (), **values: object
) -> None:
    """Set `tier` or `review_by`, and add evidence. A person's promotion is a review."""
    entry = revision.entry
    lock_asset(revision.asset)
    require(actor, "publish", revision.asset)
    entry.refresh_from_db()
    before, tier = entry.tier, str(values.get("tier", entry.tier))
    require_proof(actor, entry, tier, evidence)
    entries = Entry.objects.filter(pk=entry.pk)
    if actor.in_person and values.get("tier") == Tier.STRONG:
        validate(entries)
    note_tiers(entries.exclude(tier=tier))
    entries.update(**values)
    Evidence.objects.bulk_create(Evidence(revision=revision, **vars(c)) for c in evidence)
    entry.refresh_from_db()
    review_by = entry.review_by and entry.review_by.isoformat()
    details = {"before": {"tier": before}, "after": {"tier": tier, "review_by": review_by}}
    record(actor, "entry.trust", entry.pk, entry.path, entry.asset_id, **details)
