from django.db import transaction
from django.utils import timezone

from hub.accounts.actors import Actor, require_person
from hub.audit.actions import record
from hub.db.queries import find
from hub.decisions.models import Decision


def _locked(actor: Actor, id: str) -> Decision:
    decision = find(Decision.objects.restrict(actor).select_for_update(), pk=id)
    require_person(actor)
    return decision


@transaction.atomic
def mark_wrong(actor: Actor, id: str, note: str = "") -> None:
    """Marking again replaces the note, which stays out of the audit log: admins read that."""
    decision = _locked(actor, id)
    decision.marked_wrong_at, decision.note = decision.marked_wrong_at or timezone.now(), note
    decision.save(update_fields=["marked_wrong_at", "note"])
    record(actor, "decision.mark_wrong", decision.pk)


@transaction.atomic
def unmark(actor: Actor, id: str) -> None:
    decision = _locked(actor, id)
    if decision.marked_wrong_at:
        decision.marked_wrong_at, decision.note = None, ""
        decision.save(update_fields=["marked_wrong_at", "note"])
        record(actor, "decision.unmark", decision.pk)


def forget_notes(team_id: int, entry_id: str) -> None:
    """For a purge: a note may quote the entry that was wrongly picked or passed over."""
    marked = Decision.objects.filter(team=team_id, marked_wrong_at__isnull=False)
    marked.filter(offered__contains=[entry_id]).update(note="")
