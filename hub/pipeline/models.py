from __future__ import annotations

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.models import Entry


class Offer(models.Model):
    """A private memory that looks worth sharing. Only its owner hears of it."""

    class State(models.TextChoices):
        OPEN = "open", _("Offered")
        SHARED = "shared", _("Shared")
        KEPT = "kept", _("Kept private")

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="offer")
    state = models.CharField(choices=State, default=State.OPEN)
    # It was said as a change, so it supersedes what it contradicts in Team memory too.
    is_change = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = _("offer")
