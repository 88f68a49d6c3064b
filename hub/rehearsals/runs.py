"""Run saved queries, and judge what comes. A run leaves nothing behind."""

from dataclasses import dataclass

from django.db import transaction

from assets.models import Revision
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.recall.items import Item
from hub.recall.packs import recall
from hub.recall.requests import RecallRequest
from hub.rehearsals.expectations import Check, checks_of
from hub.rehearsals.models import SavedQuery


@dataclass(frozen=True)
class Run:
    check: Check
    items: list[Item]

    @property
    def missing(self) -> list[Revision]:
        came = {item.id for item in self.items}
        return [revision for revision in self.check.expected if revision.entry_id not in came]

    @property
    def intruders(self) -> list[Item]:
        """Bindings come whatever the query, and private memory differs from runner to runner."""
        unwanted = {revision.entry_id for revision in self.check.unwanted}
        strict = self.check.saved.expects_nothing
        return [
            item
            for item in self.items
            if item.id in unwanted or (strict and item.score is not None and item.asset.shared)
        ]

    @property
    def passed(self) -> bool | None:
        """None if there is nothing to check."""
        if self.check.expected or self.check.unwanted or self.check.saved.expects_nothing:
            return not (self.missing or self.intruders)
        return None


def run(actor: Actor, check: Check) -> Run:
    """As the query's agent, acting for the person who runs it."""
    saved = check.saved
    request = RecallRequest(
        saved.query,
        scope=Scope(**saved.scope),
        budget_tokens=saved.budget_tokens,
        playground=True,
        scorer_only=True,
    )
    with transaction.atomic():
        items = recall(Actor(actor.membership, saved.agent), request).items
        transaction.set_rollback(True)
    return Run(check, items)


def all_checks(actor: Actor) -> list[Check]:
    return checks_of(actor, list(SavedQuery.objects.restrict(actor).order_by("name")))


def run_all(actor: Actor) -> list[Run]:
    return [run(actor, check) for check in all_checks(actor)]
