"""Store the pages of one request as one version of a wiki, new or of the same name."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from django.db.models import Q
from django.utils.translation import gettext as _

from assets.access import PRIVATE
from assets.actions.assets import create_asset, open_to_agents
from assets.actions.permissions import find_asset, lock_asset
from assets.drafts import Draft, Edit
from assets.kinds.skill.files import edit_for
from assets.kinds.wiki.pages import ENDINGS, read_page
from assets.models import Asset
from hub.accounts.actors import Actor
from hub.db.locks import lock
from hub.db.queries import named
from hub.errors import Conflict, Invalid
from hub.importers.chats import is_chat
from hub.importers.models import Import, ImportedFile
from hub.importers.uploads import Allowance, Upload, group_skills
from hub.text.secrets import mask
from reviews.actions.judging import stale
from reviews.actions.sharing import set_visibility
from reviews.actions.submitting import submit
from reviews.models import Change, Proposal

Result = ImportedFile.Result
Pages = dict[str, tuple[Draft, ImportedFile]]  # by their path in the wiki

DEFAULT_NAME = "Imported pages"
_OBSIDIAN = {".obsidian", ".trash"}


def _is_page(path: str) -> bool:
    return path.lower().endswith(ENDINGS) and _OBSIDIAN.isdisjoint(path.split("/"))


def _is_session(upload: Upload) -> bool:
    return upload.path.lower().endswith(".txt") and is_chat(upload)


def is_wiki(files: Sequence[Upload]) -> bool:
    """Whether these are pages and, but for hidden files, nothing else."""
    shown = [upload for upload in files if "/." not in upload.path or _is_page(upload.path)]
    pages = all(_is_page(upload.path) and not _is_session(upload) for upload in shown)
    return bool(shown) and pages and not group_skills(files)[0]


def root_of(files: Sequence[Upload]) -> str:
    """The folder that holds them all. A ZIP counts as one, and often wraps another."""
    root = ""
    for _level in range(2 if all(upload.zipped for upload in files) else 1):
        tops = {"".join(upload.path.removeprefix(root).partition("/")[:2]) for upload in files}
        if len(tops) == 1 and (top := tops.pop()).endswith("/"):
            root += top
    return root


def wiki_name(run: Import) -> str:
    return mask(run.name) or PurePosixPath(mask(run.root)).name or DEFAULT_NAME


def _path(run: Import, given: str) -> str:
    return mask(given).removeprefix(mask(run.root))


def add_page(
    run: Import, upload: Upload, pages: Pages, allowance: Allowance, report: ImportedFile
) -> None:
    path = _path(run, upload.path)
    if not _is_page(path):
        report.result, report.detail = Result.SKIPPED, _("Not a page in Markdown or plain text.")
        return
    if path in pages:
        raise Invalid(_("Another file in this import has the same path."))
    allowance.spend(upload.size)
    with upload.open() as stream:
        draft = read_page(path, stream.read(), report.warnings)
    report.kind, report.result = Import.Kind.WIKI, Result.UNCHANGED
    pages[path] = draft, report


def _stored_in(actor: Actor, run: Import) -> Asset | None:
    earlier = run.files.filter(asset__isnull=False).values_list("asset", flat=True).first()
    return find_asset(actor, earlier) if earlier else None


def _wiki(actor: Actor, run: Import, warnings: list[str]) -> Asset:
    """As with skills, the team's is changed only by an import that shares."""
    name = wiki_name(run)
    lock("wiki", actor.team.pk, name.lower())
    if asset := _stored_in(actor, run):
        return asset
    wikis = Asset.objects.restrict(actor).filter(named(name), kind=Asset.Kind.WIKI)
    wikis = wikis.order_by("-visibility", "created_at")  # team, restricted, private
    own = PRIVATE & Q(owner=actor.user, agent=actor.agent)
    if asset := wikis.filter(own | ~PRIVATE if run.share else own).first():
        if asset.owner_id != actor.user.pk:
            warning = _("This goes into the wiki of the same name that %(name)s shared.")
            warnings.append(warning % {"name": asset.owner})
        return asset
    if wikis.exclude(PRIVATE).exists():
        warnings.append(_("This is a private copy. Share it to update the team's wiki."))
    return create_asset(actor, Asset.Kind.WIKI, name, open_to_agents=run.open_to_agents)


