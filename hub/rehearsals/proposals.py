"""What approving a proposal would do to the team's saved queries."""

import time
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import QuerySet

from assets.models import Passage, Revision
from hub.accounts.actors import Actor
from hub.llm.embedders import get_embedder
from hub.recall.items import Item
from hub.rehearsals.expectations import Check
from hub.rehearsals.runs import Run, all_checks, run
from reviews.actions.judging import lock_proposal, require_judge
from reviews.actions.proposals import offered_revisions
from reviews.actions.verdicts import as_if_approved
from reviews.models import Proposal

# The asset is locked meanwhile. The seconds are for one side, and a remote embedder may use them.
MAX_REHEARSED, MAX_SECONDS = 50, 5
PASSAGES_LOOKED_AT = 200


def _only_in(one: Run, other: Run) -> list[Item]:
    both = {(item.id, item.revision) for item in other.items}
    return [item for item in one.items if (item.id, item.revision) not in both]


@dataclass(frozen=True)
class Comparison:
    before: Run
    after: Run

    @property
    def gained(self) -> list[Item]:
        return _only_in(self.after, self.before)

    @property
    def lost(self) -> list[Item]:
        return _only_in(self.before, self.after)

    @property
    def change(self) -> str:
        if self.before.passed != self.after.passed:
            return "newly_passing" if self.after.passed else "newly_failing"
        return "different" if self.gained or self.lost else "same"


CHANGES = ("newly_failing", "newly_passing", "different", "same")


@dataclass(frozen=True)
class Rehearsal:
    results: list[Comparison]  # in the order of CHANGES
    skipped: int
    indexed: bool


def _proposed(proposal: Proposal) -> QuerySet[Revision]:
    offered = offered_revisions(proposal).order_by().values("pk")
    return Revision.objects.filter(pk__in=proposal.changes.values("revision").union(offered))


def _indexed(proposal: Proposal) -> bool:
    """Whether every candidate that can have a vector has one."""
    embedder = get_embedder()
    bare = Passage.objects.filter(revision__in=_proposed(proposal), vectors=None)
    texts = bare.values_list("text", flat=True)[:PASSAGES_LOOKED_AT]
    return embedder is None or not any(embedder.can_read(text) for text in texts)


def _most_concerned_first(checks: list[Check], proposal: Proposal) -> list[Check]:
    changed = set(proposal.changes.values_list("entry", flat=True))

    def distance(check: Check) -> tuple[bool, bool]:
        named = check.expected + check.unwanted
        return (
            all(revision.entry_id not in changed for revision in named),
            all(revision.asset_id != proposal.asset_id for revision in named),
        )

    return sorted(checks, key=distance)


def _readable_now(actor: Actor, proposal: Proposal, runs: list[Run]) -> list[Run]:
    """A share would open an asset's history too, which a pin may reach. Its reviewer sees less."""
    came = Revision.objects.filter(
        pk__in={item.revision.pk for one in runs for item in one.items if item.revision}
    )
    readable = {*came.restrict(actor).only("pk"), *(came & _proposed(proposal)).only("pk"), None}
    return [replace(one, items=[i for i in one.items if i.revision in readable]) for one in runs]


@transaction.atomic
def rehearse(actor: Actor, proposal: Proposal) -> Rehearsal:
    require_judge(actor, proposal)
    checks = _most_concerned_first(all_checks(actor), proposal)
    lock_proposal(proposal)  # for both sides, so that they differ by this proposal alone
    afters = []
    with as_if_approved(actor, proposal):
        deadline = time.monotonic() + MAX_SECONDS
        for check in checks[:MAX_REHEARSED]:
            afters.append(run(actor, check))
            if time.monotonic() > deadline:
                break
    results = [
        Comparison(run(actor, after.check), after)
        for after in _readable_now(actor, proposal, afters)
    ]
    results.sort(key=lambda result: CHANGES.index(result.change))
    return Rehearsal(results, len(checks) - len(results), _indexed(proposal))
