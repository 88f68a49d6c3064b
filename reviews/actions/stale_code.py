"""Bring the memories that name code which a graph has lost back to the queue."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Now
from django.db.models.lookups import Regex

from assets.access import NOTHING, PRIVATE
from assets.actions.permissions import lock_asset, lock_assets, may
from assets.kinds.code.checkouts import TRUNKS
from assets.kinds.code.losses import Contents, Loss, Losses, newest_contents
from assets.kinds.code.mentions import Mention, mentions, term_for
from assets.models import Asset, Entry, Passage, Revision
from assets.models.assets import asset_ids
from assets.search.keywords import term_id
from hub.accounts.actors import Actor
from hub.jobs.actions import enqueue
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from reviews.actions.rechecks import BATCH, WRONG_QUEUE, cancel_recheck, open_recheck, open_rechecks
from reviews.models import Absence, Change, Proposal

MOST_ASKED = 100  # memories, for one version
MOST_NAMED = 10  # losses, for one memory

_KINDS = (Entry.Kind.ATOM, Entry.Kind.SKILL)
_CODE = Proposal.Origin.CODE


def _speaks_for_repo(graph: Contents, others: Sequence[Contents]) -> bool:
    """Whether what it loses is lost to the repository, and not only to a branch."""
    own = graph.checkout
    branches = [
        other.checkout
        for other in others
        if own.repo and other.checkout.repo == own.repo and other.checkout.branch != own.branch
        if other.asset.shared or not graph.asset.shared
    ]
    contested = any(other.default for other in branches)
    return not branches or (own.default and (own.branch in TRUNKS or not contested))


def _has_shared_twin(graph: Contents, others: Sequence[Contents]) -> bool:
    """One person's checkout may be behind or half edited, so the team goes by its own graph."""
    own = graph.checkout
    twins = (
        other.checkout.scope == own.scope and other.checkout.folder in ("", own.folder)
        for other in others
        if other.asset.visibility == Asset.Visibility.TEAM
    )
    return bool(own.repo) and not graph.asset.shared and any(twins)


def _reached(graph: Contents, others: Sequence[Contents]) -> Q:
    """What its syncer could give feedback on, and the private memory of those who may read it."""
    asset = graph.asset
    version = asset.versions.get(number=graph.version)
    people = [Actor(one) for one in asset.team.memberships.select_related("user", "team")]
    readers = [
        one.user
        for one in people
        if graph.version >= asset.first_version_for(one) and may(one, "read", asset)
    ]
    reached = Q(asset__in=Asset.objects.filter(PRIVATE, team=asset.team_id, owner__in=readers))
    syncer = next((one for one in people if one.user.pk == version.author_id), None)
    if syncer and not _has_shared_twin(graph, others):
        reached |= Q(asset__in=asset_ids(Actor(syncer.membership, version.agent)))
    return reached & Q(recorded_at__lte=version.created_at)


def _suspects(losses: Losses, others: Sequence[Contents]) -> QuerySet[Revision]:
    graph = losses.after
    team, checkout = graph.asset.team_id, graph.checkout
    of_branch = ~Q(branch="") & Q(Regex(Value(checkout.branch), F("branch_pattern")))
    of_branch = of_branch if checkout.branch else NOTHING
    applying = Revision.objects.live().filter(
        _reached(graph, others),
        of_branch | (Q(branch="") if _speaks_for_repo(graph, others) else NOTHING),
        Q(valid_to=None) | Q(valid_to__gt=Now()),
        # What is limited to a release, or tells of an event, does not claim to be of today's code.
        ~Q(type=Revision.Type.EVENT),
        release="",
        repo__in=["", checkout.repo],
        entry__kind__in=_KINDS,
    )
    terms = [term_id(team, term) for term in set(map(term_for, losses.names())) if term]
    naming = Passage.objects.filter(kind__in=_KINDS, terms__overlap=terms).values("revision")
    concerned = Q(pk__in=naming) | (~Q(path="") if losses.paths else NOTHING)
    found = applying.filter(concerned).select_related("asset", "entry").defer("data")
    return found.order_by("-asset__visibility", "-pk")  # the team's first


def _is_there(absence: Absence, graph: Contents) -> bool:
    if absence.kind == Absence.Kind.SCOPE:
        return graph.has_scope(absence.name)
    mention = next((one for one in mentions(f"`{absence.name}`") if one.text == absence.name), None)
    if mention is None:
        return False
    if absence.kind == Absence.Kind.PATH:
        return graph.has_path(mention)
    return graph.has_symbol(mention, absence.qualified)


def _own_mentions(revision: Revision) -> list[Mention]:
    """Less those of a skill's own files."""
    found = mentions(f"{revision.summary}\n{revision.text}")
    if revision.entry.kind != Entry.Kind.SKILL:
        return found
    files = list(revision.asset.revisions.current().values_list("entry__path", flat=True))
    return [one for one in found if not any(map(one.holds, files))]


def _absences(revision: Revision, losses: Losses) -> Iterator[Absence]:
    def absence(kind: str, name: str, loss: Loss) -> Absence:
        graph = losses.after
        return Absence(
            graph=graph.asset, version=graph.version, kind=kind, name=name, **loss._asdict()
        )

    # A graph of one folder cannot tell what a wider scope matches.
    folder = losses.after.checkout.folder
    covered = not folder or f"{revision.path}/".startswith(f"{folder}/")
    if revision.path and covered and (loss := losses.of_scope(revision.path)):
        yield absence(Absence.Kind.SCOPE, revision.path, loss)
    told: list[tuple[str, ...]] = []
    for mention in _own_mentions(revision):
        # Once `Cart` is gone, `Cart.total` is no news.
        within = any(mention.names[: len(outer)] == outer for outer in told)
        if not within and (loss := losses.of_mention(mention)):
            told += filter(None, [mention.names])
            kind = Absence.Kind.SYMBOL if loss.qualified else Absence.Kind.PATH
            yield absence(kind, mention.text, loss)


