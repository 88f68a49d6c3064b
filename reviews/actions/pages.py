"""Write, move and remove single pages of a wiki."""

import unicodedata
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from django.db import transaction
from django.utils.translation import gettext as _

from assets.contents import WRITTEN, is_converted, with_text
from assets.drafts import Draft, Edit
from assets.kinds.wiki.pages import ENDINGS, read_page
from assets.models import Asset, Entry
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


def require_wiki(asset: Asset) -> None:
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


def _check_new_path(asset: Asset, path: str, field: str) -> None:
    if not is_safe_path(path):
        raise Invalid(_("Give a path inside the wiki, such as Guides/Deploying.md."), field)
    check_folders(asset, path)


def _moved(actor: Actor, page: OpenFile, draft: Draft, to: str, note: str) -> Outcome:
    """An entry keeps its path, so the old one goes and a new one comes, in one version."""
    asset = page.asset
    _check_new_path(asset, to, "move_to")
    same = PurePosixPath(to).suffix.lower() == PurePosixPath(page.path).suffix.lower()
    if not same and (why_not_edited(draft) or not to.lower().endswith(WRITTEN)):
        raise Invalid(_("Renaming does not change a file's format. Keep its ending."), "move_to")
    if open_path(actor, asset, to).revision:
        raise Conflict(_("The wiki already has a page at this path."), "move_to")
    moved = replace(draft, path=to)
    if not why_not_edited(draft):
        moved = replace(moved, title=read_page(to, draft.data or b"", []).title)
    elif draft.title == PurePosixPath(page.path).stem:
        moved = replace(moved, title=PurePosixPath(to).stem)
    edits = [Edit(moved, writer=page.revision if draft == page.draft else None)]
    if page.live:
        edits.append(Edit(None, page.live))
        note = note or _("Move %(old)s to %(new)s") % {"old": page.path, "new": to}
    return submit_over(actor, page, edits, note)


def _take(
    actor: Actor, asset: Asset, path: str, version: int | None, proposal: str | None
) -> OpenFile:
    require_wiki(asset)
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
        similar = similar_pages(asset, to, but=page.path)
        return Written(_moved(actor, page, draft, to, note), to, similar)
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
