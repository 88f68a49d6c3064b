from __future__ import annotations

from datetime import timedelta
from functools import cached_property
from typing import Self

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.models import Asset, Entry
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, Team, User
from hub.db.fields import IdField, MaskedText
from hub.jobs.models import Job
from reviews.models import Proposal

STALLED = timedelta(minutes=10)  # enough for a large upload to arrive


class ImportQuerySet(models.QuerySet["Import"]):
    def restrict(self, actor: Actor) -> Self:
        own = self.filter(team=actor.team, user=actor.user)
        return own if actor.in_person else own.filter(agent=actor.agent)


class Import(models.Model):
    """One import, which may arrive in several requests, and its report."""

    class Kind(models.TextChoices):
        CHAT = "chat", _("Conversations")
        SKILL = "skill", _("Skills")
        WIKI = "wiki", _("Wiki")
        CODE = "code", _("Code graph")

    id = IdField("imp")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(choices=Kind, blank=True)  # blank: detect each file's
    name = MaskedText(blank=True)
    note = MaskedText(blank=True)  # for its versions and proposals
    root = MaskedText(blank=True)  # the folder that a wiki's paths start in, with its slash
    share = models.BooleanField(default=False)
    fetched = models.BooleanField(default=False)  # by a git source
    followed = models.JSONField(default=list)  # shared skills that it changes without `share`
    propose_again = models.BooleanField(default=False)  # what was rejected in review
    open_to_agents = models.BooleanField(default=True)
    prune = models.BooleanField(default=False)  # remove what its source no longer has
    dry_run = models.BooleanField(default=False)
    with_deleted = models.BooleanField(default=False)  # conversations that their owner deleted
    repo = models.TextField(blank=True)  # normalised, for the sessions that name none
    # Of a mem0 dump: the user id that the person named, or else the one that it has had so far.
    whose = MaskedText(blank=True)
    only_user = MaskedText(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    listed = models.BooleanField(default=False)  # it began with a manifest
    expected = models.PositiveIntegerField(default=0)  # results, as far as the manifest tells

    # Its wiki.
    asset = models.ForeignKey(Asset, models.CASCADE, null=True, related_name="+")  # as asked for
    wiki = models.ForeignKey(Asset, models.SET_NULL, null=True, related_name="+")  # as found
    source = models.CharField(blank=True)  # a hash of what tells its folder from namesakes
    has_pages = models.BooleanField(default=False)
    closed = models.BooleanField(default=False)  # what it staged is published, or cleared
    unreadable = models.JSONField(default=list)  # files and folders that are there, but not sent
    unchanged = models.PositiveIntegerField(default=0)  # files that were listed and not needed
    missing = models.PositiveIntegerField(default=0)  # gone from the source, and kept
    missing_paths = models.JSONField(default=list)  # the first of those
    renamed = models.JSONField(default=dict)  # from paths in its folder to others in the wiki
    notes = models.JSONField(default=list)  # sentences about all of it

    # Its code graph, which is stored whole or not at all.
    graph = models.ForeignKey(Asset, models.SET_NULL, null=True, related_name="+")
    version = models.PositiveIntegerField(default=0)  # of the graph, once the import had ended
    branch = MaskedText(blank=True)
    commit = models.CharField(blank=True)
    skipped = models.JSONField(default=dict)  # files, by cause
    error = MaskedText(blank=True)

    # Progress. The hub has a file only while its request lasts.
    received = models.PositiveIntegerField(default=0)  # files
    reading = MaskedText(blank=True)  # a file's path
    percent = models.PositiveSmallIntegerField(default=0)  # of that file
    sessions = models.PositiveIntegerField(default=0)
    turns = models.PositiveIntegerField(default=0)  # new ones
    facts = models.PositiveIntegerField(default=0)  # new or changed ones
    moved_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    objects = ImportQuerySet.as_manager()

    class Meta:
        verbose_name = _("import")

    def may_change(self, skill: Asset) -> bool:
        return self.share or not skill.shared or skill.pk in self.followed

    @cached_property
    def given_paths(self) -> dict[str, str]:
        return {new: old for old, new in self.renamed.items()}

    @property
    def state(self) -> str:
        """Of its files. Background work goes on after they are stored."""
        if self.finished_at:
            return "finished"
        return "interrupted" if timezone.now() - self.moved_at > STALLED else "reading"


class ImportedFile(models.Model):
    class Result(models.TextChoices):
        ADDED = "added", _("Added")
        UPDATED = "updated", _("Updated")
        UNCHANGED = "unchanged", _("Unchanged")
        PROPOSED = "proposed", _("Waits for review")
        REMOVED = "removed", _("Removed")
        SKIPPED = "skipped", _("Skipped")
        FAILED = "failed", _("Failed")

    run = models.ForeignKey(Import, models.CASCADE, related_name="files")
    path = MaskedText()
    kind = models.CharField(blank=True)
    format = models.CharField(blank=True)  # of a chat file
    result = models.CharField(choices=Result)
    sessions = models.PositiveIntegerField(default=0)
    turns = models.PositiveIntegerField(default=0)  # new ones
    facts = models.PositiveIntegerField(default=0)  # new or changed ones
    detail = MaskedText(blank=True)
    warnings = models.JSONField(default=list)
    asset = models.ForeignKey(Asset, models.SET_NULL, null=True, related_name="+")
    proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["path", "pk"]


class ImportedFact(models.Model):
    """What a dump last said of a fact, so that the next one changes only what it has changed."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()  # its id there
    entry = models.ForeignKey(Entry, models.SET_NULL, null=True, related_name="+")
    digest = models.CharField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["asset", "key"], name="one_imported_fact")]


class Sighting(models.Model):
    """A hash of something that a dry run has met. It is kept until the run ends."""

    pk = models.CompositePrimaryKey("run", "mark")
    run = models.ForeignKey(Import, models.CASCADE, related_name="sightings", db_index=False)
    mark = models.BigIntegerField()


class StagedFile(models.Model):
    """A page or source file, until its import ends. It has no `data` if the hub had no need."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="staged", db_index=False)
    path = models.TextField()  # in the wiki
    seal = models.CharField(blank=True)
    digest = models.CharField(blank=True)  # of the revision that it makes
    known = models.BooleanField(default=False)  # by its hash
    arrived = models.BooleanField(default=False)
    size = models.BigIntegerField(default=0)
    kind = models.CharField(blank=True)
    title = models.TextField(blank=True)
    summary = models.TextField(blank=True)
    text = models.TextField(blank=True)
    data = models.BinaryField(null=True)
    warnings = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "path"], name="one_staged_file")]


