"""Erase what scenarios and personas made of atoms that are being purged."""

from collections.abc import Collection
from dataclasses import replace

from django.db.models import Q

from assets.kinds.chat.documents import CITES, scenarios_of
from assets.kinds.chat.placements import note_changes
from assets.kinds.chat.wording import Line, Wording
from assets.models import Asset, Document, Entry, Placement, Revision
from assets.search.passages import drop_passages
from hub.pipeline.layers.topics import title_for
from hub.text.terms import words


def _erase_lines(asset: Asset, revision: Revision, ids: set[str]) -> bool:
    """Whether any of them was in its own words."""
    wording = Wording.of(revision.data)
    erased = [at for at, line in enumerate(wording.lines) if ids.intersection(line.stamps)]
    if not erased:
        return False
    # Blank in their place, as a passage knows its line by position.
    lines = [Line() if at in erased else line for at, line in enumerate(wording.lines)]
    left = replace(wording, lines=lines)
    Revision.objects.filter(pk=revision.pk).update(text=left.text, data=left.data, digest="")
    drop_passages(asset.team_id, revision.passages.filter(position__in=erased))
    return any(wording.lines[at].text for at in erased)


def _has_own_lines(document: Document) -> bool:
    """Those that cite nothing. They apply where the document does."""
    stored = Revision.objects.filter(entry=document.pk).values_list("data", flat=True)
    return any(one.claim and not one.stamps for data in stored for one in Wording.of(data).lines)


def _erase_titles(asset: Asset, ids: set[str]) -> None:
    """A repo or a word that no other atom has would tell of those that go, wherever they were."""
    atoms = asset.revisions.filter(entry__kind=Entry.Kind.ATOM)
    going = list(atoms.filter(entry__in=ids).values_list("repo", "text"))
    others = atoms.filter(added_in__isnull=False).exclude(entry__in=ids)
    repos = {repo for repo, _text in going if repo}
    repos -= set(others.filter(repo__in=repos).values_list("repo", flat=True).distinct())
    said = {word for _repo, text in going for word in words(text)}
    telling = Q(repo__in=repos) | Q(topic__in=said) | Q(pk__in=scenarios_of(ids).values())
    for document in asset.documents.filter(telling):
        cited = others.filter(entry__backlinks__source=document.pk, entry__backlinks__kind=CITES)
        texts = list(cited.values_list("text", flat=True))
        topic = document.topic if any(document.topic in words(text) for text in texts) else ""
        repo = "" if document.repo in repos and not _has_own_lines(document) else document.repo
        if (repo, topic) == (document.repo, document.topic):
            continue
        revisions = Revision.objects.filter(entry=document.pk)
        made = revisions.order_by("pk").values_list("title", flat=True).first()
        revisions.filter(title=made).update(title=title_for(repo, topic, texts))
        revisions.update(repo=repo)
        Document.objects.filter(pk=document.pk).update(topic=topic, repo=repo)


def _erase_stamps(asset: Asset, ids: set[str]) -> None:
    """A stamp holds the start of a digest, against which a guess could be checked."""
    for document in asset.documents.filter(offered__has_any_keys=list(ids)):
        document.offered = {one: at for one, at in document.offered.items() if one not in ids}
        document.save(update_fields=["offered"])
    Placement.objects.filter(pk__in=ids).exclude(stamp="").update(stamp="purged")


def erase_citing_lines(asset: Asset, entries: Collection[Entry]) -> list[int]:
    """From every revision, published or proposed. Returns those that had reworded the entries.

    The caller holds the asset's lock.
    """
    if asset.kind != Asset.Kind.CHAT:
        return []
    ids = {entry.pk for entry in entries}
    worded = Revision.objects.filter(entry__document__asset=asset, data__isnull=False)
    reworded = [
        one.pk for one in worded.only("data").iterator(200) if _erase_lines(asset, one, ids)
    ]
    _erase_titles(asset, ids)
    _erase_stamps(asset, ids)
    Document.objects.filter(pk__in=ids).update(repo="", topic="", offered={})
    # The atoms of a scenario that is itself purged need a new one.
    cited = Entry.objects.filter(backlinks__source__in=ids, backlinks__kind=CITES)
    note_changes(asset, [*entries, *cited])
    return reworded
