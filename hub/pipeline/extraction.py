"""The job that turns a session's unread turns into atoms, a stretch at a time."""

import re
from dataclasses import dataclass, field, replace

from django.db.models import Q, QuerySet
from django.utils import timezone

from assets.actions.entries import link
from assets.actions.permissions import lock_assets
from assets.drafts import Draft
from assets.models import Asset, Entry, EntryLink, Revision, Session
from hub.accounts.actors import Actor
from hub.accounts.models import Membership
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.llm.asking import has_model
from hub.pipeline.atoms.by_model import find_by_model
from hub.pipeline.atoms.comparing import Compared, Relations, compare, is_echo, judge
from hub.pipeline.atoms.storing import add_evidence, is_cited, is_settled, store_new
from hub.pipeline.atoms.stretches import Found, Stretch, draft_of, unread
from hub.pipeline.capture import extractions, schedule_extraction, schedule_sharing
from hub.pipeline.models import Offer
from hub.pipeline.rules.talk import find_by_rules
from hub.pipeline.sharing import share_atoms
from hub.pipeline.tasks.scheduling import schedule_tasks
from hub.text.secrets import has_mask

_RECALLED = re.compile(r"\bmem_[a-z2-7]{16}\b")


@dataclass(frozen=True)
class Candidate:
    found: Found
    draft: Draft
    judged: Relations = field(default_factory=dict)


def _actor(asset: Asset) -> Actor | None:
    """None once its owner has left the team."""
    members = Membership.objects.select_related("team", "user")
    membership = members.filter(team=asset.team_id, user=asset.owner_id).first()
    return Actor(membership, asset.agent, unattended=True) if membership else None


def _alongside(asset: Asset) -> QuerySet[Asset]:
    team_memory = Q(team=asset.team_id, purpose=Asset.Purpose.TEAM_MEMORY)
    return Asset.objects.filter(Q(pk=asset.pk) | team_memory)


def _is_new(actor: Actor, asset: Asset, candidate: Candidate) -> bool:
    """Not if it was read before, or is recalled memory coming round again."""
    found = candidate.found
    at = max(found.turn.text.find(found.quote), 0)
    line = found.turn.text[found.turn.text.rfind("\n", 0, at) + 1 : at + len(found.quote) + 40]
    if _RECALLED.search(line) or is_cited(asset, candidate.draft.evidence[0]):
        return False
    readable = Asset.objects.restrict(actor)
    return found.turn.role == "user" or not is_echo(readable, asset.team_id, found.text)


def _read(job: Job, actor: Actor, session: Session) -> tuple[Stretch, list[Candidate]]:
    stretch, asset = unread(session, actor.membership.time_zone), session.asset
    # The other goes on until it has caught up. Should both give way, the last to end starts anew.
    if extractions(job.team_id, session).filter(state=Job.State.RUNNING).exclude(pk=job.pk):
        return stretch.between(stretch.start, stretch.start), []
    if with_model := has_model(job.team_id):
        stretch, found = find_by_model(job, stretch)
    else:
        found = find_by_rules(stretch)
    # A reason is stored before what it explains.
    found.sort(key=lambda one: (one.reason is not None, one.turn.position))
    candidates = [Candidate(one, draft_of(stretch, one)) for one in found]
    candidates = [one for one in candidates if _is_new(actor, asset, one)]
    if with_model:
        judged = judge(job, _alongside(asset), [one.draft for one in candidates])
        for candidate, relations in zip(candidates, judged, strict=True):
            candidate.judged.update(relations)
    return stretch, candidates


def _repeated(asset: Asset, draft: Draft, compared: Compared) -> Revision | None:
    """Its own asset's first. A firm statement is not left to wait behind a doubtful one."""
    for known, relation in sorted(compared, key=lambda pair: pair[0].asset_id != asset.pk):
        held_at = 1 if known.confidence is None else known.confidence
        firmer = known.state == "pending" and held_at < (draft.confidence or 0)
        own = known.asset_id == asset.pk and not firmer
        if relation == "repeats" and (own or known.state == "live"):
            return known
    return None