def _edits(asset: Asset, pages: Pages) -> dict[str, Edit]:
    current = asset.revisions.current().for_display().defer("text")
    bases = {base.entry.path: base for base in current.filter(entry__path__in=list(pages))}
    edits = {}
    for path, (draft, report) in pages.items():
        report.asset, base = asset, bases.get(path)
        if base and base.entry.withdrawn_at:
            report.result = Result.SKIPPED
            report.detail = _("This page is withdrawn. Restore it first.")
        elif base is None or base.digest != draft.digest():
            report.result = Result.UPDATED if base else Result.ADDED
            edits[path] = edit_for(draft, base)
            if base and not draft.text.strip():  # as a failed export leaves it
                report.warnings.append(_("The page is now empty. Earlier versions have its text."))
    return edits


def _waiting(actor: Actor, asset: Asset, pages: Pages) -> dict[str, Proposal]:
    """The pages that an earlier import has proposed just so."""
    proposals = asset.proposals.pending().restrict(actor).filter(origin=Proposal.Origin.IMPORT)
    changes = Change.objects.filter(proposal__in=proposals, entry__path__in=list(pages))
    rows = changes.values_list("entry__path", "revision__digest", "proposal")
    same = [(path, pk) for path, digest, pk in rows if digest == pages[path][0].digest()]
    found = proposals.in_bulk({pk for _path, pk in same})
    fresh = {pk: proposal for pk, proposal in found.items() if not stale(proposal)}
    return {path: fresh[pk] for path, pk in same if pk in fresh}


def _submit(actor: Actor, asset: Asset, edits: dict[str, Edit], pages: Pages) -> None:
    proposals = _waiting(actor, asset, {path: pages[path] for path in edits})
    if len(proposals) < len(edits):
        note = _("Import pages")
        outcome = submit(actor, asset, list(edits.values()), note, Proposal.Origin.IMPORT)
        proposals = dict.fromkeys(edits, outcome.proposal) if outcome.proposal else {}
        warned = asset.entries.in_bulk([finding.entry for finding in outcome.findings])
        for finding in outcome.findings:
            pages[warned[finding.entry].path][1].warnings.append(finding.reason)
    for path, proposal in proposals.items():
        report = pages[path][1]
        report.result, report.proposal = Result.PROPOSED, proposal


def store_pages(actor: Actor, run: Import, pages: Pages) -> None:
    """Adds and changes pages. One that the import lacks stays: nothing goes implicitly."""
    _draft, first = pages[min(pages)]
    asset = _wiki(actor, run, first.warnings)
    lock_asset(asset)
    if edits := _edits(asset, pages):
        _submit(actor, asset, edits, pages)
    if asset.open_to_agents and not run.open_to_agents and not asset.shared:
        open_to_agents(actor, asset, False)
    ImportedFile.objects.bulk_create([report for _draft, report in pages.values()], 500)


def share_wiki(actor: Actor, run: Import) -> None:
    """Once all of the import has arrived."""
    asset = _stored_in(actor, run)
    if asset is None or asset.shared:
        return
    lock_asset(asset)
    # Its owner may have deleted a page from the folder to keep it from the team.
    arrived = run.files.exclude(result=Result.FAILED).values_list("path", flat=True)
    sent = {_path(run, path) for path in arrived}
    if others := set(asset.revisions.live().values_list("entry__path", flat=True)) - sent:
        reason = _(
            "The wiki stays private: it holds pages that this import lacks (%(count)s, such as "
            "%(path)s). Share it in the panel, or import under another name."
        )
        raise Conflict(reason % {"count": len(others), "path": min(others)})
    proposal = set_visibility(actor, asset, Asset.Visibility.TEAM, Proposal.Origin.IMPORT)
    stored = run.files.filter(kind=Import.Kind.WIKI).exclude(result=Result.SKIPPED)
    if proposal:
        stored.update(result=Result.PROPOSED, proposal=proposal)
    else:
        stored.filter(result=Result.UNCHANGED).update(result=Result.UPDATED)
