"""Turn what people said into candidate atoms."""

from collections.abc import Iterator

from django.db.models import Q

from assets.actions.assets import team_memory
from assets.actions.permissions import lock_asset
from assets.drafts import Citation, Draft
from assets.models import Asset, Evidence, Session, Turn
from assets.models.entries import is_live
from assets.scopes import Scope
from hub.accounts.actors import Actor
from hub.accounts.models import Membership
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.pipeline.rules import extract
from reviews.actions.remembering import remember
from reviews.models import Proposal


def _drafts(turn: Turn) -> Iterator[Draft]:
    for claim in extract(turn.text):
        # Said on a branch is not about that branch, unless the claim says so.
        if claim.about_branch and not turn.branch:
            continue
        yield Draft(
            text=claim.text,
            type=claim.type,
            scope=Scope(repo=turn.repo, branch=turn.branch if claim.about_branch else ""),
            confidence=claim.confidence,
            occurred_at=turn.occurred_at,
            evidence=(Citation(Evidence.Kind.TURN, quote=claim.quote, turn_id=turn.pk),),
        )


def _propose(actor: Actor, asset: Asset, drafts: list[Draft]) -> None:
    for draft in drafts:
        lock_asset(asset)
        # In any state: what was rejected, withdrawn or corrected does not come back this way.
        if not asset.revisions.filter(digest=draft.digest()).exists():
            remember(actor, draft, asset, origin=Proposal.Origin.EXTRACTION)


def _still_held(asset: Asset, drafts: list[Draft]) -> list[Draft]:
    """Less what their owner has rejected, corrected, withdrawn or purged."""
    waiting = Q(changes__proposal__state=Proposal.State.PENDING, added_in=None)
    same = asset.revisions.filter(digest__in=[draft.digest() for draft in drafts])
    held = set(same.filter(is_live({}) | waiting).values_list("digest", flat=True))
    return [draft for draft in drafts if draft.digest() in held]


def extract_session(job: Job) -> Commit:
    session = Session.objects.select_related("asset__agent").get(pk=job.arguments["session"])
    said = session.turns.filter(
        role="user", position__gte=session.extracted_count, position__lt=session.turn_count
    )
    drafts = [draft for turn in said.order_by("position").iterator() for draft in _drafts(turn)]

    def commit() -> None:
        asset = session.asset
        membership = Membership.objects.filter(team=asset.team_id, user=asset.owner_id).first()
        if membership is None:  # they have left the team
            return
        behind = Session.objects.filter(pk=session.pk, extracted_count__lt=session.turn_count)
        # If it was shared meanwhile, it is to be read again from the start.
        behind.filter(share=session.share).update(extracted_count=session.turn_count)
        actor = Actor(membership, asset.agent, unattended=True)
        _propose(actor, asset, drafts)
        if session.share:
            _propose(actor, team_memory(actor.team), _still_held(asset, drafts))

    return commit
