from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.models.assets import Asset, asset_ids
from assets.models.sessions import Turn
from assets.scopes import PATH_ROOT, Scope
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, User
from hub.db.fields import IdField, MaskedText

# The version to read of some assets, by id. All others are read as they are now.
Pins = Mapping[str, int]


def in_version(number: int, at: str = "") -> Q:
    still_there = Q(**{at + "removed_in": None}) | Q(**{at + "removed_in__gt": number})
    return Q(**{at + "added_in__lte": number}) & still_there


def is_live(pins: Pins, at: str = "") -> Q:
    """The condition on revisions, reached through the relation `at`. Withdrawal beats a pin."""
    condition = Q(**{at + "added_in__isnull": False, at + "removed_in": None})
    if pins:
        condition &= ~Q(asset__in=list(pins))
        for number in set(pins.values()):
            pinned = [asset for asset, pin in pins.items() if pin == number]
            condition |= Q(asset__in=pinned) & in_version(number, at)
    return condition & Q(**{at + "entry__withdrawn_at": None})


class Entry(models.Model):
    class Kind(models.TextChoices):
        ATOM = "atom", _("Memory")
        SCENARIO = "scenario", _("Scenario")
        PERSONA = "persona", _("Persona")
        SKILL = "skill", _("Skill")  # SKILL.md
        FILE = "file", _("File")  # a skill's resource, or a wiki's attachment
        CARD = "card", _("Skill card")  # the structured fields beside a skill's text
        WIKI = "wiki", _("Wiki page")
        CODE = "code", _("Source file")
        CHECKOUT = "checkout", _("Checkout")  # where a code graph's files came from

    class Tier(models.TextChoices):
        STRONG = "strong", _("Strong")
        HINT = "hint", _("Hint")  # recalled, marked as unverified
        BACKGROUND = "background", _("Background")  # for search only

    id = IdField("mem")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="entries")
    kind = models.CharField(choices=Kind)
    path = MaskedText(blank=True)
    tier = models.CharField(choices=Tier, default=Tier.HINT)
    # When a person last vouched for it, and when they are to be asked again.
    validated_at = models.DateTimeField(null=True)
    review_by = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)
    purged_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = _("entry")
        indexes = [
            models.Index(
                fields=["review_by"], condition=Q(review_by__isnull=False), name="entry_by_review"
            ),
            models.Index(
                fields=["id"],
                include=["kind", "withdrawn_at"],
                condition=~Q(kind="atom") | Q(withdrawn_at__isnull=False),
                name="entry_unusual",
            ),
        ]


DOCUMENTS = (Entry.Kind.SCENARIO, Entry.Kind.PERSONA)

# Of an author, only the name is ever shown.
UNSHOWN = [
    f"author__{field.name}" for field in User._meta.fields if field.name not in ("id", "username")
]


class RevisionQuerySet(models.QuerySet["Revision"]):
    def restrict(self, actor: Actor) -> Self:
        """Published revisions. A candidate is read through its proposal."""
        since_shared = Q(removed_in=None) | Q(removed_in__gt=F("asset__shared_from"))
        found = self.filter(
            since_shared | Q(asset__first_owner=actor.user),
            asset__in=asset_ids(actor),
            added_in__isnull=False,
            entry__purged_at=None,
        )
        return found if actor.in_person else found.filter(entry__withdrawn_at=None)

    def live(self, pins: Pins | None = None) -> Self:
        """Without scenarios and personas, whose revisions are not what they read as."""
        return self.filter(is_live(pins or {})).without_documents()

    def without_documents(self) -> Self:
        return self.exclude(entry__kind__in=DOCUMENTS)

    def current(self) -> Self:
        """In their asset's newest version, withdrawn or not."""
        return self.filter(added_in__isnull=False, removed_in=None)

    def for_display(self) -> Self:
        return self.select_related("entry", "asset", "author", "agent").defer("data", *UNSHOWN)


