"""Find the asset of this team that an exported one is, or make a private one for it."""

from dataclasses import dataclass

from django.db.models import Q
from django.utils.translation import gettext as _

from assets.actions.assets import create_asset
from assets.actions.permissions import lock_asset
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.errors import Conflict
from hub.exports.histories import History
from hub.exports.ids import derived, placed
from hub.exports.layout import STAND_IN
from hub.exports.people import People
from reviews.actions.submitting import skips_review

Purpose = Asset.Purpose


@dataclass(frozen=True)
class Target:
    asset: Asset
    vacant: bool  # whether it is to get the history
    # The team has this asset and hides it from the actor, so the copy must not be shared.
    hidden_twin: bool = False


def _possible_ids(actor: Actor, history: History) -> list[str]:
    """In order of preference. Team memory has none of its own, and is known by when it began."""
    if history.purpose == Purpose.TEAM_MEMORY:
        first = [derived("ast_", history.asset.text("created_at"), actor.team.pk)]
    else:
        first = [own := history.asset.id("id", "ast"), derived(own, actor.team.pk)]
    return [*first, derived(first[0], actor.team.pk, actor.user.pk)]


def _counterpart(actor: Actor, history: History, people: People) -> Asset | None:
    """The one of its purpose, where there can only be one."""
    whose = {
        Purpose.TEAM_MEMORY.value: Q(),
        Purpose.PERSONAL.value: Q(owner=actor.user, agent=people.agent(history.asset)),
    }
    if history.purpose not in whose:
        return None
    found = Asset.objects.restrict(actor).filter(whose[history.purpose], purpose=history.purpose)
    return found.first()


def _has_same_past(asset: Asset, history: History) -> bool:
    if asset.created_at == history.asset.time("created_at"):
        return True
    ids = placed(history.entries, asset.entries.all(), asset.pk)
    return asset.entries.filter(pk__in=list(ids.values())).exists()


def find_target(actor: Actor, history: History, people: People) -> Target:
    ids, readable = _possible_ids(actor, history), Asset.objects.restrict(actor)
    if known := readable.filter(pk__in=ids).order_by("visibility").last():
        return Target(known, vacant=False)
    name, purpose = history.name, history.purpose
    if counterpart := _counterpart(actor, history, people):
        lock_asset(counterpart)
        unused = not (counterpart.version or counterpart.sessions.exists())
        same = _has_same_past(counterpart, history)
        if unused and skips_review(actor, counterpart) and not (same and history.is_blank):
            return Target(counterpart, vacant=True)
        if same or history.is_blank:
            return Target(counterpart, vacant=False)
        name, purpose = name + STAND_IN, "" if counterpart.shared else Purpose.IMPORTED
    taken = dict(Asset.objects.filter(pk__in=ids).values_list("pk", "team"))
    free = next((one for one in ids if one not in taken), None)
    if free is None:
        raise Conflict(_("This team has it already, and you may not read it."))
    asset = create_asset(actor, history.kind, name, id=free, purpose=purpose and Purpose.IMPORTED)
    asset.purpose = purpose  # saved with its agent, as a person has one memory with each
    return Target(asset, vacant=True, hidden_twin=actor.team.pk in taken.values())
