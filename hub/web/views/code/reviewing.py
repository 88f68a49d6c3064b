"""A sync or a shared graph in a few figures, since no reviewer reads a whole repository."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from assets.actions.versions import Step
from assets.kinds.code.facts import FILE
from assets.models import CodeFile, Entry, Revision, Symbol
from reviews.models import Proposal

MOST_FOLDERS, MOST_REMOVED = 12, 30


def _defined(revisions: Sequence[Revision | None]) -> list[tuple[str, str]]:
    """Each qualified name with its path. Overloads count as one."""
    found = Symbol.objects.filter(file__in=[one.pk for one in revisions if one], position__gt=FILE)
    rows = found.order_by("file__path", "position").values_list("qualified", "file__path")
    return list(dict.fromkeys(rows))


def _symbol_changes(steps: Sequence[Step]) -> dict[str, Any]:
    before = _defined([one.base for one in steps])
    after = set(_defined([one.revision for one in steps]))
    added = after.difference(before)
    arrived = {name for name, _path in added}
    left = [one for one in before if one not in after]
    departed = {name for name, _path in left}
    removed = [(name, path) for name, path in left if name not in arrived]
    return {
        "added": sum(name not in departed for name, _path in added),
        "moved": len(left) - len(removed),
        "removed": len(removed),
        "listed": removed[:MOST_REMOVED],
        "unlisted": len(removed[MOST_REMOVED:]),
    }


def _whole(offered: QuerySet[Revision]) -> dict[str, Any]:
    files = CodeFile.objects.filter(revision__in=offered.values("pk"))
    rows = list(files.values_list("path", "lines", "symbol_count"))
    folders = Counter("".join(path.partition("/")[:2]) for path, _lines, _symbols in rows)
    return {
        "files": len(rows),
        "lines": sum(lines for _path, lines, _symbols in rows),
        "symbols": sum(symbols for _path, _lines, symbols in rows),
        "folders": folders.most_common(MOST_FOLDERS),
        "more_folders": max(len(folders) - MOST_FOLDERS, 0),
    }


def summary(
    proposal: Proposal, steps: Sequence[Step], offered: QuerySet[Revision]
) -> dict[str, Any]:
    """Empty where there is nothing to sum up. A rejected file keeps no symbols to compare."""
    pending = proposal.state == Proposal.State.PENDING
    if proposal.kind == Proposal.Kind.SHARE:
        return {"whole": _whole(offered)} if pending else {}
    if proposal.kind != Proposal.Kind.CHANGE:
        return {}
    steps = [one for one in steps if one.entry.kind == Entry.Kind.CODE]
    files = {
        "added": sum(not one.base for one in steps),
        "changed": sum(bool(one.base and one.revision) for one in steps),
        "removed": sum(not one.revision for one in steps),
    }
    return {"files": files, "symbols": pending and _symbol_changes(steps)}