def _stale(graph: Contents, newest: Contents) -> dict[Revision, list[Absence]]:
    asset = graph.asset
    earlier = asset.graphs.filter(version__lt=graph.version).order_by("-version").first()
    if earlier is None:
        return {}
    before = Contents(asset, earlier.version)
    old, own = before.checkout, graph.checkout
    if (old.scope, old.folder) != (own.scope, own.folder):  # other code, and nothing was removed
        return {}
    losses = Losses(before, graph)
    if not losses.paths and not losses.symbols:
        return {}
    others = newest_contents(Asset.objects.filter(team=asset.team_id).exclude(pk=asset.pk))
    known = [one for one in others if one.asset.shared or one.asset.owner_id == asset.owner_id]
    # What is in another folder of the repository has only moved. On its own, this sync is the news.
    siblings = [
        replace(one, without=own.folder)
        for one in known
        if own.folder and one.checkout.scope == own.scope
    ]
    siblings += [newest] * (newest != graph)
    # A memory that states no repository may as well be about one of these.
    elsewhere = [one for one in known if one.checkout.repo != own.repo or not own.repo]
    found: dict[Revision, list[Absence]] = {}
    for revision in _suspects(losses, others).iterator(500):
        havens = siblings if revision.repo else siblings + elsewhere
        gone = [
            absence
            for absence in _absences(revision, losses)
            if not any(_is_there(absence, haven) for haven in havens)
        ]
        if gone:
            found[revision] = gone[:MOST_NAMED]
        if len(found) == MOST_ASKED:
            break
    return found


def _ask(revision: Revision, absences: list[Absence]) -> None:
    """One proposal a memory, and none about what a reviewer has already kept it in spite of."""
    if not Revision.objects.live().filter(pk=revision.pk).exists():
        return
    revision.asset.refresh_from_db()
    about = Proposal.objects.filter(kind=Proposal.Kind.RECHECK, changes__entry=revision.entry_id)
    waiting = None
    for proposal in about.pending():
        if proposal.changes.filter(base=revision).exists():
            waiting = proposal
        else:
            cancel_recheck(proposal)
    # Each graph gives its own grounds, as one may get its code back while another does not.
    heard = Q(proposal__in=about.filter(state=Proposal.State.APPROVED))
    heard |= Q(proposal__in=about.pending(), graph=absences[0].graph)
    known = set(Absence.objects.filter(heard).values_list("name", flat=True))
    if not (absences := [one for one in absences if one.name not in known]):
        return
    if waiting:  # perhaps for its review date, which the same verdict answers
        Proposal.objects.filter(pk=waiting.pk).update(origin=_CODE)
    proposal = waiting or open_recheck(revision, _CODE)
    for absence in absences:
        absence.proposal = proposal
    Absence.objects.bulk_create(absences)


def check_memories(job: Job) -> Commit:
    """For a version that has become ready. Also drops the questions about code that is back."""
    assets = Asset.objects.filter(pk=job.arguments["asset"])
    if not (ready := newest_contents(assets)):
        return lambda: None
    [newest] = ready
    asset = newest.asset
    stale = _stale(Contents(asset, job.arguments["version"]), newest)
    asked = Absence.objects.filter(graph=asset, proposal__state=Proposal.State.PENDING)
    back = [one for one in asked.select_related("proposal") if _is_there(one, newest)]

    @transaction.atomic
    def commit() -> None:
        concerned = {one.asset_id for one in stale} | {one.proposal.asset_id for one in back}
        if not concerned:
            return
        lock_assets(Asset.objects.filter(pk__in=[asset.pk, *concerned]))
        if newest_contents(assets) != ready:  # it may have brought some of it back
            enqueue(job.kind, job.team_id, asset.owner_id, job.arguments)
            return
        for proposal in {one.proposal for one in back}:
            if proposal.absences.exclude(pk__in=[one.pk for one in back]).exists():
                asked.filter(proposal=proposal, pk__in=[one.pk for one in back]).delete()
            else:
                cancel_recheck(proposal)
        for revision, absences in stale.items():
            _ask(revision, absences)

    return commit


@transaction.atomic
def _move_to_team(proposal: Proposal) -> None:
    """Its discussion was private, and stays behind."""
    lock_asset(proposal.asset)
    if cancel_recheck(proposal):
        revision = proposal.changes.get().base
        assert revision is not None
        proposal.absences.update(proposal=open_recheck(revision, _CODE))


def tidy_queue() -> None:
    """Takes out what was edited, withdrawn or vouched for while it waited, or lost its graph."""
    open_ones = open_rechecks().filter(origin=_CODE)
    unanswered = Change.objects.filter(
        Q(entry__validated_at=None) | Q(entry__validated_at__lt=OuterRef("created_at")),
        proposal=OuterRef("pk"),
        base__in=Revision.objects.live(),
    )
    grounds = Absence.objects.filter(proposal=OuterRef("pk"))
    for proposal in open_ones.filter(~Exists(unanswered) | ~Exists(grounds))[:BATCH]:
        cancel_recheck(proposal)
    for proposal in open_ones.filter(WRONG_QUEUE)[:BATCH]:
        _move_to_team(proposal)
