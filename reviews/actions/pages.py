"""Write, move and remove single pages of a wiki."""

import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from django.db import transaction
from django.utils.translation import gettext as _

from assets.actions.entries import link
from assets.contents import WRITTEN, is_converted, with_text
from assets.digests import FOLDER as DIGESTS
from assets.drafts import Draft, Edit
from assets.kinds.wiki.links import parse_page
from assets.kinds.wiki.pages import ENDINGS, MARKDOWN, read_page
from assets.kinds.wiki.relinking import UNLINKABLE, Move
from assets.kinds.wiki.structure import Target, Wiki, open_wiki
from assets.models import Asset, Entry, EntryLink
from hub.accounts.actors import Actor
from hub.errors import Conflict, Invalid, NotFound
from reviews.actions.files import (
    OpenFile,
    check_folders,
    is_safe_path,
    open_path,
    save_file,
    submit_over,
    take_file,
)
from reviews.actions.submitting import Outcome

MAX_SIMILAR = 5


@dataclass(frozen=True)
class Written:
    outcome: Outcome
    path: str
    similar: list[str]  # other pages that a new path's name may be taken for
    relinked: list[str] = field(default_factory=list)  # other pages whose links followed a move


def _require_wiki(asset: Asset) -> None:
    if asset.kind != Asset.Kind.WIKI:
        raise Invalid(_("Only a wiki has pages."))


def page_path(typed: str, ending: str = ".md") -> str:
    """A page may be named without its ending, as links name it."""
    path = unicodedata.normalize("NFC", "/".join(part.strip() for part in typed.split("/")))
    named = path.lower().endswith((*ENDINGS, ending.lower()))
    return path if named or not path.rpartition("/")[2].strip(".") else path + ending


def _bare(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in folded if letter.isalnum()) or folded


def similar_pages(asset: Asset, path: str, but: str = "") -> list[str]:
    """Those whose name or title is this one's, but for case, spaces and punctuation."""
    name = _bare(PurePosixPath(path).stem)
    pages = asset.revisions.live().filter(entry__kind=Entry.Kind.WIKI)
    found = [
        other
        for other, title in pages.values_list("entry__path", "title")
        if other not in (path, but)
        and name in (_bare(title), _bare(other.rpartition("/")[2].rpartition(".")[0]))
    ]
    return sorted(found)[:MAX_SIMILAR]


def why_not_edited(draft: Draft) -> str:
    if is_converted(draft):
        return _(
            "This page was converted from its file, which is kept as it came. "
            "Change that file and import it again."
        )
    if draft.kind != Entry.Kind.WIKI:
        return _("This is an attachment, not a page. Import it again to replace it.")
    return ""


def edited_page(draft: Draft, text: str) -> Draft:
    if reason := why_not_edited(draft):
        raise Invalid(reason, "text")
    return with_text(draft, text)


def _check_new_path(asset: Asset, path: str, name: str, but: str = "") -> None:
    if not is_safe_path(path):
        raise Invalid(_("Give a path inside the wiki, such as Guides/Deploying.md."), name)
    try:
        check_folders(asset, path)
    except Invalid as error:
        raise Invalid(error.message, name) from None
    # Links ignore case, and so do most of the disks that a wiki is exported to.
    others = asset.revisions.current().exclude(entry__path=but)
    if others.filter(entry__path__iexact=path).exists():
        raise Conflict(_("The wiki already has a page at this path."), name)


def _with_links(draft: Draft, move: Move, source: str) -> Draft:
    """What a model wrote is left to its next pass: an edited page would never be rewritten."""
    if not source.lower().endswith(MARKDOWN) or source.startswith(DIGESTS):
        return draft
    text = move.relink(draft.text, source)
    return draft if text == draft.text else with_text(draft, text)


def _relinked(wiki: Wiki, move: Move) -> list[Edit]:
    """The other pages that link to the one that moves."""
    page = wiki.at(move.old)
    linking = [one.revision_id for one in wiki.backlinks(page)] if page else []
    revisions = wiki.asset.revisions.filter(pk__in=linking).select_related("entry")
    edits = []
    for revision in revisions.prefetch_related("evidence").order_by("entry__path"):
        old = Draft.of(revision)
        if (new := _with_links(old, move, old.path)) is not old:
            edits.append(Edit(new, revision))
    return edits


def _is_linked(wiki: Wiki, move: Move, draft: Draft) -> bool:
    """By another page, or by name in its own text."""
    page = wiki.at(move.old)
    own = (one for one in parse_page(draft.text, move.old).links if one.target)
    found = (wiki.resolve(move.old, one._replace(fragment="")) for one in own)
    return bool(page and (wiki.backlinks(page) or Target(page) in found))


