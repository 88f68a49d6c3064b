"""A possibly stale memory, with the names that its code seems to have now."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from posixpath import basename

from assets.kinds.code.mentions import Mention
from assets.models import Revision
from assets.scopes import Scope
from reviews.absences import Gone
from reviews.models import Absence


@dataclass(frozen=True)
class Renamed:
    text: str
    scope: Scope


def _new_name(gone: Gone) -> str:
    """In the form in which the memory has the old one. Empty if there is none."""
    old, path = gone.absence.name, gone.absence.path
    if not gone.moved_to:
        return ""
    if gone.absence.kind == Absence.Kind.SYMBOL:
        was, now = (one.rpartition(".")[2] for one in (gone.absence.qualified, gone.new_symbol))
        return old.removesuffix(was) + now if old.endswith(was) else ""
    if old == path:
        return gone.moved_to
    is_bare = gone.absence.kind == Absence.Kind.PATH and old == basename(path)
    return basename(gone.moved_to) if is_bare else ""


def _pattern(name: str) -> str:
    """The whole name. An ordinary word counts only where it is written as code."""
    written = re.escape(name)
    whole = rf"(?<![\w./]){written}(?!\w)"
    if name.isidentifier() and Mention(name, (name,)).plain:
        member = r"|\.\w" if name[0].isupper() else ""
        return rf"(?<=`){written}(?=`)|{whole}(?=\((?!e?s\)){member})"
    return whole


def renamed(revision: Revision, gone: Sequence[Gone]) -> Renamed | None:
    """None unless that answers all that is gone: a verdict vouches for the whole memory."""
    names: dict[str, str] = {}
    scopes: dict[str, str] = {}
    for one in gone:
        known, new = scopes if one.absence.kind == Absence.Kind.SCOPE else names, _new_name(one)
        if not new or known.setdefault(one.absence.name, new) != new:
            return None
    text = revision.text
    if not gone or not all(re.search(_pattern(old), text, re.ASCII) for old in names):
        return None
    if names:
        either = "|".join(map(_pattern, sorted(names, key=len, reverse=True)))
        text = re.sub(either, lambda found: names[found[0]], text, flags=re.ASCII)
    return Renamed(text, replace(revision.scope, path=scopes.get(revision.path, revision.path)))
