"""What the hub already has of a graph's files, so that it need not get or parse them again."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version

from django.db.models import Q, QuerySet

from assets.kinds.code.files import Skip
from assets.models import Asset, Entry
from hub.accounts.actors import Actor
from hub.importers.ledger import seal_of
from hub.importers.models import Feed
from reviews.models import Change, Proposal


@dataclass(frozen=True, slots=True)
class Stored:
    revision: int
    digest: str
    repo: str = ""
    branch: str = ""


@cache
def _release() -> str:
    return version("memory-hub")


def seal(actor: Actor, sha256: str, outcome: str) -> str:
    """Says that these bytes make this digest, or are skipped for this cause. Another release may
    read them otherwise."""
    return seal_of(actor, f"{_release()} {sha256} {outcome}")


def own_proposals(actor: Actor, asset: Asset) -> QuerySet[Proposal]:
    imports = asset.proposals.filter(kind=Proposal.Kind.CHANGE, origin=Proposal.Origin.IMPORT)
    return imports.filter(author=actor.user, agent=actor.agent)


def withdrawn(asset: Asset) -> set[str]:
    gone = asset.entries.filter(kind=Entry.Kind.CODE, withdrawn_at__isnull=False)
    return set(gone.values_list("path", flat=True))


class Holdings:
    """Of one version of a graph that the actor may read, or of none. It holds no content."""

    def __init__(self, actor: Actor, asset: Asset | None) -> None:
        self.actor, self.asset = actor, asset
        self.version = asset.version if asset else 0
        self.current: dict[str, Stored] = {}
        self.withdrawn: set[str] = set()  # or purged
        self._seals: dict[str, str] = {}
        if asset is None:
            return
        files = asset.revisions.current().filter(entry__kind=Entry.Kind.CODE)
        rows = files.values_list("entry__path", "pk", "digest", "repo", "branch")
        self.current = {row[0]: Stored(*row[1:]) for row in rows}
        self.withdrawn = withdrawn(asset)
        feed = Feed.objects.filter(asset=asset, user=actor.user, agent=actor.agent).first()
        self._seals = feed.seals if feed else {}

    def _makes(self, path: str, sha256: str, outcome: str) -> bool:
        sealed = self._seals.get(path)
        return sha256 == outcome or bool(sealed and sealed == seal(self.actor, sha256, outcome))

    def _earlier(self, paths: list[str]) -> dict[str, list[Stored]]:
        """From versions that the actor may read, and from their own proposals."""
        found: dict[str, list[Stored]] = defaultdict(list)
        if self.asset is None or not paths:
            return found
        proposed = Change.objects.filter(proposal__in=own_proposals(self.actor, self.asset))
        since = self.asset.first_version_for(self.actor)
        files = self.asset.revisions.filter(
            Q(removed_in__gt=since) | Q(pk__in=proposed.values("revision")),
            entry__path__in=paths,
            entry__purged_at=None,
        )
        for path, pk, digest in files.order_by("-pk").values_list("entry__path", "pk", "digest"):
            found[path].append(Stored(pk, digest))
        return found

    def recognise(self, hashes: Mapping[str, str]) -> dict[str, Stored | Skip]:
        """By path, what the files with these SHA-256s come to, if that is known."""
        found: dict[str, Stored | Skip] = {}
        hashes = {path: sha256 for path, sha256 in hashes.items() if sha256}
        for path, sha256 in hashes.items():
            if (now := self.current.get(path)) and self._makes(path, sha256, now.digest):
                found[path] = now
            elif path in self._seals:
                for skip in Skip:
                    if self._makes(path, sha256, skip.value):
                        found[path] = skip
        for path, revisions in self._earlier([one for one in hashes if one not in found]).items():
            if same := [one for one in revisions if self._makes(path, hashes[path], one.digest)]:
                found[path] = same[0]
        return found
