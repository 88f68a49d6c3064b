from __future__ import annotations

from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from assets.models import Entry
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, Team, User
from hub.db.fields import IdField, MaskedText
from hub.recall.requests import DEFAULT_BUDGET


class SavedQueryQuerySet(models.QuerySet["SavedQuery"]):
    def restrict(self, actor: Actor) -> Self:
        """For people only: by running one, an agent would read as another agent."""
        found = self.filter(team=actor.team).select_related("agent", "owner")
        return found if actor.in_person else found.none()


class SavedQuery(models.Model):
    id = IdField("qry")
    team = models.ForeignKey(Team, models.CASCADE, related_name="+", db_index=False)
    name = MaskedText()
    query = MaskedText()
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, related_name="+")
    scope = models.JSONField(default=dict)
    budget_tokens = models.PositiveIntegerField(default=DEFAULT_BUDGET)
    expects_nothing = models.BooleanField(default=False)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    objects = SavedQueryQuerySet.as_manager()

    class Meta:
        verbose_name = _("saved query")
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="one_query_a_name")]


class Expectation(models.Model):
    """Takes the access of its entry. Read it through `hub.rehearsals.expectations`."""

    query = models.ForeignKey(
        SavedQuery, models.CASCADE, related_name="expectations", db_index=False
    )
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="+")
    wanted = models.BooleanField()  # or else it must not come

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "entry"], name="one_expectation")]
