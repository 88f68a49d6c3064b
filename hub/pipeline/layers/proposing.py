"""When a model is asked to word a document, and what becomes of its lines."""

from collections.abc import Collection
from datetime import timedelta

from assets.actions.permissions import lock_asset, may
from assets.drafts import Edit
from assets.kinds.chat.documents import Composed, compose_all
from assets.kinds.chat.placements import schedule
from assets.kinds.chat.wording import Line, Wording, stamp_of
from assets.models import Asset, Document, Entry, Revision
from hub.accounts.actors import Actor
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.llm.asking import has_model
from hub.pipeline.layers.documents import keeper
from hub.pipeline.layers.rewording import ask_for_lines, open_to_rewording, with_lines
from reviews.actions.documents import waiting_changes
from reviews.actions.proposals import close_proposal, continue_in
from reviews.actions.submitting import submit
from reviews.models import Proposal

QUIET = timedelta(minutes=15)  # for which a small change waits for others
FEWEST_ATOMS = 2
SMALL = 10  # lines

BY_MODEL = Proposal.Origin.EXTRACTION


def _current(asset: Asset, ids: Collection[str]) -> list[Composed]:
    found = asset.revisions.current().filter(entry__in=ids, entry__withdrawn_at=None)
    return compose_all(list(found.select_related("entry__document", "asset")))


def _unseen(document: Composed) -> dict[str, str]:
    offered, atoms = document.revision.entry.document.offered, open_to_rewording(document)
    stamps = {one: stamp_of(atom) for one, atom in atoms.items()}
    unseen = {one: stamp for one, stamp in stamps.items() if offered.get(one) != stamp}
    return unseen if len(atoms) >= FEWEST_ATOMS else {}


def schedule_wording(asset: Asset, ids: Collection[str]) -> None:
    """At once if half of a document is new, so an import asks a few times and not for each atom."""
    if not has_model(asset.team_id):
        return
    for document in _current(asset, ids):
        if unseen := _unseen(document):
            entry = document.revision.entry
            due = 2 * len(unseen) >= len(open_to_rewording(document))
            # A long persona serves its new rule word for word meanwhile.
            due |= entry.kind == Entry.Kind.PERSONA and len(document.claims) < SMALL
            schedule("wording", asset, timedelta() if due else QUIET, document=entry.pk)


def _rejected(entry: Entry) -> list[Line]:
    refused = entry.changes.filter(
        proposal__state=Proposal.State.REJECTED, proposal__origin=BY_MODEL
    )
    stored = refused.values_list("revision__data", flat=True)
    return [line for data in stored for line in Wording.of(data).lines]


def _own(wording: Wording) -> list[Line]:
    return [line for line in wording.lines if line.by_model]


def _store(actor: Actor, document: Composed, lines: list[Line]) -> None:
    current, entry = document.revision, document.revision.entry
    free = {one: stamp_of(atom) for one, atom in open_to_rewording(document).items()}
    rejected = _rejected(entry)
    lines = [one for one in lines if one.stamps.items() <= free.items() and one not in rejected]
    if all(line in document.wording.lines for line in lines):
        return
    wording, earlier = with_lines(document, lines), waiting_changes(entry).first()
    if earlier and earlier.revision and _own(Wording.of(earlier.revision.data)) == _own(wording):
        return
    if earlier:
        close_proposal(actor, earlier.proposal, Proposal.State.REPLACED)
    outcome = submit(actor, current.asset, [Edit(wording.draft(current), current)], origin=BY_MODEL)
    if earlier:
        continue_in(earlier.proposal, outcome.proposal)


def _edit_waits(revision: Revision) -> bool:
    """A person's, which a new revision would make stale."""
    waiting = waiting_changes(revision.entry).filter(base=revision)
    return waiting.exclude(proposal__origin=BY_MODEL).exists()


def word_document(job: Job) -> Commit:
    if (asset := Asset.objects.filter(pk=job.arguments["asset"]).first()) is None:
        return lambda: None
    ids, actor = [job.arguments["document"]], keeper(asset)
    found = _current(asset, ids) if has_model(asset.team_id) else []
    if not (found and actor and _unseen(found[0])) or _edit_waits(found[0].revision):
        return lambda: None
    asked, atoms = found[0].revision, open_to_rewording(found[0])
    lines = ask_for_lines(job, asked, list(atoms.values()))

    def commit() -> None:
        lock_asset(asset)
        for document in _current(asset, ids):
            if may(actor, "read", asset) and not _edit_waits(document.revision):
                _store(actor, document, lines)
                still = atoms.keys() & document.atoms.keys()  # none that was purged meanwhile
                offered = {one: stamp_of(atoms[one]) for one in still}
                Document.objects.filter(pk=asked.entry_id).update(offered=offered)

    return commit
