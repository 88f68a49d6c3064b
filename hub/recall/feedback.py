from django.db import transaction
from django.utils.translation import gettext as _

from assets.models import Asset, Entry, Feedback, Revision, Turn
from assets.search.keywords import query_terms
from hub.accounts.actors import Actor, require_writer
from hub.audit.actions import record
from hub.db.queries import find
from hub.errors import Invalid
from hub.recall.models import Pack
from reviews.actions.memories import find_memory
from reviews.actions.removal import propose_withdrawal
from reviews.models import Proposal

DOUBTS = (Feedback.Verdict.WRONG, Feedback.Verdict.OUTDATED)


def _judged_revision(actor: Actor, item: str, pack: Pack | None) -> Revision | None:
    """None for the items that have no revision: a turn, or a whole asset that is no skill."""
    if item.startswith("trn_"):
        find(Turn.objects.restrict(actor), "item", pk=item)
        return None
    if item.startswith("ast_"):
        asset = find(Asset.objects.restrict(actor), "item", pk=item)
        manifests = asset.revisions.current().filter(entry__kind=Entry.Kind.SKILL)
        if not (item := manifests.values_list("entry", flat=True).first() or ""):
            return None
    revision = find_memory(actor, item, "item").revision
    # With a pin, what was served may be older than what is live. That is what was judged.
    served = Revision.objects.restrict(actor).filter(entry=item, pack_items__pack=pack)
    return (served.first() if pack else None) or revision


def _already_heard(actor: Actor, revision: Revision) -> bool:
    """Whether this key's doubt has had its verdict. Repeating it opens no second review."""
    earlier = revision.feedback.filter(user=actor.user, agent=actor.agent, verdict__in=DOUBTS)
    waiting = Proposal.objects.pending().filter(kind=Proposal.Kind.WITHDRAW, changes__base=revision)
    return earlier.exists() and not waiting.exists()


@transaction.atomic
def give_feedback(
    actor: Actor, verdict: str, item: str = "", pack: str = "", note: str = ""
) -> tuple[Feedback, Proposal | None]:
    require_writer(actor)
    if not item and verdict != Feedback.Verdict.MISSED:
        raise Invalid(_("Name the item that the feedback is about."), "item")
    found = find(Pack.objects.restrict(actor), "pack", pk=pack) if pack else None
    revision = _judged_revision(actor, item, found) if item else None
    proposal = None
    # A graph mirrors its repository, so no verdict could put a source file right.
    doubted = verdict in DOUBTS and not (revision and revision.asset.kind == Asset.Kind.CODE)
    if doubted and revision and revision.state == "live" and not _already_heard(actor, revision):
        reason = f"{verdict}: {note}" if note else verdict
        proposal = propose_withdrawal(actor, revision, reason, Proposal.Origin.FEEDBACK)
    feedback = Feedback.objects.create(
        team=actor.team,
        user=actor.user,
        agent=actor.agent,
        verdict=verdict,
        revision=revision,
        about="" if revision and revision.entry_id == item else item,
        pack=pack,
        terms=query_terms(actor.team.pk, found.query) if found else [],
        note=note,
    )
    asset = revision.asset_id if revision else ""
    target = revision.entry_id if revision else feedback.pk
    record(actor, "feedback.give", target, asset=asset, verdict=verdict)
    return feedback, proposal
