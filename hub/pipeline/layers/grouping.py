"""Put atoms in scenarios: by repo, and by topic where that gets long or there is no repo.

Within its repo, an atom moves only while nobody has arranged its line.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from django.db.models import Count

from assets.actions.entries import link
from assets.kinds.chat.documents import CITES, live_atoms
from assets.kinds.chat.wording import Wording
from assets.models import Asset, Document, Entry, EntryLink, Revision
from hub.pipeline.layers.documents import start_document, uncite
from hub.pipeline.layers.topics import commonest, subjects, title_for
from reviews.models import Proposal

MAX_ATOMS = 40
# How many a general scenario holds before topics are taken out of it.
IN_A_REPO, IN_NO_REPO = 24, 8


@dataclass
class _Shelf:
    """The scenarios of one repo, oldest first, and how many live atoms each has."""

    asset: Asset
    repo: str
    scenarios: list[Document]
    sizes: dict[str, int]

    def with_room(self, topic: str) -> Document | None:
        same = (one for one in self.scenarios if one.topic == topic)
        return next((one for one in same if self.sizes.get(one.pk, 0) < MAX_ATOMS), None)

    def start(self, topic: str, atoms: list[Revision]) -> Document:
        title = title_for(self.repo, topic, [atom.text for atom in atoms])
        if earlier := sum(one.topic == topic for one in self.scenarios):
            title = f"{title} ({earlier + 1})"
        kind = Entry.Kind.SCENARIO
        self.scenarios.append(start_document(self.asset, kind, title, atoms[0], self.repo, topic))
        return self.scenarios[-1]

    def put(self, topic: str, atoms: list[Revision]) -> None:
        while atoms:
            scenario = self.with_room(topic) or self.start(topic, atoms)
            size = self.sizes.get(scenario.pk, 0)
            taken, atoms = atoms[: MAX_ATOMS - size], atoms[MAX_ATOMS - size :]
            link(scenario.entry, CITES, [atom.entry_id for atom in taken])
            self.sizes[scenario.pk] = size + len(taken)


def _shelf(asset: Asset, repo: str, terms: set[str]) -> _Shelf:
    found = asset.documents.filter(
        repo=repo, entry__kind=Entry.Kind.SCENARIO, entry__purged_at=None, topic__in=["", *terms]
    )
    scenarios = list(found.select_related("entry").order_by("created_at", "pk"))
    live = Revision.objects.live().filter(
        entry__backlinks__source__in=[one.pk for one in scenarios], entry__backlinks__kind=CITES
    )
    sizes = dict(live.values_list("entry__backlinks__source").annotate(n=Count("*")))
    # A withdrawn one keeps its name and its atoms, and takes no more.
    sizes |= {one.pk: MAX_ATOMS for one in scenarios if one.entry.withdrawn_at}
    return _Shelf(asset, repo, scenarios, sizes)


def _movable(scenario: Document) -> list[Revision]:
    revisions = scenario.entry.revisions
    waiting = revisions.filter(changes__proposal__state=Proposal.State.PENDING)
    stored = (revisions.current() | waiting).values_list("data", flat=True)
    arranged = {atom for data in stored for atom in Wording.of(data).settled}
    cited = scenario.entry.links.filter(kind=CITES).values_list("target", flat=True)
    return list(live_atoms(set(cited) - arranged).values())


def _place(asset: Asset, repo: str, new: list[Revision]) -> None:
    terms = {atom.entry_id: subjects(atom.text) for atom in new}
    shelf, loose = _shelf(asset, repo, set().union(*terms.values())), []
    joining = defaultdict(list)
    topics = {one.topic: shelf.sizes.get(one.pk, 0) for one in shelf.scenarios}
    for atom in new:
        if known := terms[atom.entry_id] & topics.keys():
            joining[min(known, key=lambda topic: (topics[topic], topic))].append(atom)
        else:
            loose.append(atom)
    for topic, atoms in joining.items():
        shelf.put(topic, atoms)

    general, limit = shelf.with_room(""), IN_A_REPO if repo else IN_NO_REPO
    if loose and len(loose) + (shelf.sizes.get(general.pk, 0) if general else 0) > limit:
        old = _movable(general) if general else []
        terms |= {atom.entry_id: subjects(atom.text) for atom in old}
        pool = {atom.entry_id: atom for atom in old + loose}
        while found := commonest({one: terms[one] for one in pool}):
            topic, ids = found
            shelf.put(topic, [pool.pop(one) for one in ids])
        if general:
            moved = [atom.entry_id for atom in old if atom.entry_id not in pool]
            uncite(general, moved)
            shelf.sizes[general.pk] = shelf.sizes.get(general.pk, 0) - len(moved)
        loose = [atom for atom in loose if atom.entry_id in pool]
    shelf.put("", loose)


def _stays(atom: Revision, scenario: Document) -> bool:
    """Not under a title that tells of a word it has lost, as the asset may be shared later."""
    if scenario.repo != atom.repo or scenario.entry.purged_at:
        return False
    if not scenario.topic or scenario.topic in subjects(atom.text) or scenario.entry.withdrawn_at:
        return True
    return atom not in _movable(scenario)


def group(asset: Asset, ids: list[str]) -> None:
    """For atoms that have changed. One that has gone keeps its place, for pins and for a return."""
    atoms = live_atoms(ids)
    links = EntryLink.objects.filter(kind=CITES, target__in=atoms, source__kind=Entry.Kind.SCENARIO)
    placed = {
        one.pk: one.target_id
        for one in links.select_related("source__document")
        if _stays(atoms[one.target_id], one.source.document)
    }
    links.exclude(pk__in=placed).delete()
    new = [atoms[one] for one in atoms.keys() - placed.values()]
    new.sort(key=lambda atom: (atom.repo, atom.occurred_at, atom.pk))
    for repo, same in groupby(new, key=lambda atom: atom.repo):
        _place(asset, repo, list(same))