class Revision(models.Model):
    """Immutable, but for the versions that it is in. Only a purge blanks it."""

    class Type(models.TextChoices):
        FACT = "fact", _("Fact")
        DECISION = "decision", _("Decision")
        CONSTRAINT = "constraint", _("Constraint")
        REJECTED_APPROACH = "rejected_approach", _("Rejected approach")
        DIAGNOSIS = "diagnosis", _("Diagnosis")
        PREFERENCE = "preference", _("Preference")
        EVENT = "event", _("Event")

    entry = models.ForeignKey(Entry, models.CASCADE, related_name="revisions")
    asset = models.ForeignKey(Asset, models.CASCADE, related_name="revisions", db_index=False)
    # Null while it is a candidate; 0 for the first of a scenario or persona, which has no text.
    added_in = models.PositiveIntegerField(null=True)
    removed_in = models.PositiveIntegerField(null=True)

    type = models.CharField(choices=Type, blank=True)
    title = models.TextField(blank=True)
    summary = models.TextField(blank=True)
    text = models.TextField(blank=True)
    data = models.BinaryField(null=True)  # a file's bytes, or a document's Wording
    digest = models.CharField(db_collation="C")
    confidence = models.FloatField(null=True)

    repo = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    path = models.TextField(blank=True)
    environment = models.TextField(blank=True)
    release = models.TextField(blank=True)
    issue = models.TextField(blank=True)
    valid_from = models.DateTimeField(null=True)
    valid_to = models.DateTimeField(null=True)
    # Derived from the above by Scope.columns.
    branch_pattern = models.TextField(blank=True)
    path_pattern = models.TextField(blank=True)
    release_from = ArrayField(models.IntegerField(), null=True)
    release_before = ArrayField(models.IntegerField(), null=True)

    author = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="+", db_index=False)
    occurred_at = models.DateTimeField()
    recorded_at = models.DateTimeField(default=timezone.now)

    objects = RevisionQuerySet.as_manager()

    composed = False  # whether `text` is what a scenario or persona reads as, not what is stored

    class Meta:
        verbose_name = _("memory")
        indexes = [
            # Lets the overview count what is live without reading its text.
            models.Index(
                fields=["asset"],
                include=["id", "entry", "valid_to", "recorded_at"],
                condition=Q(added_in__isnull=False, removed_in=None),
                name="revision_current",
            ),
            models.Index(
                RawSQL(PATH_ROOT, []), F("id"), condition=~Q(path=""), name="revision_by_path"
            ),
            models.Index(fields=["asset", "digest"], name="revision_by_digest"),
            models.Index(fields=["asset", "added_in", "removed_in"], name="revision_by_version"),
            models.Index(
                fields=["asset", "removed_in"],
                condition=Q(removed_in__isnull=False),
                name="revision_by_removal",
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["entry"],
                condition=Q(added_in__isnull=False, removed_in=None),
                name="one_current_revision",
            )
        ]

    @property
    def scope(self) -> Scope:
        return Scope(**{field.name: getattr(self, field.name) for field in fields(Scope)})

    @property
    def is_document(self) -> bool:
        return self.entry.kind in DOCUMENTS

    @property
    def expired(self) -> bool:
        return self.valid_to is not None and self.valid_to <= timezone.now()

    @property
    def state(self) -> str:
        if self.added_in is None:
            return "pending"
        if self.entry.withdrawn_at:
            return "withdrawn"
        return "live" if self.removed_in is None else "retired"


class Evidence(models.Model):
    """What a revision rests on. A quote is a copy, so it can be shown without its session."""

    class Kind(models.TextChoices):
        TURN = "turn", _("Conversation")
        COMMIT = "commit", _("Commit")
        TEST = "test", _("Test")
        ISSUE = "issue", _("Issue")
        URL = "url", _("Link")
        NOTE = "note", _("Note")

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="evidence")
    kind = models.CharField(choices=Kind)
    ref = MaskedText(blank=True)
    quote = MaskedText(blank=True)
    turn = models.ForeignKey(Turn, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["pk"]


class EntryLink(models.Model):
    class Kind(models.TextChoices):
        SUPERSEDES = "supersedes"
        BECAUSE_OF = "because_of"  # the target is the reason for the source
        CONFLICTS_WITH = "conflicts_with"
        CONTENDS_WITH = "contends_with"  # their candidates conflicted while both waited
        RELATES_TO = "relates_to"
        CITES = "cites"  # a scenario cites atoms; a persona, scenarios and their atoms

    source = models.ForeignKey(Entry, models.CASCADE, related_name="links", db_index=False)
    target = models.ForeignKey(Entry, models.CASCADE, related_name="backlinks")
    kind = models.CharField(choices=Kind)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "target", "kind"], name="one_link")
        ]
