"""What imports last brought into a skill or a wiki.

With it, the next import after a restore tells a change at the source from an edit in the hub.
"""

from collections.abc import Iterator

from assets.models import Asset, Revision
from hub.accounts.actors import Actor
from hub.exports.histories import History
from hub.exports.layout import Values
from hub.importers.ledger import Ledger
from hub.importers.models import Origin, SourceFile


def imported_files(actor: Actor, asset: Asset) -> Iterator[Values]:
    """Only those that the actor may read as they came."""
    if asset.kind not in (Asset.Kind.SKILL, Asset.Kind.WIKI):
        return
    revisions = Revision.objects.restrict(actor).filter(asset=asset)
    # What the actor proposed, and a reviewer then reworded, was never published as it came.
    own = asset.revisions.filter(author=actor.user, entry__in=revisions.values("entry"))
    readable = {row for one in (revisions, own) for row in one.values_list("entry__path", "digest")}
    folders = dict(Origin.objects.filter(asset=asset).values_list("pk", "folder"))
    if asset.owner_id != actor.user.pk:  # it is a name on the machine of whoever imported it
        folders = {pk: name and asset.name for pk, name in folders.items()}
    records = Ledger(actor, asset).records.values()
    numbers: dict[int, int] = {}
    for origin, path, digest in sorted((one.origin_id, one.path, one.published) for one in records):
        if (path, digest) in readable:
            number = numbers.setdefault(origin, len(numbers) + 1)
            yield {"origin": number, "folder": folders[origin], "path": path, "sha256": digest}


def store_imported(asset: Asset, history: History) -> None:
    """Once the asset has its revisions."""
    stored = set(asset.revisions.values_list("entry__path", flat=True))
    origins: dict[int, Origin] = {}
    files = []
    for record in history.imported:
        number, path, digest = (
            record.number("origin"),
            record.text("path"),
            record.text("sha256", 64),
        )
        if path in stored:
            new = Origin(asset=asset, folder=record.text("folder"), version=asset.version)
            files.append(
                SourceFile(
                    asset=asset,
                    path=path,
                    origin=origins.setdefault(number, new),
                    seen=digest,
                    published=digest,
                    at=asset.updated_at,
                )
            )
    Origin.objects.bulk_create(origins.values(), batch_size=1_000)
    SourceFile.objects.bulk_create(files, batch_size=1_000)
