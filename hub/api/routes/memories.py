from django.utils.translation import gettext as _
from rest_framework import serializers

from assets.actions.assets import team_memory
from assets.actions.entries import cite, restore
from assets.actions.permissions import find_asset
from assets.actions.versions import check_version, read_version
from assets.drafts import Draft
from assets.kinds.chat.documents import Reading, compose
from assets.models import Asset, Revision
from assets.models.entries import in_version
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, WithStatus, operation
from hub.api.shapes.fields import MAX_INT, Input, NoteIn
from hub.api.shapes.memories import MemoryEditIn, MemoryIn, MemoryOut, OutcomeOut, TrustIn
from hub.db.queries import find
from hub.errors import Invalid
from hub.purging import purge
from reviews.actions.memories import Memory, find_memory
from reviews.actions.reasons import revise
from reviews.actions.remembering import remember, share_memory
from reviews.actions.removal import forget
from reviews.actions.submitting import Outcome
from reviews.actions.trusting import set_trust


def draft_fields(actor: Actor, data: Data) -> Data:
    if "evidence" not in data:
        return data
    return data | {"evidence": tuple(cite(actor, **item) for item in data["evidence"])}


def _target(actor: Actor, share: bool, asset_id: str) -> Asset | None:
    if not asset_id:
        return team_memory(actor.team) if share else None
    asset = find_asset(actor, asset_id, "asset")
    if share and asset.purpose != Asset.Purpose.TEAM_MEMORY:
        raise Invalid(_("Give `share` or `asset`, not both."), "share")
    return asset


def _created(outcome: Outcome) -> WithStatus:
    return WithStatus(200 if outcome.repeat else 201, outcome)


@operation(body=MemoryIn, returns=OutcomeOut, statuses=(201, 200))
def write_memory(actor: Actor, data: Data) -> WithStatus:
    """Write down a memory.

    It goes to your private memory unless `share` or `asset` says otherwise. It is `pending` if
    it needs review or a gate holds it; `findings` says which gate. An exact repeat answers 200
    with the existing one; if that was rejected and you bring no new evidence, its `state` is
    `rejected` and `reason` says why.
    """
    asset = _target(actor, data.pop("share"), data.pop("asset", ""))
    links = {name: data.pop(name, []) for name in ("supersedes", "because_of")}
    return _created(remember(actor, Draft(**draft_fields(actor, data)), asset, **links))


class ReadingIn(Input):
    version = serializers.IntegerField(
        min_value=1, max_value=MAX_INT, required=False, help_text="Of its asset"
    )


@operation(query=ReadingIn, returns=MemoryOut)
def read_memory(actor: Actor, data: Data, id: str) -> Memory:
    """Read a memory, or any other entry."""
    memory = find_memory(actor, id)
    if "version" not in data:
        return memory
    asset, version = memory.revision.asset, data["version"]
    if not memory.revision.is_document:
        return Memory(find(read_version(actor, asset, version), entry=id))
    check_version(actor, asset, version)
    then = find(Revision.objects.restrict(actor).filter(in_version(version)), entry=id)
    return Memory(compose(then, Reading(pins={asset.pk: version})).as_served())


@operation(body=MemoryEditIn, returns=OutcomeOut)
def change_memory(actor: Actor, data: Data, id: str) -> Outcome:
    """Correct a memory.

    While a correction waits for review, agents keep getting the approved text. `because_of`
    replaces its reasons, for the author of a candidate and for those who may publish.
    """
    return revise(actor, find_memory(actor, id), **draft_fields(actor, data))


class DeletionIn(NoteIn):
    purge = serializers.BooleanField(default=False, help_text="Erase its text for good")
    turns = serializers.BooleanField(default=False, help_text="Purge it from cited turns too")


@operation(query=DeletionIn, returns=OutcomeOut, statuses=(204, 202))
def delete_memory(actor: Actor, data: Data, id: str) -> WithStatus:
    """Withdraw or purge a memory.

    202 means that the withdrawal was proposed, and waits for review. Deleting your own
    candidate cancels its proposal.
    """
    memory = find_memory(actor, id)
    if data["purge"]:
        purge(actor, memory.entry, data["turns"])
    elif proposal := forget(actor, memory, data.get("note", "")):
        return WithStatus(202, Outcome(proposal.asset, memory.entry, proposal))
    return WithStatus(204)


@operation(returns=MemoryOut)
def restore_memory(actor: Actor, data: Data, id: str) -> Memory:
    """Undo a withdrawal."""
    restore(actor, find_memory(actor, id).entry)
    return find_memory(actor, id)


@operation(returns=OutcomeOut, statuses=(201, 200))
def share_with_team(actor: Actor, data: Data, id: str) -> WithStatus:
    """Propose a copy of a memory to Team memory."""
    return _created(share_memory(actor, find_memory(actor, id)))


@operation(body=TrustIn, returns=OutcomeOut)
def trust_memory(actor: Actor, data: Data, id: str) -> Outcome:
    """Promote or demote an entry, or set its review date.

    An agent promotes by citing a passing test or a commit. A person who sets `strong` validates
    it. On a shared asset, a tier waits for review unless you may publish.
    """
    memory = find_memory(actor, id)
    proposal = set_trust(actor, memory, **draft_fields(actor, data))
    return Outcome(memory.revision.asset, memory.entry, proposal)
