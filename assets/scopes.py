"""Where and when a revision applies."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any, Self

from django.db.models import F, Q, Value
from django.db.models.functions import Now
from django.db.models.lookups import Regex

from assets.releases import parse_range, parse_version, ranges_overlap
from hub.text.secrets import mask

_URL = re.compile(r"[a-z][a-z0-9+]*://(?:[^/]*@)?([^/:]*)(?::\d*)?(.*)", re.DOTALL | re.I)
_SCP = re.compile(r"(?:[^/@]+@)?([^/:]{2,}):(.+)", re.DOTALL)
_WILDCARD = re.compile(r"(\*\*/|\*+|\?)")

# In SQL, the folders of a revision's path glob before its first wildcard. An index has it.
PATH_ROOT = "left(regexp_replace(path, '/?[^/]*[*?].*$|/+$', ''), 500)"


def normalise_repo(remote: str) -> str:
    """`host/owner/name`, whether the remote is SSH or HTTPS."""
    remote = remote.strip()
    if found := _URL.fullmatch(remote) or _SCP.fullmatch(remote):
        remote = f"{found[1]}/{found[2].lstrip('/')}"
    # Masked once the credentials are gone, and while a secret still has the case it is known by.
    return mask(remote).lower().rstrip("/").removesuffix(".git")


def branch_pattern(glob: str) -> str:
    parts = _WILDCARD.split(glob)
    body = "".join("." if p == "?" else ".*" if "*" in p else re.escape(p) for p in parts)
    return f"^{body}$" if glob else ""


def path_pattern(glob: str) -> str:
    """As in .gitignore: a folder covers what is in it, and a bare name matches at any depth."""
    wildcards = {"**/": "(.*/)?", "*": "[^/]*", "?": "[^/]"}
    parts = _WILDCARD.split(glob.removesuffix("/**").rstrip("/"))
    body = "".join(wildcards.get(p) or (".*" if "*" in p else re.escape(p)) for p in parts)
    anywhere = "" if "/" in glob else "(.*/)?"
    return f"^{anywhere}{body}(/.*)?$" if glob else ""


def _ends(part: str, path: str, starts: set[int]) -> set[int]:
    """Where in the path a part of a glob may end, if it starts at one of these."""
    if part == "?":
        return {at + 1 for at in starts if path[at : at + 1] not in ("", "/")}
    if "*" not in part:
        return {at + len(part) for at in starts if path.startswith(part, at)}
    if part == "**/":
        return starts | {at + 1 for at in range(min(starts), len(path)) if path[at] == "/"}
    ends = set(starts)
    for at in range(min(starts), len(path)):
        if at in ends and (part != "*" or path[at] != "/"):
            ends.add(at + 1)
    return ends


def path_matcher(glob: str) -> Callable[[str], bool]:
    """As `path_pattern`, which is for Postgres: `re` may take hours over one with many stars."""
    parts = _WILDCARD.split(glob.removesuffix("/**").rstrip("/"))
    longest = max(parts[::2], key=len)
    parts = [*["**/"] * ("/" not in glob), *filter(None, parts)]

    def matches(path: str) -> bool:
        if longest not in path:
            return False
        reached = {0}
        for part in parts:
            if not (reached := _ends(part, path, reached)):
                return False
        return any(path[at : at + 1] in ("", "/") for at in reached)

    return matches


def _globs_overlap(one: str, other: str) -> bool:
    """Judged by the text before the first wildcard and after the last."""
    mine, theirs = _WILDCARD.split(one), _WILDCARD.split(other)
    if len(mine) == len(theirs) == 1:
        short, long = sorted([one.rstrip("/"), other.rstrip("/")], key=len)
        return long == short or long.startswith(f"{short}/")
    starts = mine[0].startswith(theirs[0]) or theirs[0].startswith(mine[0])
    ends = mine[-1].endswith(theirs[-1]) or theirs[-1].endswith(mine[-1])
    return starts and (ends or one.endswith("/") or other.endswith("/"))


@dataclass(frozen=True)
class Scope:
    repo: str = ""
    branch: str = ""
    path: str = ""
    environment: str = ""
    release: str = ""
    issue: str = ""

    @classmethod
    def of(cls, given: Mapping[str, Any] | None) -> Self:
        """Normalised, so that two spellings of one place agree."""
        raw = {f.name: str((given or {}).get(f.name) or "").strip() for f in fields(cls)}
        raw["repo"] = normalise_repo(raw["repo"])
        values = {name: mask(value) for name, value in raw.items()}
        values["branch"] = values["branch"].removeprefix("refs/heads/")
        values["path"] = values["path"].replace("\\", "/").removeprefix("./").lstrip("/")
        values["environment"] = values["environment"].lower()
        values["issue"] = values["issue"].removeprefix("#")
        return cls(**values)

    def stated(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if value}

    def columns(self) -> dict[str, Any]:
        """The revision's columns for this scope, with the forms that SQL compares."""
        low, high = parse_range(self.release) or (None, None)
        return asdict(self) | {
            "branch_pattern": branch_pattern(self.branch),
            "path_pattern": path_pattern(self.path),
            "release_from": low,
            "release_before": high,
        }

    def overlaps(self, other: Self) -> bool:
        mine, theirs = self.stated(), other.stated()
        compare = {"branch": _globs_overlap, "path": _globs_overlap, "release": ranges_overlap}
        return all(
            compare[name](mine[name], theirs[name])
            if name in compare
            else mine[name].lower() == theirs[name].lower()
            for name in mine.keys() & theirs.keys()
        )


def in_scope(scope: Scope, as_of: datetime | None, for_pack: bool, at: str = "") -> Q:
    """The condition on revisions, which are reached through the relation `at`.

    A pack is stricter than a search: it takes nothing that has expired, nor anything limited to
    a branch or environment that the request does not state.
    """

    def q(**lookups: object) -> Q:
        return Q(**{at + name: value for name, value in lookups.items()})

    matches = {
        "repo": q(repo=scope.repo),
        "environment": q(environment=scope.environment),
        "issue": q(issue__iexact=scope.issue),
        "branch": Q(Regex(Value(scope.branch), F(at + "branch_pattern"))),
        "path": Q(Regex(Value(scope.path), F(at + "path_pattern"))),
        "release": q(release__iexact=scope.release),
    }
    if version := parse_version(scope.release):
        matches["release"] |= q(release_from__lte=version, release_before__gt=version)

    condition = Q()
    for name, match in matches.items():
        if getattr(scope, name):
            condition &= q(**{name: ""}) | match
        elif for_pack and name in ("branch", "environment"):
            condition &= q(**{name: ""})
    if as_of:
        condition &= q(occurred_at__lte=as_of)
    if as_of or for_pack:
        moment = as_of or Now()
        condition &= q(valid_from=None) | q(valid_from__lte=moment)
        condition &= q(valid_to=None) | q(valid_to__gt=moment)
    return condition
