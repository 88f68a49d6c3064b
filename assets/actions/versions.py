"""Store candidate revisions, and publish them as a version."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from assets.actions.permissions import lock_asset, require
from assets.actions.trust import settle_trust
from assets.announcing import announce_version
from assets.drafts import Draft, Edit
from assets.kinds.chat.placements import note_changes
from assets.kinds.code.linking import queue_linking
from assets.kinds.skill.dates import note_review_date
from assets.models import Asset, Entry, Evidence, Revision, Version
from assets.models.entries import DOCUMENTS, in_version
from assets.search.passages import index_revisions
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, User
from hub.audit.actions import record, record_changes
from hub.errors import Conflict, Invalid, NotFound
from hub.text.rewording import outline
from hub.text.tokens import estimate_tokens

ITEM_FRAME = 35  # tokens that a pack spends on an item's id and labels
SKILL_FRAME = ITEM_FRAME + 35  # and on the call that opens its card and files
LONGEST_NAME = 200


@dataclass(frozen=True)
class Step:
    """An entry goes from `base` to `revision`. Either may be missing."""

    entry: Entry
    base: Revision | None
    revision: Revision | None


def _candidate(
    actor: Actor, asset: Asset, entry: Entry, draft: Draft, writer: Revision | None
) -> Revision:
    if draft.valid_from and draft.valid_to and draft.valid_to <= draft.valid_from:
        raise Invalid(_("The end of validity must come after its start."), "valid_to")
    draft, now = draft.masked(), timezone.now()
    return Revision(
        entry=entry,
        asset=asset,
        type=draft.type,
        title=draft.title,
        summary=draft.summary,
        text=draft.text,
        data=draft.data,
        digest=draft.digest(),
        confidence=draft.confidence,
        valid_from=draft.valid_from,
        valid_to=draft.valid_to,
        author_id=writer.author_id if writer else actor.user.pk,
        agent_id=writer.agent_id if writer else getattr(actor.agent, "pk", None),
        # What has held since some date had occurred by then, whenever it was written down.
        occurred_at=draft.occurred_at or min(draft.valid_from or now, now),
        **draft.scope.columns(),
    )


def _dated(draft: Draft, edit: Edit) -> Draft:
    """A correction that says something else did not occur when the old words did."""
    base = edit.base
    if base is None or edit.writer or draft.occurred_at != base.occurred_at:
        return draft
    if draft.text == base.text or outline(draft.text) == outline(base.text):
        return draft
    moved = draft.valid_from != base.valid_from
    return replace(draft, occurred_at=None if moved else timezone.now())


def store_candidates(actor: Actor, asset: Asset, edits: Sequence[Edit]) -> list[Step]:
    """Nobody recalls these until `publish_version` puts them in a version."""
    steps: list[Step] = []
    evidence: list[Evidence] = []
    for edit in edits:
        entry = edit.base.entry if edit.base else edit.entry
        revision = None
        if edit.draft:
            entry = entry or Entry(
                asset=asset,
                kind=edit.draft.kind,
                path=edit.draft.path,
                review_by=edit.draft.review_by,
            )
            revision = _candidate(actor, asset, entry, _dated(edit.draft, edit), edit.writer)
            evidence += [Evidence(revision=revision, **vars(c)) for c in edit.draft.evidence]
        assert entry is not None
        steps.append(Step(entry, edit.base, revision))
    revisions = [step.revision for step in steps if step.revision]
    Entry.objects.bulk_create([step.entry for step in steps if step.entry._state.adding])
    Revision.objects.bulk_create(revisions, batch_size=200)
    Evidence.objects.bulk_create(evidence)
    parsed = {
        step.revision.pk: edit.draft.facts
        for step, edit in zip(steps, edits, strict=True)
        if step.revision and edit.draft and edit.draft.facts
    }
    index_revisions(asset, revisions, parsed)
    return steps


def is_stale(asset: Asset, steps: Sequence[Step]) -> bool:
    """Whether any of these entries is no longer as the steps found it."""
    entries = [step.entry.pk for step in steps]
    current = asset.revisions.current()
    found = dict(current.filter(entry__in=entries).values_list("entry", "pk"))
    new_paths = [step.entry.path for step in steps if step.entry.path and not step.base]
    return (
        any(found.get(step.entry.pk) != (step.base and step.base.pk) for step in steps)
        or Entry.objects.filter(pk__in=entries, purged_at__isnull=False).exists()
        or current.filter(entry__path__in=new_paths).exclude(entry__in=entries).exists()
    )


def token_change(step: Step) -> int:
    frame = SKILL_FRAME if step.entry.kind == Entry.Kind.SKILL else ITEM_FRAME

    def tokens(revision: Revision | None) -> int:
        return frame + estimate_tokens(revision.summary + revision.text) if revision else 0

    uncounted = step.entry.kind in (Entry.Kind.FILE, Entry.Kind.CARD, *DOCUMENTS)
    uncounted |= step.entry.kind in (Entry.Kind.CODE, Entry.Kind.CHECKOUT)
    return 0 if uncounted else tokens(step.revision) - tokens(step.base)


def _follow_name(actor: Actor, skill: Asset, steps: Sequence[Step]) -> None:
    """A skill is called as its SKILL.md says, unless someone gave it a name of its own."""
    for step in steps:
        if step.entry.kind != Entry.Kind.SKILL or not (step.base and step.revision):
            continue
        old, new = step.base.title, step.revision.title
        # A fork's name, or a namesake's, has an addition in brackets.
        found = re.fullmatch(rf"{re.escape(old)}( \(.*\))?", skill.name, re.IGNORECASE)
        if found and old != new:
            values = {"name": (new + (found[1] or ""))[:LONGEST_NAME]}
            record_changes(actor, "asset.update", skill, values, skill.pk, skill.name, skill.pk)


@transaction.atomic
def publish_version(
    actor: Actor,
    asset: Asset,
    steps: Sequence[Step],
    note: str = "",
    proposer: tuple[User, Agent | None] | None = None,
    tokens: int | None = None,
) -> Version:
    """`tokens` is the sum of `token_change`, from a caller whose steps have dropped their texts."""
    lock_asset(asset)
    require(actor, "publish", asset)
    if is_stale(asset, steps):
        raise Conflict(_("This was based on a revision that has since changed."))
    asset.version += 1
    asset.updated_at = timezone.now()
    asset.unattended &= not actor.in_person or proposer is not None
    asset.save(update_fields=["version", "updated_at", "unattended"])
    bases = [step.base for step in steps if step.base]
    revisions = [step.revision for step in steps if step.revision]
    Revision.objects.filter(pk__in=[base.pk for base in bases]).update(removed_in=asset.version)
    Revision.objects.filter(pk__in=[new.pk for new in revisions]).update(added_in=asset.version)
    for revision in revisions:
        revision.added_in = asset.version
    settle_trust(actor, revisions, [base.entry_id for base in bases])
    if asset.kind == Asset.Kind.SKILL:
        note_review_date(asset, [(step.base, step.revision) for step in steps])
        _follow_name(actor, asset, steps)
    if asset.kind == Asset.Kind.CODE:
        queue_linking(asset)
    note_changes(asset, [step.entry for step in steps])
    earlier = asset.versions.filter(number=asset.version - 1).values_list("tokens", flat=True)
    changed = len(bases) + len(revisions) - len(steps)
    author, agent = proposer or (actor.user, actor.agent)
    version = Version.objects.create(
        asset=asset,
        number=asset.version,
        author=author,
        agent=agent,
        approver=actor.user if proposer else None,
        note=note,
        added=len(revisions) - changed,
        changed=changed,
        removed=len(bases) - changed,
        tokens=(earlier.first() or 0)
        + (sum(map(token_change, steps)) if tokens is None else tokens),
    )
    entries = [step.entry.pk for step in steps]
    record(
        actor,
        "asset.publish",
        asset.pk,
        asset.name,
        asset=asset.pk,
        version=asset.version,
        entries=entries,
    )
    announce_version(asset, version)
    return version


def versions(actor: Actor, asset: Asset) -> QuerySet[Version]:
    found = asset.versions.filter(number__gte=asset.first_version_for(actor))
    return found.select_related("author", "agent", "approver")


def check_version(actor: Actor, asset: Asset, number: int) -> None:
    if not asset.first_version_for(actor) <= number <= asset.version:
        raise Invalid(_("This asset has no version %(number)s.") % {"number": number}, "version")


def read_version(actor: Actor, asset: Asset, number: int | None = None) -> QuerySet[Revision]:
    """A version that the actor may read holds nothing purged, and nothing from before sharing."""
    require(actor, "read", asset)
    found = asset.revisions.for_display()
    if asset.kind == Asset.Kind.CHAT:  # by their few ids, so that counting atoms takes no join
        found = found.exclude(entry__in=asset.entries.filter(kind__in=DOCUMENTS))
    found = found if actor.in_person else found.filter(entry__withdrawn_at=None)
    if number is None:
        return found.current()
    check_version(actor, asset, number)
    return found.filter(in_version(number))


def read_file(actor: Actor, asset: Asset, path: str, number: int | None = None) -> bytes:
    files = read_version(actor, asset, number).filter(entry__path=path, entry__withdrawn_at=None)
    data = files.values_list("data", flat=True).first()
    gone = asset.entries.filter(kind=Entry.Kind.SKILL, withdrawn_at__isnull=False)
    if data is None or (not actor.in_person and gone.filter(revisions__removed_in=None).exists()):
        raise NotFound(_("No such file."))
    return bytes(data)


def edits_back_to(asset: Asset, number: int) -> list[Edit]:
    """The edits that make the asset read as it did in that version."""
    revisions = asset.revisions.filter(entry__purged_at=None).select_related("entry")
    newer = {new.entry_id: new for new in revisions.current().filter(added_in__gt=number)}
    older = revisions.filter(in_version(number), removed_in__isnull=False)
    edits = []
    for old in older.prefetch_related("evidence"):
        draft, base = Draft.of(old), newer.pop(old.entry_id, None)
        if base is None or Draft.of(base) != draft:
            edits.append(Edit(draft, base, old.entry, writer=old))
    return [Edit(None, base) for base in newer.values()] + edits
