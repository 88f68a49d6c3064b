"""What a digest page rests on, and whether that still stands.

It is recorded in the revision's evidence, as `path@stamp#anchor`. Evidence goes along with every
copy of a revision, and a stamp is made of content, so rollback, undo, edits, forks, merges and
exports keep the record without knowing of it.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from assets.drafts import Citation, Draft
from assets.models import Entry, Evidence, Revision
from assets.models.entries import Pins, in_version
from assets.scopes import Scope

FOLDER = "_digest/"
CONTENT = 12  # characters of a stamp that stand for the bytes; any more stand for the scope

_REF = re.compile(r"(.+)@([0-9a-f]{12,20})(?:#([^#@]*))?", re.DOTALL)
_SEAL = "digest:"

Basis = frozenset[tuple[str, str]]  # paths, each with its stamp


class Cause(models.TextChoices):
    CHANGED = "changed", _("has changed")
    RESCOPED = "rescoped", _("has another scope now")
    REMOVED = "removed", _("was removed")
    WITHDRAWN = "withdrawn", _("was withdrawn")


@dataclass(frozen=True)
class Lapse:
    """A source that is no longer as a digest page found it."""

    path: str
    cause: Cause


def is_digest(revision: Revision) -> bool:
    return revision.entry.kind == Entry.Kind.WIKI and revision.entry.path.startswith(FOLDER)


def limits_of(page: Revision | Draft) -> str:
    """Equal for pages that apply in the same place and time; empty if that is anywhere, always."""
    window = [moment and moment.timestamp() for moment in (page.valid_from, page.valid_to)]
    if not (page.scope.stated() or any(window)):
        return ""
    return hashlib.sha256(json.dumps([page.scope.stated(), window]).encode()).hexdigest()[:6]


def stamp_of(source: Revision) -> str:
    for_search_only = "0" if source.entry.tier == Entry.Tier.BACKGROUND else ""
    return source.digest[:CONTENT] + limits_of(source) + for_search_only


def cite(source: Revision, anchor: str = "", quote: str = "") -> Citation:
    ref = f"{source.entry.path}@{stamp_of(source)}" + (f"#{anchor}" if anchor else "")
    return Citation(Evidence.Kind.NOTE, ref, quote)


def read_ref(ref: str) -> tuple[str, str, str] | None:
    """The path, the stamp and the section's anchor."""
    found = _REF.fullmatch(ref)
    return (found[1], found[2], found[3] or "") if found else None


def basis_of(refs: Iterable[str]) -> Basis:
    return frozenset(found[:2] for ref in refs if (found := read_ref(ref)))


def _seal(path: str, digest: str, limits: str) -> str:
    return _SEAL + hashlib.sha256(f"{digest} {limits} {path}".encode()).hexdigest()[:CONTENT]


def sealed(draft: Draft) -> Draft:
    """With a hash of itself, which no longer fits once anybody edits or renames it."""
    seal = Citation(Evidence.Kind.NOTE, _seal(draft.path, draft.digest(), limits_of(draft)))
    return replace(draft, evidence=(*draft.evidence, seal))


def is_untouched(revision: Revision, refs: Iterable[str]) -> bool:
    return _seal(revision.entry.path, revision.digest, limits_of(revision)) in refs


def refs_of(revisions: Iterable[Revision] | QuerySet[Revision]) -> dict[int, list[str]]:
    refs: dict[int, list[str]] = defaultdict(list)
    rows = Evidence.objects.filter(revision__in=revisions, kind=Evidence.Kind.NOTE)
    for revision, ref in rows.values_list("revision", "ref"):
        refs[revision].append(ref)
    return refs


def _cause(stamp: str, source: Revision | None) -> Cause | None:
    if source is None:
        return Cause.REMOVED
    if source.entry.withdrawn_at:
        return Cause.WITHDRAWN
    if (now := stamp_of(source))[CONTENT:] != stamp[CONTENT:]:
        return Cause.RESCOPED
    return Cause.CHANGED if now != stamp else None


def _plainly_standing(version: QuerySet[Revision], cited: Basis) -> Basis:
    """Sources whose stamp is their content alone. Not loaded, as an index cites every page."""
    unlimited = dict.fromkeys(vars(Scope()), "") | {"valid_from": None, "valid_to": None}
    found = version.filter(entry__path__in={path for path, _stamp in cited}, **unlimited)
    found = found.filter(entry__withdrawn_at=None).exclude(entry__tier=Entry.Tier.BACKGROUND)
    rows = found.values_list("entry__path", "digest")
    return frozenset((path, digest[:CONTENT]) for path, digest in rows)


def stale_pages(revisions: Iterable[Revision], pins: Pins | None = None) -> dict[int, list[Lapse]]:
    """Those that are stale digest pages, by revision id, judged in the pinned or newest version.

    The revisions need their entries loaded. Without a digest page among them, it asks nothing.
    """
    pages = [revision for revision in revisions if is_digest(revision)]
    if not pages:
        return {}
    bases = {pk: basis_of(refs) for pk, refs in refs_of(pages).items()}
    stale = {}
    for asset in {page.asset_id for page in pages}:
        own = {page.pk: bases.get(page.pk, frozenset()) for page in pages if page.asset_id == asset}
        number = (pins or {}).get(asset)
        there = Q(added_in__isnull=False, removed_in=None) if number is None else in_version(number)
        version, cited = (
            Revision.objects.filter(there, asset=asset),
            frozenset().union(*own.values()),
        )
        doubted = cited - _plainly_standing(version, cited)
        found = version.filter(entry__path__in={path for path, _stamp in doubted})
        sources = {
            one.entry.path: one for one in found.select_related("entry").defer("text", "data")
        }
        for pk, basis in own.items():
            causes = {p: _cause(stamp, sources.get(p)) for p, stamp in sorted(basis & doubted)}
            if lapses := [Lapse(path, cause) for path, cause in causes.items() if cause]:
                stale[pk] = lapses
    return stale