class Origin(models.Model):
    """A folder that is synced into a skill or a wiki. A wiki may have several."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+")
    folder = MaskedText(blank=True)  # its name
    sources = ArrayField(models.TextField(), default=list)  # the `Import.source` of its last runs
    version = models.PositiveIntegerField(default=0)  # of the asset, after its last run
    seal = models.CharField(blank=True, db_index=True)  # of all files, if a skill is just those


class Place(models.Model):
    """Where someone syncs a wiki's folder from, and what it last had there."""

    origin = models.ForeignKey(Origin, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    source = models.CharField(blank=True)  # as `Import.source`
    root = MaskedText(blank=True)  # as `Import.root`
    seals = models.JSONField(default=dict)  # by path; empty for a file that has left
    created_at = models.DateTimeField(default=timezone.now)
    at = models.DateTimeField(auto_now=True)


class SourceFile(models.Model):
    """What a path last was at its source."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+", db_index=False)
    path = models.TextField()
    origin = models.ForeignKey(Origin, models.CASCADE, related_name="+")
    seal = models.CharField(blank=True)  # of the bytes that were last sent
    seen = models.CharField(blank=True)  # the digest of the revision that they make
    published = models.CharField(blank=True)  # the last digest that got from there into the asset
    at = models.DateTimeField()  # when the import started that last changed this

    class Meta:
        constraints = [models.UniqueConstraint(fields=["asset", "path"], name="one_source_file")]


class Listing(models.Model):
    """What an upload of code says that its folder holds, kept until its import ends."""

    run = models.OneToOneField(Import, models.CASCADE, primary_key=True, related_name="listing")
    checkout = models.JSONField()
    files = models.JSONField(default=dict)  # by path: a size and a SHA-256, or null if unreadable
    others = models.JSONField(default=list)  # the paths of those that are no source files


class Mirror(models.Model):
    """How a code graph's newest sync stands."""

    asset = models.OneToOneField(Asset, models.CASCADE, primary_key=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    run = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")
    failure = MaskedText(blank=True)
    as_of = models.DateTimeField(null=True)  # the start of the last sync that needed no review


class Feed(models.Model):
    """What a person, or one of their agents, last synced into a code graph."""

    asset = models.ForeignKey(Asset, models.CASCADE, related_name="+")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    sources = ArrayField(models.TextField(), default=list)  # the `Import.source` of its last runs
    seals = models.JSONField(default=dict)  # by path, of the files that were masked or skipped
    as_of = models.DateTimeField(null=True)  # the start of its last sync

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["asset", "user", "agent"], nulls_distinct=False, name="one_feed"
            )
        ]
