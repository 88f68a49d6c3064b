"""What a restore reports."""

from dataclasses import dataclass, field

from django.db import models
from django.utils.translation import gettext_lazy as _


class Result(models.TextChoices):
    FAILED = "failed", _("Failed")
    DIVERGED = "diverged", _("Diverged")
    PROPOSED = "proposed", _("Waits for review")
    ADDED = "added", _("Added")
    SKIPPED = "skipped", _("Skipped")
    UNCHANGED = "unchanged", _("Unchanged")


@dataclass
class Item:
    """An asset, an agent or a role."""

    path: str  # such as skills/deploy or agents/Builder
    result: Result = Result.UNCHANGED
    detail: str = ""
    warnings: list[str] = field(default_factory=list)
    asset: str | None = None
    proposal: str | None = None


@dataclass(frozen=True)
class Report:
    dry_run: bool
    items: list[Item] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
