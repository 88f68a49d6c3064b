"""Read scenarios and personas. They are laid out on each read, from the atoms as they are then."""

import copy
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Now

from assets.kinds.chat.layout import Row, lay_out, served
from assets.kinds.chat.wording import Wording, cited
from assets.models import Asset, Entry, EntryLink, Revision
from assets.models.entries import DOCUMENTS, Pins, is_live
from assets.scopes import Scope, in_scope
from assets.search.pools import servable
from hub.accounts.actors import Actor
from hub.db.queries import find

CITES = EntryLink.Kind.CITES


@dataclass(frozen=True)
class Reading:
    """What a reader asked for. An atom is in its document's asset, so it has the same readers."""

    scope: Scope = field(default_factory=Scope)
    as_of: datetime | None = None
    pins: Pins = field(default_factory=dict)
    for_pack: bool = False

    def condition(self) -> Q:
        if self.for_pack:
            return servable(self.scope, self.as_of, self.pins)
        unexpired = Q(valid_to=None) | Q(valid_to__gt=self.as_of or Now())
        return is_live(self.pins) & in_scope(self.scope, self.as_of, False) & unexpired


@dataclass(frozen=True)
class Composed:
    revision: Revision
    wording: Wording
    rows: list[Row]  # withheld ones too
    atoms: dict[str, Revision]

    @property
    def served(self) -> list[Row]:
        return served(self.rows)

    @property
    def claims(self) -> list[Row]:
        return [row for row in self.rows if row.claim and not row.withheld]

    @property
    def left_out(self) -> list[Revision]:
        return [self.atoms[one] for one in self.wording.dropped if one in self.atoms]

    def markdown(self, rows: Sequence[Row]) -> str:
        """A line says where it applies, if that is not where the whole document does."""
        lines = []
        for row in rows:
            labels = [label for label in row.labels if label != f"repo {self.revision.repo}"]
            text = f"{row.text} ({'; '.join(labels)})" if labels else row.text
            lines.append(cited(text, row.cites + row.scenarios))
        return "\n".join(lines)

    @property
    def text(self) -> str:
        """All that may be served."""
        return f"# {self.revision.title}\n\n{self.markdown(self.served)}".strip()

    def as_served(self) -> Revision:
        """For those who show any entry's `text`. Never to be saved."""
        revision = copy.copy(self.revision)
        revision.text, revision.composed = self.text, True
        return revision

    @property
    def source(self) -> str:
        """What a person edits."""
        lines = [cited(row.text, row.cites + row.scenarios) for row in self.rows]
        return "\n".join([f"# {self.revision.title}", "", *lines, ""])


def scenarios_of(atom_ids: Collection[str]) -> dict[str, str]:
    links = EntryLink.objects.filter(
        kind=CITES, target__in=atom_ids, source__kind=Entry.Kind.SCENARIO, source__purged_at=None
    )
    return dict(links.values_list("target", "source"))


def live_atoms(ids: Collection[str], reading: Reading | None = None) -> dict[str, Revision]:
    found = Revision.objects.filter((reading or Reading()).condition(), entry__in=ids)
    found = found.filter(entry__kind=Entry.Kind.ATOM).select_related("entry")
    return {atom.entry_id: atom for atom in found}


def compose_all(revisions: Sequence[Revision], reading: Reading | None = None) -> list[Composed]:
    """For revisions that a restricted query gave. In a fixed number of queries."""
    stored = Revision.objects.filter(pk__in=[one.pk for one in revisions])
    wordings = {pk: Wording.of(data) for pk, data in stored.values_list("pk", "data")}
    links = EntryLink.objects.filter(kind=CITES, source__in=[one.entry_id for one in revisions])
    members = defaultdict(set)
    for source, target in links.values_list("source", "target"):
        members[source].add(target)
    wanted = [members[one.entry_id].union(wordings[one.pk].settled) for one in revisions]
    atoms = live_atoms(set().union(*wanted), reading)
    personas = any(one.entry.kind == Entry.Kind.PERSONA for one in revisions)
    homes = scenarios_of(list(atoms)) if personas else {}
    found = []
    for revision, ids in zip(revisions, wanted, strict=True):
        wording, own = wordings[revision.pk], {one: atoms[one] for one in ids if one in atoms}
        if reading and reading.as_of and revision.occurred_at > reading.as_of:
            wording = Wording()  # it was not written yet
        rows = lay_out(wording, own, members[revision.entry_id])
        if revision.entry.kind == Entry.Kind.PERSONA:
            for row in rows:
                row.scenarios = list(dict.fromkeys(homes[a] for a in row.cites if a in homes))
        found.append(Composed(revision, wording, rows, own))
    return found


def compose(revision: Revision, reading: Reading | None = None) -> Composed:
    return compose_all([revision], reading)[0]


def documents(actor: Actor) -> QuerySet[Revision]:
    """The current revision of each."""
    found = Revision.objects.restrict(actor).current().for_display()
    return found.filter(entry__kind__in=DOCUMENTS)


def find_document(actor: Actor, entry_id: str) -> Revision:
    return find(documents(actor), entry=entry_id)


def has_content(for_person: bool) -> Q:
    """The condition on documents' revisions. An empty one's title tells of what has gone."""
    cited_here = Revision.objects.live().filter(
        entry__backlinks__source=OuterRef("entry"), entry__backlinks__kind=CITES
    )
    own_words = ~Q(text="") & ~Q(text__startswith="#") if for_person else Q(pk__in=[])
    return Q(Exists(cited_here)) | own_words


def documents_of(actor: Actor, asset: Asset) -> QuerySet[Revision]:
    """Those that have something to show."""
    found = documents(actor).filter(has_content(actor.in_person), entry__document__asset=asset)
    return found.order_by("entry__kind", "repo", "title", "entry_id")
