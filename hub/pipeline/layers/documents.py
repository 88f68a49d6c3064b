"""Start a scenario or a persona, and say which atoms it has. That publishes no version."""

from collections.abc import Iterable

from assets.kinds.chat.documents import CITES
from assets.models import Asset, Document, Entry, EntryLink, Revision
from hub.accounts.actors import Actor
from hub.accounts.models import Membership


def start_document(
    asset: Asset, kind: str, title: str, first: Revision, repo: str = "", topic: str = ""
) -> Document:
    """Its first revision says nothing, so it is in every version and needs no review."""
    entry = Entry.objects.create(asset=asset, kind=kind)
    Revision.objects.create(
        entry=entry,
        asset=asset,
        added_in=0,
        title=title,
        repo=repo,
        author_id=first.author_id,
        occurred_at=first.occurred_at,
    )
    return Document.objects.create(entry=entry, asset=asset, repo=repo, topic=topic)


def uncite(document: Document, ids: Iterable[str]) -> None:
    EntryLink.objects.filter(source=document.pk, kind=CITES, target__in=list(ids)).delete()


def current_revision(document: Document) -> Revision:
    return Revision.objects.current().select_related("entry", "asset").get(entry=document.pk)


def keeper(asset: Asset) -> Actor | None:
    """For whom the hub acts: the owner, or else the member who last wrote an atom there."""
    members = Membership.objects.filter(team=asset.team_id).select_related("team", "user")
    user = asset.owner_id
    if user is None:
        written = asset.revisions.current().filter(author__in=members.values("user"))
        user = written.order_by("-added_in").values_list("author", flat=True).first()
    member = members.filter(user=user).first() if user else None
    return Actor(member, None if asset.shared else asset.agent, unattended=True) if member else None
