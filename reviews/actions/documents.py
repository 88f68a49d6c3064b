"""Edit a scenario or a persona."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset
from assets.actions.versions import check_version
from assets.drafts import Edit
from assets.kinds.chat.documents import Composed, Reading, compose, find_document
from assets.kinds.chat.editing import named_in, read_edit
from assets.kinds.chat.wording import Wording
from assets.models import Entry, Revision
from hub.accounts.actors import Actor, require_person, require_writer
from hub.errors import Conflict, Invalid
from hub.text.secrets import mask
from reviews.actions.proposals import close_proposal, continue_in
from reviews.actions.submitting import Outcome, submit
from reviews.actions.verdicts import cancel
from reviews.models import Change, Proposal

# The revision, the asset's version, and the end of the id of each atom that was on show.
_BASE = re.compile(r"(\d{1,18})\.(\d{1,9})\.((?:[a-z2-7]{6})*)")
_TAIL = 6


@dataclass(frozen=True)
class Opened:
    current: Revision
    waiting: Change | None  # the actor's own earlier edit, which the next one builds on

    @property
    def revision(self) -> Revision:
        return (self.waiting and self.waiting.revision) or self.current


def waiting_changes(entry: Entry) -> QuerySet[Change]:
    found = entry.changes.filter(
        proposal__state=Proposal.State.PENDING, proposal__kind=Proposal.Kind.CHANGE
    )
    return found.select_related("proposal", "revision__entry")


def open_document(actor: Actor, entry_id: str) -> Opened:
    current = find_document(actor, entry_id)
    own = waiting_changes(current.entry).filter(
        base=current, proposal__author=actor.user, proposal__origin=Proposal.Origin.WRITE
    )
    return Opened(current, own.first() if actor.in_person else None)


def _on_show(composed: Composed) -> list[str]:
    return [one for row in composed.claims for one in row.cites]


def base_of(composed: Composed, version: int) -> str:
    """Says what an editor was shown, so that an atom that came meanwhile is not one deleted."""
    tails = "".join(one[-_TAIL:] for one in _on_show(composed))
    return f"{composed.revision.pk}.{version}.{tails}"


def _started_from(actor: Actor, opened: Opened, pk: int) -> Revision:
    """A model's rewrite in the meantime gives way to the person's."""
    if pk == opened.revision.pk:
        return opened.revision
    history = Revision.objects.restrict(actor).filter(entry=opened.current.entry_id, pk__gte=pk)
    since = list(history.select_related("entry").order_by("pk"))
    by_model = all(Wording.of(one.data).by_model for one in since[1:])
    if opened.waiting or not since or since[0].pk != pk or not by_model:
        raise Conflict(_("Someone changed this while you were editing. Reload to see it."), "base")
    return since[0]


def _as_opened(actor: Actor, opened: Opened, base: str) -> tuple[Composed, list[str], Reading]:
    if not base:
        composed = compose(opened.revision)
        return composed, _on_show(composed), Reading()
    if not (found := _BASE.fullmatch(base)):
        raise Invalid(_("Send `base` as you read it."), "base")
    asset, version = opened.current.asset, int(found[2])
    check_version(actor, asset, version)
    reading = Reading(pins={asset.pk: version})
    composed = compose(_started_from(actor, opened, int(found[1])), reading)
    tails = {found[3][at : at + _TAIL] for at in range(0, len(found[3]), _TAIL)}
    return composed, [one for one in composed.atoms if one[-_TAIL:] in tails], reading


@transaction.atomic
def edit_document(
    actor: Actor, entry_id: str, text: str, base: str = "", note: str = ""
) -> Outcome:
    asset = find_document(actor, entry_id).asset
    require_person(actor)
    lock_asset(asset)
    opened = open_document(actor, entry_id)
    current, first = opened.current, opened.waiting
    if current.entry.withdrawn_at:
        raise Conflict(_("This is withdrawn. Restore it first."))
    composed, seen, reading = _as_opened(actor, opened, base)
    if text.strip().splitlines() == composed.source.strip().splitlines():  # a form sends CRLF
        return Outcome(asset, current.entry, first.proposal if first else None, repeat=True)

    text = mask(text)
    title, wording = read_edit(text, composed, seen, named_in(text, asset, reading))

    # Approving a model's wording would make this edit stale.
    by_model = waiting_changes(current.entry).filter(proposal__origin=Proposal.Origin.EXTRACTION)
    for change in by_model:
        close_proposal(actor, change.proposal, Proposal.State.CANCELLED)
    if first:
        cancel(actor, first.proposal, Proposal.State.REPLACED)
    edit = Edit(wording.draft(current, title or composed.revision.title), current)
    outcome = submit(actor, asset, [edit], note or (first.proposal.note if first else ""))
    if first:
        continue_in(first.proposal, outcome.proposal)
    return outcome


@transaction.atomic
def replace_document(
    actor: Actor, entry_id: str, text: str, seen: Collection[str], summary: str | None = None
) -> Outcome:
    """An agent's edit: all the lines below the title, in place of those of the atoms in `seen`.

    It replaces the agent's own edit if that still waits, and touches nobody else's.
    """
    require_writer(actor)
    lock_asset(find_document(actor, entry_id).asset)
    current = find_document(actor, entry_id)
    asset, text = current.asset, mask(f"# {current.title}\n{text}")
    composed = compose(current)
    _title, wording = read_edit(text, composed, seen, named_in(text, asset, Reading()))
    old = composed.wording.lines
    lines = [replace(x, by_agent=True) if x.claim and x not in old else x for x in wording.lines]
    wording = replace(wording, lines=lines)
    draft = wording.draft(current)
    draft = draft if summary is None else replace(draft, summary=mask(summary))

    def is_in(revision: Revision | None) -> bool:
        stored = revision and (Wording.of(revision.data), revision.summary)
        return stored == (wording, draft.summary)

    own = waiting_changes(current.entry).filter(
        base=current, proposal__author=actor.user, proposal__origin=Proposal.Origin.WRITE
    )
    if first := own.filter(proposal__agent=actor.agent).first():
        if is_in(first.revision):
            return Outcome(asset, current.entry, first.proposal, repeat=True)
        cancel(actor, first.proposal, Proposal.State.REPLACED)
    if is_in(current):
        return Outcome(asset, current.entry, repeat=True)
    outcome = submit(actor, asset, [Edit(draft, current)])
    if first:
        continue_in(first.proposal, outcome.proposal)
    return outcome
