"""Propose a procedure to its owner: as a new skill, or as an update of the one that covers it."""

from dataclasses import replace
from functools import reduce
from operator import or_

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from assets.actions.assets import create_asset
from assets.actions.permissions import lock_asset
from assets.actions.versions import store_candidates
from assets.contents import text_of, with_text
from assets.drafts import Citation, Draft, Edit
from assets.kinds.skill.files import card_draft, read_skill
from assets.kinds.skill.finding import OpenSkill
from assets.models import Asset, Entry, Evidence, Revision
from assets.models.assets import asset_ids
from assets.models.tasks import Placeholder
from assets.scopes import Scope
from assets.search.pools import Query
from assets.search.queries import search
from hub.accounts.actors import Actor
from hub.accounts.models import Membership
from hub.db.locks import lock
from hub.pipeline.tasks.commands import Use
from hub.pipeline.tasks.manifests import (
    extended_manifest,
    filled_card,
    has_step,
    new_card,
    new_manifest,
    skill_name,
)
from hub.pipeline.tasks.procedures import Procedure
from hub.pipeline.tasks.work import Work
from reviews.actions.forks import fork_asset, may_carry_out, size_refusal
from reviews.actions.proposals import open_proposal
from reviews.gates import run_gates
from reviews.models import Change, Proposal

LIKELY, COMPARED = 5, 200
SAME_MEANING, SAME_STEPS = 0.7, 0.6


def likely_skills(member: Membership, work: Work, least_cosine: float = 0) -> list[Revision]:
    asked = work.by("user")[0].text[:500] if work.by("user") else ""
    query = Query(asked, ["skill"], scope=Scope(repo=work.place.repo), limit=LIKELY)
    hits = search(Actor(member), query) if asked else []
    near = (hit.source for hit in hits if (hit.match.cosine or 0) >= least_cosine)
    return [source for source in near if isinstance(source, Revision)]


def _shapes(procedure: Procedure) -> set[str]:
    return {one.shape for one in procedure.verified if one.use in (Use.STEP, Use.OTHER)}


def _share_covered(skill: Revision, shapes: set[str]) -> float:
    return sum(has_step(skill.text, shape) for shape in shapes) / len(shapes)


def _covering(skills: QuerySet[Revision], work: Work, procedure: Procedure) -> list[Revision]:
    """Those with most of its steps, or its name. The fullest first, then one's own."""
    shapes, name = _shapes(procedure), skill_name(procedure)
    mentions = reduce(or_, (Q(text__contains=shape.split()[0]) for shape in shapes))
    skills = skills.filter(mentions | Q(title__iexact=name), entry__kind=Entry.Kind.SKILL)
    if work.place.repo:
        skills = skills.filter(repo__in=["", work.place.repo])
    found = [
        skill
        for skill in skills.select_related("entry", "asset")
        .defer("data")
        .order_by("-pk")[:COMPARED]
        if _share_covered(skill, shapes) >= SAME_STEPS or skill.title.lower() == name
    ]
    return sorted(found, key=lambda skill: (-_share_covered(skill, shapes), skill.asset.shared))


def _was_proposed(owner: Actor, work: Work, procedure: Procedure) -> bool:
    """Whether it waits already, or was turned down."""
    proposals = Proposal.objects.made_by(owner).filter(origin=Proposal.Origin.EXTRACTION)
    unapproved = proposals.filter(asset__kind=Asset.Kind.SKILL).exclude(state="approved")
    changes = Change.objects.filter(proposal__in=unapproved)
    return bool(
        _covering(Revision.objects.filter(pk__in=changes.values("revision")), work, procedure)
    )


def _existing(owner: Actor, work: Work, procedure: Procedure) -> Revision | None:
    current = Revision.objects.current().filter(asset__in=asset_ids(owner), entry__kind="skill")
    # A fork whose update was never approved says nothing that its origin does not.
    current = current.exclude(asset__placeholder__version=F("asset__version"))
    if covering := _covering(current, work, procedure):
        return covering[0]
    alike = [skill.entry_id for skill in likely_skills(owner.membership, work, SAME_MEANING)]
    found = current.filter(entry__in=[procedure.existing, *alike]).select_related("entry", "asset")
    return min(found, key=lambda skill: skill.entry_id != procedure.existing, default=None)


def _open(actor: Actor, asset: Asset, *edits: Edit) -> Revision | None:
    steps = store_candidates(actor, asset, edits)
    kind, origin = Proposal.Kind.CHANGE, Proposal.Origin.EXTRACTION
    note = _("From a task that ended in a checked success.")
    open_proposal(actor, asset, kind, steps, run_gates(actor, steps), origin=origin, note=note)
    return steps[0].revision


def _evidence(procedure: Procedure) -> tuple[Citation, ...]:
    if procedure.check:
        return (Citation(Evidence.Kind.TEST, ref=procedure.check),)
    return (Citation(Evidence.Kind.NOTE, quote=procedure.confirmation),)


def _propose_new(actor: Actor, work: Work, procedure: Procedure) -> Revision | None:
    skill = read_skill(new_manifest(procedure).encode(), {}, "")
    source = work.session.asset
    opened = source.open_to_agents or actor.membership.open_private_memory
    asset = create_asset(actor, Asset.Kind.SKILL, skill.name, open_to_agents=opened)
    Placeholder.objects.create(asset=asset, version=asset.version)
    draft = replace(
        skill.drafts[0],
        scope=Scope(repo=work.place.repo),
        occurred_at=work.turns[-1].time,
        evidence=_evidence(procedure),
    )
    card = new_card(procedure, actor.user.username, f"{work.turns[-1].time:%Y-%m-%d}")
    return _open(actor, asset, Edit(draft), Edit(card_draft(card)))


def _propose_update(
    actor: Actor, work: Work, procedure: Procedure, base: Revision
) -> Revision | None:
    owner, asset, entry = Actor(actor.membership), base.asset, base.entry
    if asset.shared:
        # Reviewers would read it there. In a fork it waits for its owner, who can then merge it.
        if not may_carry_out(owner, asset) or size_refusal(asset):
            return None
        asset, _share = fork_asset(owner, asset)
        Placeholder.objects.create(asset=asset, version=asset.version)
    lock_asset(asset)
    live = asset.revisions.live().select_related("entry").filter(entry__path=entry.path).first()
    if live is None:
        return None
    old, day = Draft.of(live), f"{work.turns[-1].time:%Y-%m-%d}"
    text = extended_manifest(text_of(old) or "", procedure, day)
    draft = replace(with_text(old, text), evidence=old.evidence + _evidence(procedure))
    cards = asset.revisions.current().select_related("entry").filter(entry__kind=Entry.Kind.CARD)
    if (old_card := cards.first()) and old_card.entry.withdrawn_at:
        return _open(actor, asset, Edit(draft, live))
    card = filled_card(OpenSkill(asset, asset.version, live).card(), procedure, day)
    return _open(actor, asset, Edit(draft, live), Edit(card_draft(card), old_card))


def propose(member: Membership, work: Work, procedure: Procedure) -> Revision | None:
    """The candidate, unless there is nothing new to propose. It always waits for a person."""
    lock("skills from tasks", member.pk)
    owner, actor = Actor(member), Actor(member, work.session.asset.agent, unattended=True)
    if _was_proposed(owner, work, procedure):
        return None
    if (base := _existing(owner, work, procedure)) is None:
        return _propose_new(actor, work, procedure)
    if base.entry.withdrawn_at or _share_covered(base, _shapes(procedure)) == 1:
        return None
    return _propose_update(actor, work, procedure, base)