def _successor(old: Entry, path: str) -> Entry:
    """A move is no reason to trust a page more, or to look at it later."""
    tier = old.tier if old.tier == Entry.Tier.BACKGROUND else Entry.Tier.HINT
    return Entry(asset=old.asset, kind=old.kind, path=path, tier=tier, review_by=old.review_by)


def _moved(actor: Actor, page: OpenFile, draft: Draft, to: str, note: str, relink: bool) -> Written:
    """An entry keeps its path, so the old one goes and a new one comes, in one version."""
    asset = page.asset
    _check_new_path(asset, to, "move_to", but=page.path)
    same = PurePosixPath(to).suffix.lower() == PurePosixPath(page.path).suffix.lower()
    if not same and (why_not_edited(draft) or not to.lower().endswith(WRITTEN)):
        raise Invalid(_("Renaming does not change a file's format. Keep its ending."), "move_to")
    if open_path(actor, asset, to).revision:
        raise Conflict(_("The wiki already has a page at this path."), "move_to")
    others = []
    if relink and page.live:
        wiki = open_wiki(actor, asset, asset.version)
        move = Move([*wiki.pages, *wiki.attachments], page.path, to)
        if UNLINKABLE.search(to) and _is_linked(wiki, move, draft):
            raise Invalid(_("Links cannot lead to a name with [, ], | or # in it."), "move_to")
        draft, others = _with_links(draft, move, page.path), _relinked(wiki, move)
    moved = replace(draft, path=to)
    if not why_not_edited(draft):
        moved = replace(moved, title=read_page(to, draft.data or b"", []).title)
    elif draft.title == PurePosixPath(page.path).stem:
        moved = replace(moved, title=PurePosixPath(to).stem)
    entry = _successor(page.live.entry, to) if page.live else None
    edits = [Edit(moved, None, entry, page.revision if draft == page.draft else None)]
    if page.live:
        edits.append(Edit(None, page.live))
        note = note or _("Move %(old)s to %(new)s") % {"old": page.path, "new": to}
    similar = similar_pages(asset, to, but=page.path)
    outcome = submit_over(actor, page, edits + others, note)
    if entry and page.live:
        link(entry, EntryLink.Kind.SUPERSEDES, [page.live.entry_id])
    return Written(outcome, to, similar, [edit.draft.path for edit in others if edit.draft])


def _take(
    actor: Actor, asset: Asset, path: str, version: int | None, proposal: str | None
) -> OpenFile:
    _require_wiki(asset)
    page = take_file(actor, asset, path, None, None)
    path = path if page.revision else page_path(path)
    try:
        return take_file(actor, asset, path, version, proposal)
    except Conflict as error:
        if error.field != "version":
            raise
        raise Conflict(_("This page changed after you opened it."), "version") from None


@transaction.atomic
def write_page(
    actor: Actor,
    asset: Asset,
    path: str,
    text: str | None = None,
    move_to: str = "",
    note: str = "",
    version: int | None = None,
    proposal: str | None = None,
    only_new: bool = False,
    relink: bool = True,
) -> Written:
    """`version` and `proposal` are the asset's and the actor's own, when the page was opened."""
    page = _take(actor, asset, path, version, proposal)
    if text is None and not move_to:
        raise Invalid(_("Give the page's text, or where to move it."), "text")
    if page.revision is None:
        if move_to:
            raise NotFound(_("No such page."))
        _check_new_path(asset, page.path, "path")
        if not page.path.lower().endswith(WRITTEN):
            raise Invalid(_("A page is written as .md or .txt. Import other formats."), "path")
    elif only_new:
        raise Conflict(_("The wiki already has a page at this path."), "path")
    draft = page.draft if text is None else edited_page(page.draft, text)
    to = page_path(move_to, PurePosixPath(page.path).suffix) if move_to else page.path
    if page.path not in (to, move_to):
        return _moved(actor, page, draft, to, note, relink)
    similar = [] if page.live else similar_pages(asset, page.path)
    return Written(save_file(actor, page, draft, note), page.path, similar)


@transaction.atomic
def remove_page(
    actor: Actor,
    asset: Asset,
    path: str,
    note: str = "",
    version: int | None = None,
    proposal: str | None = None,
) -> Outcome:
    """Or an attachment. Earlier versions keep it."""
    page = _take(actor, asset, path, version, proposal)
    if page.revision is None:
        raise NotFound(_("No such page."))
    return save_file(actor, page, None, note)
