"""What an asset holds, what its source last had, and what the importer has already proposed."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils.crypto import salted_hmac

from assets.actions.permissions import may
from assets.models import Asset, Entry
from hub.accounts.actors import Actor
from hub.importers.models import Origin, SourceFile, StagedFile
from reviews.models import Change, Proposal


def seal_of(actor: Actor, sha256: str) -> str:
    """Matches only for the one who sent those bytes.

    With a plain hash, anyone who can read a masked file could test guesses at its secret.
    """
    sender = (actor.membership.pk, actor.agent and actor.agent.pk)
    return salted_hmac("import", f"{sender} {sha256}", algorithm="sha256").hexdigest()


@dataclass(frozen=True, slots=True)
class Current:
    revision: int
    digest: str
    withdrawn: bool


@dataclass(frozen=True, slots=True)
class Proposed:
    proposal: str
    revision: int | None  # none for a removal
    base: int | None


Key = tuple[str, str | None]  # a path, and the digest that it is to have or None to go


def _as_imported(proposal: Proposal) -> Proposal:
    """Where a second person is required, a reviewer's edit makes a proposal of their own."""
    others = proposal.asset.proposals.filter(replaced_by=proposal).exclude(
        author=proposal.author_id
    )
    return _as_imported(earlier) if (earlier := others.first()) else proposal


class Ledger:
    """Of an asset that the actor may read. It holds no content."""

    def __init__(self, actor: Actor, asset: Asset) -> None:
        self.actor, self.asset = actor, asset
        self.may_publish = may(actor, "publish", asset)
        files = asset.revisions.current().exclude(entry__kind=Entry.Kind.CARD)
        rows = files.values_list("entry__path", "pk", "digest", "entry__withdrawn_at")
        self.current = {path: Current(pk, digest, bool(at)) for path, pk, digest, at in rows}
        self.records = {one.path: one for one in SourceFile.objects.filter(asset=asset)}
        self.touched: set[str] = set()  # paths whose records are to be saved, or deleted
        self.pending: dict[str, dict[Key, Proposed]] = defaultdict(dict)  # by proposal
        self.waiting: dict[Key, Proposed] = {}
        self.rejected: dict[Key, Proposed] = {}
        imports = asset.proposals.filter(kind=Proposal.Kind.CHANGE, origin=Proposal.Origin.IMPORT)
        last = Origin.objects.filter(asset=asset).aggregate(last=Max("version"))["last"]
        self._note_approved(imports.filter(state=Proposal.State.APPROVED, version__gt=last or 0))
        self._note_own(imports.filter(author=actor.user, agent=actor.agent))

    def _note_approved(self, proposals: QuerySet[Proposal]) -> None:
        """As they were proposed: what a reviewer made of them is an edit in the hub."""
        for proposal in proposals.order_by("version"):
            changes = _as_imported(proposal).changes.exclude(source=Change.Source.ADDED)
            proposed = Coalesce("original__digest", "revision__digest")
            for path, digest in changes.values_list("entry__path", proposed):
                if path in self.records:
                    self.note_published(path, digest)

    def _note_own(self, proposals: QuerySet[Proposal]) -> None:
        open_or_refused = (Proposal.State.PENDING, Proposal.State.REJECTED)
        changes = Change.objects.filter(proposal__in=proposals.filter(state__in=open_or_refused))
        for path, digest, state, proposal, revision, base in changes.order_by("pk").values_list(
            "entry__path", "revision__digest", "proposal__state", "proposal", "revision", "base"
        ):
            one = Proposed(proposal, revision, base)
            found = self.pending[one.proposal] if state == Proposal.State.PENDING else self.rejected
            found[path, digest] = one
        for its in self.pending.values():
            if not any(self._is_stale(path, one) for (path, _digest), one in its.items()):
                self.waiting |= its

    def _is_stale(self, path: str, proposed: Proposed) -> bool:
        now = self.current.get(path)
        return proposed.base != (now and now.revision) or bool(now and now.withdrawn)

    def note_published(self, path: str, digest: str | None) -> None:
        self.touched.add(path)
        if digest is None:
            self.records.pop(path, None)
        else:
            self.records[path].published = digest

    def is_edited(self, path: str) -> bool:
        """Whether the hub's file is other than the last that an import put there."""
        now, record = self.current.get(path), self.records.get(path)
        return bool(now and not (record and record.published == now.digest))

    def recognise(self, path: str, sha256: str) -> str | None:
        """The digest that these bytes make, if the hub can do without them."""
        now, record = self.current.get(path), self.records.get(path)
        if now and not now.withdrawn and now.digest == sha256:
            return sha256
        if not (record and record.seal == seal_of(self.actor, sha256)):
            return None
        key = (path, record.seen)
        held = record.seen == record.published or (now and now.digest == record.seen)
        return record.seen if held or key in self.waiting or key in self.rejected else None

    def save(self) -> None:
        """With the asset locked. Its origin then takes the asset's version."""
        SourceFile.objects.filter(
            asset=self.asset, path__in=self.touched - self.records.keys()
        ).delete()
        SourceFile.objects.bulk_create(
            [self.records[path] for path in self.touched if path in self.records],
            batch_size=1000,
            update_conflicts=True,
            unique_fields=["asset", "path"],
            update_fields=["origin", "seal", "seen", "published", "at"],
        )


def forget_sources(asset: Asset, entries: Collection[Entry]) -> None:
    """For a purge, before it blanks the digests. The seal stays, so the file does not come back."""
    digests = asset.revisions.filter(entry__in=entries).values("digest")
    records = SourceFile.objects.filter(asset=asset, path__in=[entry.path for entry in entries])
    records.filter(Q(seen__in=digests) | Q(published__in=digests)).update(seen="", published="")
    StagedFile.objects.filter(run__team=asset.team_id, digest__in=digests).update(
        digest="", known=True, title="", summary="", text="", data=None
    )
