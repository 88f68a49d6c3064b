"""Turn a plan into one version, or into one proposal in place of the sender's earlier one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from django.db.models.functions import Length
from django.utils.translation import gettext as _

from assets.drafts import Draft, Edit
from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.files import Skip
from assets.models import Asset, CodeFile, Entry, Revision
from hub.accounts.actors import Actor
from hub.importers.code.finding import checkout_of
from hub.importers.code.holdings import Stored, own_proposals
from hub.importers.code.planning import Parsed, Plan
from hub.importers.models import Import, ImportedFile
from hub.importers.syncing import PART_BYTES, PART_FILES
from reviews.actions.bulk import submit_files
from reviews.actions.proposals import continue_in
from reviews.actions.submitting import skips_review
from reviews.actions.verdicts import cancel
from reviews.models import Proposal

Result = ImportedFile.Result


def _draft(plan: Plan, path: str, change: Stored | Parsed) -> Draft:
    if isinstance(change, Parsed):
        return plan.draft(change)
    text, data = Revision.objects.values_list("text", "data").get(pk=change.revision)
    facts = CodeFile.objects.filter(pk=change.revision).values_list("facts", flat=True).first()
    draft = Draft(text, Entry.Kind.CODE, path=path, data=bytes(data or b""))
    return replace(draft, scope=plan.checkout.scope, facts=bytes(facts) if facts else None)


def _edits(plan: Plan, asset: Asset, drafts: dict[str, Draft | None]) -> list[Edit]:
    ids = [now.revision for path in drafts if (now := plan.holdings.current.get(path))]
    bases = {one.entry.path: one for one in Revision.objects.for_display().filter(pk__in=ids)}
    # A path keeps its entry when it comes back, so that a purge reaches all that it ever held.
    former = asset.entries.filter(kind=Entry.Kind.CODE, path__in=drafts.keys() - bases.keys())
    entries = {one.path: one for one in former}
    return [Edit(draft, bases.get(path), entries.get(path)) for path, draft in drafts.items()]


def _parts(plan: Plan, asset: Asset) -> Iterator[Sequence[Edit]]:
    replaced = asset.revisions.current().filter(entry__path__in=list(plan.changes))
    sizes = dict(replaced.values_list("entry__path", Length("data")))
    part: dict[str, Draft | None] = {}
    size = 0
    for path, change in sorted(plan.changes.items()):
        part[path] = draft = _draft(plan, path, change) if change else None
        size += (sizes.get(path) or 0) + (len(draft.text) if draft else 0)
        if len(part) >= PART_FILES or size >= PART_BYTES:
            yield _edits(plan, asset, part)
            part, size = {}, 0
    base = asset.revisions.current().for_display().filter(entry__kind=Entry.Kind.CHECKOUT).first()
    about = plan.checkout.draft()
    edits = _edits(plan, asset, part)
    if base is None or base.text != about.text:
        edits.append(Edit(about, base))
    if edits:
        yield edits


def _is_news(checkout: Checkout, asset: Asset) -> bool:
    """Though no source file has changed. Build litter and another spelling of the URL are not."""

    def gist(one: Checkout) -> Checkout:
        skipped = {cause: count for cause, count in one.skipped.items() if cause != Skip.OTHER}
        return replace(one, url="", dirty=False, skipped=skipped)

    had = checkout_of(asset)
    return had is None or gist(had) != gist(checkout) or had.dirty > checkout.dirty


def _note(run: Import, checkout: Checkout) -> str:
    if run.note or not checkout.commit:
        return run.note or _("Import code")
    note = (
        _("Sync commit %(commit)s, with local changes")
        if checkout.dirty
        else _("Sync commit %(commit)s")
    )
    return note % {"commit": checkout.commit[:10]}


def _says_the_same(proposal: Proposal, plan: Plan) -> bool:
    files = proposal.changes.filter(entry__kind=Entry.Kind.CODE)
    current = plan.holdings.current
    return set(files.values_list("entry__path", "revision__digest", "base")) == {
        (path, change and change.digest, current[path].revision if path in current else None)
        for path, change in plan.changes.items()
    }


def _submit(actor: Actor, run: Import, asset: Asset, plan: Plan) -> Proposal | None:
    outcome = submit_files(actor, asset, _parts(plan, asset), _note(run, plan.checkout))
    found = asset.entries.filter(pk__in={finding.entry for finding in outcome.findings})
    paths = dict(found.values_list("pk", "path"))
    for finding in outcome.findings:
        plan.warnings.setdefault(paths[finding.entry], []).append(finding.reason)
    return outcome.proposal


def submit_plan(actor: Actor, run: Import, asset: Asset, plan: Plan) -> tuple[str, Proposal | None]:
    """With the asset locked. Gives the changes' result if they are not published. A dry run
    gets that alone."""
    own = own_proposals(actor, asset).order_by("-created_at")
    waiting, last = list(own.filter(state=Proposal.State.PENDING)), own.first()
    direct, result, proposal = skips_review(actor, asset), "", None
    if plan.changes and not direct:
        result = Result.PROPOSED
        if last and _says_the_same(last, plan):
            if last.state == Proposal.State.REJECTED and not run.propose_again:
                run.notes.append(
                    _("This change was rejected in review, and is not proposed again.")
                )
                return Result.SKIPPED, last
            # A version since may have moved the checkout entry, and then it cannot be approved.
            if last in waiting and last.base_version == asset.version:
                return result, last
    if run.dry_run:
        return result, None
    if plan.changes or (direct and _is_news(plan.checkout, asset)):
        proposal = _submit(actor, run, asset, plan)
    for old in waiting:
        cancel(actor, old, Proposal.State.REPLACED if proposal else Proposal.State.CANCELLED)
        continue_in(old, proposal)
    return result, proposal