def _store(
    actor: Actor, session: Session, candidate: Candidate, reason: Entry | None
) -> Entry | None:
    """Returns its entry, if it made one."""
    asset, found, draft = session.asset, candidate.found, candidate.draft
    compared = compare(_alongside(asset), asset.team_id, draft, found.is_change, candidate.judged)
    if found.only_as_change:
        changed = [known for known, relation in compared if relation == "changes"]
        if not any(known.state == "live" for known in changed):
            return None
        draft = replace(draft, type=changed[0].type)
    sure = found.confidence >= actor.team.confidence_threshold
    if repeated := _repeated(asset, draft, compared):
        # The team learns that it was said again only from a session that is shared.
        if (
            sure
            and found.quote in found.turn.text
            and (repeated.asset_id == asset.pk or session.share)
        ):
            add_evidence(repeated, draft.evidence)
        return None
    is_change = found.is_change or any(relation == "changes" for _known, relation in compared)
    if is_settled(asset, draft, is_change):
        return None
    outcome = store_new(actor, asset, draft, compared, [reason.pk] if reason else [])
    if outcome.entry is None or outcome.repeat:
        return None
    if not (found.personal or has_mask(draft.text)):
        Offer.objects.create(entry=outcome.entry, is_change=is_change)
    return outcome.entry


def _belong_together(one: Found, other: Found) -> bool:
    """Of one turn. A choice mostly stands beside what was turned down for it, or what led to it."""
    types = {one.type, other.type}
    return len(types) == 2 and types <= {"decision", "rejected_approach", "diagnosis"}


def _store_all(actor: Actor, session: Session, candidates: list[Candidate]) -> None:
    stored: dict[str, Entry] = {}  # by text
    last: dict[str, tuple[Found, Entry]] = {}  # by turn
    for candidate in candidates:
        found = candidate.found
        reason = stored.get(found.reason.text) if found.reason else None
        if entry := _store(actor, session, candidate, reason):
            before, beside = last.get(found.turn.pk, (found, None))
            if beside and beside != reason and _belong_together(found, before):
                link(entry, EntryLink.Kind.RELATES_TO, [beside.pk])
            stored[found.text], last[found.turn.pk] = entry, (found, entry)


def _still_said(session: Session, candidates: list[Candidate]) -> list[Candidate]:
    """A turn may have been withdrawn while a model read it."""
    cited = session.turns.filter(pk__in=[one.found.turn.pk for one in candidates])
    standing = set(cited.filter(withdrawn_at=None).values_list("pk", flat=True))
    return [one for one in candidates if one.found.turn.pk in standing]


def _go_on(actor: Actor, session: Session, stretch: Stretch, backlog: bool) -> None:
    # Only now, so that a capture never waits while atoms are stored.
    session.refresh_from_db(from_queryset=Session.objects.select_for_update(no_key=True))
    if session.extracted_count == stretch.start:  # or it is to be read again
        session.extracted_count = stretch.end
        session.save(update_fields=["extracted_count"])
    others = extractions(actor.team.pk, session)
    if session.extracted_count < session.turn_count:
        if backlog or not others.filter(state=Job.State.WAITING).exists():
            schedule_extraction(actor, session, now=True)
        return
    failed = others.filter(state=Job.State.FAILED)  # their turns have been read after all
    failed.update(state=Job.State.DONE, error="", finished_at=timezone.now())
    if stretch.end > stretch.start:
        schedule_tasks(session)


def extract_session(job: Job) -> Commit:
    """A failure leaves the session's cursor where it was."""
    sessions = Session.objects.select_related("asset__agent").filter(pk=job.arguments["session"])
    read = sessions.first()
    actor = _actor(read.asset) if read else None
    if read is None or actor is None:
        return lambda: None
    stretch, candidates = _read(job, actor, read)

    def commit() -> None:
        own = Asset.objects.filter(pk=read.asset_id)
        lock_assets(_alongside(read.asset) if read.share else own)
        session = sessions.first()
        actor = _actor(session.asset) if session else None
        if session is None or actor is None:
            return
        if session.extracted_count == stretch.start:  # or another job has read it meanwhile
            _store_all(actor, session, _still_said(session, candidates))
        if session.share and read.share:
            share_atoms(actor, session)
        elif session.share:  # only since it was read, so Team memory is not locked
            schedule_sharing(actor, session)
        _go_on(actor, session, stretch, backlog=stretch.end < read.turn_count)

    return commit
