"""Erase what scenarios and personas made of atoms that are being purged."""

from collections.abc import Collection
from dataclasses import replace

from assets.kinds.chat.documents import CITES, scenarios_of
from assets.kinds.chat.headings import language_of, word_for
from assets.kinds.chat.placements import note_changes
from assets.kinds.chat.wording import Line, Wording
from assets.models import Asset, Document, Entry, EntryLink, Revision
from assets.search.passages import drop_passages
from hub.text.terms import words


def _erase_lines(asset: Asset, revision: Revision, ids: set[str]) -> None:
    wording = Wording.of(revision.data)
    erased = [at for at, line in enumerate(wording.lines) if ids.intersection(line.stamps)]
    if not erased:
        return
    # Blank in their place, as a passage knows its line by position.
    lines = [Line() if at in erased else line for at, line in enumerate(wording.lines)]
    wording = replace(wording, lines=lines)
    Revision.objects.filter(pk=revision.pk).update(text=wording.text, data=wording.data, digest="")
    drop_passages(asset.team_id, revision.passages.filter(position__in=erased))


def _erase_title(document: Document, ids: set[str]) -> None:
    """A title made of a repo or a word that no other atom has would tell of those that go."""
    others = EntryLink.objects.filter(source=document.pk, kind=CITES).exclude(target__in=ids)
    left = Revision.objects.current().filter(entry__in=others.values("target"))
    texts = list(left.values_list("text", flat=True))
    if texts and (not document.topic or any(document.topic in words(text) for text in texts)):
        return
    revisions = Revision.objects.filter(entry=document.pk)
    made = revisions.order_by("pk").values_list("title", flat=True).first()
    repo = document.repo if texts else ""
    revisions.filter(title=made).update(title=word_for("general", language_of(texts)))
    revisions.update(repo=repo)
    Document.objects.filter(pk=document.pk).update(topic="", repo=repo)


def erase_citing_lines(entries: Collection[Entry]) -> None:
    """From every revision, published or proposed. The caller holds the locks of their assets."""
    for asset in Asset.objects.filter(pk__in={entry.asset_id for entry in entries}, kind="chat"):
        own = [entry for entry in entries if entry.asset_id == asset.pk]
        ids = {entry.pk for entry in own}
        worded = Revision.objects.filter(entry__document__asset=asset, data__isnull=False)
        for revision in worded.only("data").iterator(200):
            _erase_lines(asset, revision, ids)
        for document in Document.objects.filter(pk__in=scenarios_of(ids).values()):
            _erase_title(document, ids)
        Document.objects.filter(pk__in=ids).update(repo="", topic="", offered={})
        # The atoms of a scenario that is itself purged need a new one.
        cited = Entry.objects.filter(backlinks__source__in=ids, backlinks__kind=CITES)
        note_changes(asset, [*own, *cited])
