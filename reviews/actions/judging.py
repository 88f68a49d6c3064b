"""Who may decide a proposal, and whether it can still be decided."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from assets.access import TEAM
from assets.actions.permissions import lock_asset
from assets.actions.versions import Step, is_stale
from assets.models import Asset, Entry, Revision
from hub.accounts.actors import Actor, require_person
from hub.db.queries import named
from hub.errors import Conflict, Forbidden
from reviews.actions.proposals import steps_of
from reviews.models import Proposal


def may_judge(actor: Actor, proposal: Proposal) -> bool:
    return Proposal.objects.reviewed_by(actor).filter(pk=proposal.pk).exists()


def require_judge(actor: Actor, proposal: Proposal) -> None:
    require_person(actor)
    if not may_judge(actor, proposal):
        raise Forbidden(_("Only a reviewer or an admin may give this verdict."))


def is_author(actor: Actor, proposal: Proposal) -> bool:
    same_agent = proposal.agent_id == (actor.agent and actor.agent.pk)
    own = proposal.author_id == actor.user.pk and (actor.in_person or same_agent)
    return own and proposal.kind != Proposal.Kind.RECHECK  # the calendar proposed that


def needs_another(actor: Actor, proposal: Proposal) -> bool:
    for_team = proposal.for_team or proposal.asset.shared
    return for_team and actor.team.require_second_person and is_author(actor, proposal)


def lock_proposal(proposal: Proposal) -> None:
    lock_asset(proposal.asset)
    changing = ["state", "decider", "replaced_by", "assignee", "changes_requested"]
    proposal.refresh_from_db(fields=[*changing, "decided_at", "version", "before"])


def take(proposal: Proposal) -> None:
    """Of two verdicts at once, the second waits here and then learns of the first."""
    lock_proposal(proposal)
    if proposal.state == Proposal.State.REPLACED:
        raise Conflict(_("This proposal was edited in the meantime. Review the new one."))
    if proposal.state != Proposal.State.PENDING:
        raise Conflict(
            _("Already decided: %(state)s by %(name)s.")
            % {"state": proposal.get_state_display().lower(), "name": proposal.decider or "—"}
        )


def stale(proposal: Proposal, steps: list[Step] | None = None) -> bool:
    if proposal.kind == Proposal.Kind.SHARE:
        return proposal.base_version != proposal.asset.version
    steps = steps_of(proposal) if steps is None else steps
    # Editing a withdrawn entry would look like publishing, and serve nothing.
    gone = proposal.origin != Proposal.Origin.ROLLBACK and any(
        step.entry.withdrawn_at and (step.revision or proposal.kind != Proposal.Kind.CHANGE)
        for step in steps
    )
    return gone or is_stale(proposal.asset, steps)


def editable_step(steps: list[Step]) -> Step | None:
    """The one memory that a proposal is about, if it is about one."""
    written = [step for step in steps if step.revision] or steps
    return written[0] if len(written) == 1 and written[0].entry.kind == Entry.Kind.ATOM else None


def subject_of(steps: list[Step]) -> Revision | None:
    """That memory as the reviewer sees it: the candidate, or else what is live."""
    step = editable_step(steps)
    return (step.revision or step.base) if step else None


def shared_namesakes(proposal: Proposal) -> QuerySet[Revision]:
    """The team's skills that have the name of one that is to be shared."""
    asset = proposal.asset
    if proposal.visibility != Asset.Visibility.TEAM or asset.kind != Asset.Kind.SKILL:
        return Revision.objects.none()
    skills = Asset.objects.filter(TEAM, named(asset.name), team=asset.team_id, kind=asset.kind)
    return Revision.objects.live().for_display().filter(asset__in=skills, entry__kind="skill")


def clashes_with_folder(asset: Asset, path: str) -> bool:
    """Whether a file at this path would have a folder's name, or lie below another file."""
    folders = [path[:at] for at, character in enumerate(path) if character == "/"]
    clash = Q(entry__path__in=folders) | Q(entry__path__startswith=f"{path}/")
    return asset.revisions.current().filter(clash).exists()


def refuse_twin(proposal: Proposal, steps: list[Step]) -> None:
    """The same may have been published while this waited."""
    if shared_namesakes(proposal).exists():
        raise Conflict(
            _("The team already has a skill with this name. Its author can import it as an update.")
        )
    if proposal.origin == Proposal.Origin.WRITE and all(step.revision for step in steps):
        added = (step.entry.path for step in steps if step.entry.path and not step.base)
        if any(clashes_with_folder(proposal.asset, path) for path in added):
            raise Conflict(_("A file and a folder cannot have the same name."))
    step = editable_step(steps)
    if step and step.revision and not step.base:
        live = proposal.asset.revisions.live().exclude(entry__in=[s.entry.pk for s in steps])
        if live.filter(digest=step.revision.digest).exists():
            raise Conflict(_("The very same memory is live already."))
