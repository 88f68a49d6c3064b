from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.access import PRIVATE
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.accounts.models import Membership
from hub.db.fields import IdField, MaskedText
from hub.importers.code.status import rejection_of
from hub.importers.models import Import, ImportedFile
from hub.jobs.models import Job
from hub.sources.git.addresses import label_of, login_of
from reviews.models import Proposal


class SourceQuerySet(models.QuerySet["Source"]):
    def restrict(self, actor: Actor) -> Self:
        """A person's own; and for an admin, those that write to the team."""
        if not actor.in_person:
            return self.none()
        seen = models.Q(membership=actor.membership)
        if actor.is_admin:
            following = Source.objects.filter(assets__visibility=Asset.Visibility.TEAM)
            to_team = models.Q(share=True) | models.Q(pk__in=following.values("pk"))
            seen |= models.Q(membership__team=actor.team) & to_team
        return self.filter(seen).select_related("membership__user", "membership__team", "job")


class Source(models.Model):
    """A git repository that skills, a wiki or a code graph come from."""

    class Kind(models.TextChoices):
        SKILL = "skill", _("Skills")
        WIKI = "wiki", _("Wiki")
        CODE = "code", _("Code graph")

    class State(models.TextChoices):
        SYNCING = "syncing", _("Syncing")
        SYNCED = "synced", _("Up to date")
        PARTIAL = "partial", _("Some files failed")
        REJECTED = "rejected", _("Rejected in review")
        NEEDS_KEY = "needs_key", _("Waits for its deploy key")
        FAILED = "failed", _("Failed")

    id = IdField("src")
    # Whose rights each run has. When they leave, it goes, and their secrets with it.
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="+")
    url = models.TextField()
    branch = MaskedText(blank=True)  # or a tag; blank: the default branch
    folder = MaskedText(blank=True)
    encrypted_token = models.TextField(blank=True)
    encrypted_key = models.TextField(blank=True)  # a source over SSH always has a deploy key
    public_key = models.TextField(blank=True)
    key_is_new = models.BooleanField(default=False)  # the hub made it, and it has not worked yet
    host_key = models.TextField(blank=True)  # a fingerprint; blank: pinned by the next run
    encrypted_webhook_secret = models.TextField(blank=True)
    kind = models.CharField(choices=Kind, blank=True)  # blank: detect skills or a wiki
    name = MaskedText(blank=True)
    share = models.BooleanField(default=False)  # asks to share what it brings
    open_to_agents = models.BooleanField(default=True)
    prune = models.BooleanField(default=False)
    interval = models.PositiveIntegerField(null=True)  # seconds
    created_at = models.DateTimeField(default=timezone.now)

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the newest
    again = models.BooleanField(default=False)  # a run was asked for while one was going on
    pushed = models.BooleanField(default=False)  # the same, by the webhook
    next_run_at = models.DateTimeField(null=True)
    delivered_at = models.DateTimeField(null=True)  # the webhook's last good signature
    ref = MaskedText(blank=True)  # what `branch` was last found to mean; see `Tip.name`

    ran_at = models.DateTimeField(null=True)
    failure = MaskedText(blank=True)  # of the last run
    failures = models.PositiveIntegerField(default=0)  # runs in a row
    # Of the last run that imported.
    commit = models.CharField(blank=True)
    imported_as = models.CharField(blank=True)  # the `recipe`
    report = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")
    failed_files = models.PositiveIntegerField(default=0)
    assets = models.ManyToManyField(Asset, related_name="+")  # that it wrote to, and will again

    objects = SourceQuerySet.as_manager()

    class Meta:
        verbose_name = _("source")
        indexes = [
            models.Index(
                fields=["next_run_at"],
                condition=models.Q(next_run_at__isnull=False),
                name="source_due",
            )
        ]

    def shared_assets(self) -> models.QuerySet[Asset]:
        """Without `share`, those that were shared after it had brought them. It follows them."""
        return self.assets.exclude(PRIVATE)

    def keep_writing_to(self, ids: Iterable[str]) -> None:
        """Without `share`, it does not take up a shared asset that it has merely come across."""
        assets = Asset.objects.filter(pk__in=list(ids))
        if not self.share:
            assets = assets.filter(PRIVATE | models.Q(pk__in=self.assets.all()))
        self.assets.set(assets)

    @property
    def is_shared(self) -> bool:
        return self.share or self.shared_assets().exists()

    @property
    def label(self) -> str:
        return "/".join(filter(None, [label_of(self.url), self.folder]))

    @property
    def has_token(self) -> bool:
        return bool(self.encrypted_token)

    @property
    def has_webhook(self) -> bool:
        return bool(self.encrypted_webhook_secret)

    @property
    def over_ssh(self) -> bool:
        return login_of(self.url) is not None

    @property
    def is_code(self) -> bool:
        return self.kind == self.Kind.CODE

    @property
    def recipe(self) -> str:
        """Of the settings that decide what a commit becomes."""
        what = self.url, self.branch, self.folder, self.kind, self.name
        how = self.share, self.open_to_agents, self.prune and not self.is_code
        return hashlib.sha256(json.dumps([what, how]).encode()).hexdigest()

    @property
    def busy(self) -> bool:
        return self.job is not None and self.job.state in (Job.State.WAITING, Job.State.RUNNING)

    @property
    def in_review(self) -> bool:
        files = ImportedFile.objects.filter(run=self.report_id)
        return files.filter(proposal__state=Proposal.State.PENDING).exists()

    @property
    def rejection(self) -> Proposal | None:
        return rejection_of(self.report_id)

    @property
    def error(self) -> str:
        if self.job is not None and self.job.state in Job.RETRIABLE:
            return str(_("Its job failed or was cancelled. The Jobs page has the cause."))
        return self.failure

    @property
    def state(self) -> State:
        if self.busy:
            return self.State.SYNCING
        if self.error:
            return self.State.FAILED
        if self.key_is_new:
            return self.State.NEEDS_KEY
        if self.rejection:
            return self.State.REJECTED
        return self.State.PARTIAL if self.failed_files else self.State.SYNCED
