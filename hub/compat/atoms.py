"""The routes under `atomic/`: atoms (L1)."""

from collections.abc import Sequence

from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from assets.kinds.chat.documents import documents, scenarios_of
from assets.models import Entry, Revision
from assets.models.entries import RevisionQuerySet
from assets.search.pools import visible_assets
from hub.accounts.actors import Actor
from hub.compat.injected import inert
from hub.compat.labels import labelled, labels_of, limits_of, unlabelled
from hub.compat.shapes import histories, holder, iso, page, removal_state, state_of, within
from hub.compat.wire import Data
from hub.errors import NotFound
from hub.recall.items import Item
from hub.recall.layers import without_query
from hub.recall.packs import recall
from hub.recall.requests import AtomsAlone, RecallRequest
from reviews.actions.memories import Memory, edit_memory, find_memories
from reviews.actions.removal import forget_all

Type = Revision.Type

# Each of the hub's types, with its name in the format.
TYPES: dict[str, str] = {
    Type.PREFERENCE: "persona",
    Type.EVENT: "episodic",
    Type.CONSTRAINT: "instruction",
    Type.FACT: "work_fact",
    Type.DECISION: "work_fact",
    Type.DIAGNOSIS: "work_method",
    Type.REJECTED_APPROACH: "work_method",
}
TOKENS_AN_ATOM = 2000  # room for the longest that passes the gates


def _asked_for(data: Data, at: str = "") -> Q:
    """The condition on revisions, reached through the relation `at`."""
    found = within(data, f"{at}recorded_at")
    if name := data.get("type"):
        types = [str(own) for own, theirs in TYPES.items() if name in (own, theirs)]
        found &= Q(**{f"{at}type__in": types or ["none"]})
    return found


def _described(actor: Actor, atoms: Sequence[Revision]) -> list[Data]:
    ids = [atom.entry_id for atom in atoms]
    history, homes = histories(actor, ids), scenarios_of(ids)
    titles = dict(documents(actor).filter(entry__in=homes.values()).values_list("entry", "title"))
    return [
        holder(actor)
        | {
            "id": atom.entry_id,
            "type": TYPES[atom.type or Type.FACT],
            "content": inert(labelled(atom.text, limits_of(atom))),
            "background": inert(titles.get(homes.get(atom.entry_id, ""), "")),
            "user_id": atom.author.username,
            "agent_id": atom.agent.name if atom.agent else "default",
            "task_id": "",
            "updated_at": iso(atom.recorded_at),
            **history.get(atom.entry_id, {}),
        }
        for atom in atoms
    ]


def _atoms(actor: Actor, data: Data) -> RevisionQuerySet:
    query = without_query(actor).query
    live = Revision.objects.restrict(actor).live(query.pins).filter(entry__kind=Entry.Kind.ATOM)
    return live.filter(
        _asked_for(data),
        Q(valid_from=None) | Q(valid_from__lte=Now()),
        Q(valid_to=None) | Q(valid_to__gt=Now()),
        asset__in=visible_assets(actor, query),
    )


def query(actor: Actor, data: Data) -> Data:
    atoms = _atoms(actor, data)
    latest = list(atoms.for_display().order_by("-recorded_at", "-pk")[page(data)])
    return {"items": _described(actor, latest), "total": atoms.count()}


def count(actor: Actor, data: Data) -> Data:
    return {"total": _atoms(actor, data).count()}


def _for_a_prompt(item: Item, atom: Revision) -> str:
    """Indented, so that no line of it passes for another memory."""
    doubts = ["possibly stale"] * item.possibly_stale
    doubts += [f"conflicts with {other}" for other in item.conflicts]
    return "\n  ".join(inert(labelled(item.text, labels_of([atom]) + doubts)).splitlines())


def matching(actor: Actor, data: Data, only: Q | None = None) -> list[Data]:
    """By a recall, and not a search: adapters put these in the prompt before each turn."""
    alone = AtomsAlone(data["limit"], _asked_for(data, "revision__") & (only or Q()))
    request = RecallRequest(
        data["query"],
        session=data.get("session_id", ""),  # so that erasing the session erases this query
        resend=True,
        budget_tokens=TOKENS_AN_ATOM * max(alone.limit, 2),
        atoms=alone,
    )
    found = [(item, item.revision) for item in recall(actor, request).items if item.revision]
    described = _described(actor, [atom for _item, atom in found]) if found else []
    return [
        one | {"content": _for_a_prompt(item, atom), "score": round(item.score or 0, 4)}
        for one, (item, atom) in zip(described, found, strict=True)
    ]


def search(actor: Actor, data: Data) -> Data:
    return {"items": matching(actor, data)}


def _live(actor: Actor, ids: Sequence[str]) -> list[Memory]:
    found = find_memories(actor, ids).values()
    return [one for one in found if one.state == "live" and one.entry.kind == Entry.Kind.ATOM]


def update(actor: Actor, data: Data) -> Data:
    """While a correction waits, `version` and `updated_at` are those of the text that is served."""
    memory = next(iter(_live(actor, [data["id"]])), None)
    if memory is None:
        raise NotFound(_("No such memory."))
    outcome = edit_memory(actor, memory, text=unlabelled(data["content"], memory.revision))
    published = Revision.objects.restrict(actor).filter(entry=memory.entry)
    return {
        "id": memory.entry.pk,
        "version": f"v{published.count()}",
        "updated_at": iso((published.current().first() or memory.revision).recorded_at),
        **state_of(outcome.proposal),
    }


def delete(actor: Actor, data: Data) -> Data:
    memories = _live(actor, data["ids"])
    waiting = forget_all(actor, memories)
    return {"deleted_count": len(memories) - len(waiting), **removal_state(waiting)}
