"""What a graph had in one version and lacks in a later one. What only moved is not lost."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename
from typing import NamedTuple

from django.db.models import Max, QuerySet

from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.facts import FILE
from assets.kinds.code.graphs import checkout_at
from assets.kinds.code.mentions import PACKAGE_MARK, Mention, module_of, spellings
from assets.kinds.code.parsing import unpack
from assets.models import Asset, CodeFile, Edge, Symbol
from assets.models.entries import in_version
from assets.scopes import path_matcher


class Defined(NamedTuple):
    path: str
    qualified: str
    name: str
    kind: str
    signature: str

    @property
    def place(self) -> tuple[str, str]:
        return self.path, self.qualified

    @property
    def holder(self) -> str:
        return self.qualified.rpartition(".")[0]


def _first_in_scope(glob: str, paths: Iterable[str], packages: Collection[str]) -> str | None:
    matches = path_matcher(glob)
    return next((path for path in paths if any(map(matches, spellings(path, packages)))), None)


@dataclass(frozen=True)
class Contents:
    """Of a ready version. It checks no access, and a withdrawn file counts as there."""

    asset: Asset
    version: int
    without: str = ""  # a folder whose files do not count

    @cached_property
    def checkout(self) -> Checkout:
        return checkout_at(self.asset, self.version)

    @cached_property
    def files(self) -> dict[str, int | None]:
        """By path. One that could not be read keeps the symbols that it last had, if any."""
        files = CodeFile.objects.filter(asset=self.asset)
        unread = self.checkout.unread
        earlier = files.filter(path__in=unread, revision__removed_in__lte=self.version)
        found: dict[str, int | None] = dict.fromkeys(unread)
        found.update(earlier.order_by("revision__removed_in").values_list("path", "pk"))
        found.update(files.filter(in_version(self.version, "revision__")).values_list("path", "pk"))
        return {path: pk for path, pk in found.items() if not path.startswith(f"{self.without}/")}

    @cached_property
    def packages(self) -> set[str]:
        return self.checkout.root_names(self.asset.name) if PACKAGE_MARK in self.files else set()

    def symbols_in(self, paths: Collection[str], **lookups: str) -> list[Defined]:
        files = [pk for path in paths if (pk := self.files[path])]
        found = Symbol.objects.filter(asset=self.asset, file__in=files, **lookups)
        rows = found.exclude(position=FILE).values_list("file__path", *Defined._fields[1:])
        return [Defined(*row) for row in rows.order_by("file__path", "position")]

    def misread(self, missing: Collection[Defined]) -> set[Defined]:
        """Those that a syntax error may hide: their file has one, and still has their name."""
        ids = {self.files.get(one.path) for one in missing} - {None}
        rows = CodeFile.objects.filter(pk__in=ids).values_list("path", "facts", "revision__text")
        words = {
            path: set(re.findall(r"[\w$]+", text))
            for path, facts, text in rows.iterator(50)
            if unpack(bytes(facts)).damaged
        }
        return {one for one in missing if one.name in words.get(one.path, ())}

    def called(self, name: str) -> list[Defined]:
        return self.symbols_in(self.files, name=name)

    def has_scope(self, glob: str) -> bool:
        return bool(_first_in_scope(glob, self.files, self.packages))

    def has_path(self, mention: Mention) -> bool:
        mention = mention.in_packages(self.packages)
        return any(mention.holds(path) for path in self.files if mention.last in path)

    def has_symbol(self, mention: Mention, qualified: str) -> bool:
        """By what the mention calls it, or by the qualified name that it had, in any file."""
        same, mention = self.called(mention.last), mention.in_packages(self.packages)
        if any(one.qualified == qualified or mention.is_symbol(*one.place) for one in same):
            return True
        classes = {*qualified.split(".")[-2:-1], *mention.names[-2:-1]}
        return self.inherit(classes, same)

    def inherit(self, classes: Collection[str], members: Collection[Defined]) -> bool:
        """Whether a class with one of these names has one of these members from a base."""
        holders = {(one.path, one.holder) for one in members if one.holder}
        return bool(classes and holders) and not holders.isdisjoint(self._ancestors(classes))

    def _ancestors(self, classes: Collection[str]) -> set[tuple[str, str]]:
        extends = Edge.objects.filter(
            in_version(self.version), asset=self.asset, kind=Edge.Kind.EXTENDS, target__isnull=False
        ).values_list("target", "target__file__path", "target__qualified")
        found: dict[int, tuple[str, str]] = {}
        rows = extends.filter(source__asset=self.asset, source__name__in=classes)
        while level := {pk: (path, name) for pk, path, name in rows if pk not in found}:
            found |= level
            rows = extends.filter(source__in=list(level))
        return set(found.values())


def newest_contents(graphs: QuerySet[Asset]) -> list[Contents]:
    """Of those assets that are graphs, and ready."""
    ready = graphs.filter(kind=Asset.Kind.CODE).annotate(ready=Max("graphs__version"))
    return [Contents(asset, asset.ready) for asset in ready.filter(ready__isnull=False)]


class Loss(NamedTuple):
    path: str  # of a file that had it
    qualified: str = ""  # for a symbol
    moved_to: str = ""


class Losses:
    def __init__(self, before: Contents, after: Contents) -> None:
        self.before, self.after = before, after
        old, new = before.files, after.files
        changed = {path for path in old.keys() | new.keys() if old.get(path, 0) != new.get(path, 0)}
        withdrawn = before.asset.entries.filter(withdrawn_at__isnull=False)
        shown = (changed & old.keys()).difference(withdrawn.values_list("path", flat=True))
        self.paths = sorted(shown - new.keys())
        had, has = before.symbols_in(shown), after.symbols_in(changed & new.keys())
        were, are = {one.place for one in had}, {one.place for one in has}
        self._added = [one for one in has if one.place not in were]
        self._removed = [one for one in had if one.place not in are]
        arrived, misread = {one.name for one in self._added}, after.misread(self._removed)
        self.symbols: dict[str, list[Defined]] = defaultdict(list)
        for one in self._removed:
            if one.name not in arrived and one not in misread:
                self.symbols[one.name].append(one)
        self._of_mention: dict[Mention, Loss | None] = {}
        self._of_scope: dict[str, Loss | None] = {}

    def names(self) -> Iterator[str]:
        """A text that mentions a loss has one of these."""
        yield from self.symbols
        for path in self.paths:
            yield from [basename(path), *module_of(path)]

    def _new_path(self, path: str) -> str:
        """The file that took most of its symbols, or else the one new file of its name."""
        own = {one.qualified for one in self._removed if one.path == path}
        takers = Counter(one.path for one in self._added if one.qualified in own).most_common(2)
        if takers and 2 * takers[0][1] > len(own) and takers[0][1] > sum(n for _, n in takers[1:]):
            return takers[0][0]
        new = self.after.files.keys() - self.before.files.keys()
        namesakes = [one for one in new if basename(one) == basename(path)]
        return namesakes[0] if len(namesakes) == 1 else ""

    def _new_name(self, lost: Defined) -> str:
        """The one new symbol in its place that differs from it by name alone."""

        def shape(one: Defined) -> tuple[str, ...]:
            return one.path, one.holder, one.kind, one.signature.replace(one.name, "")

        wanted = shape(lost)
        old = [one for one in self._removed if shape(one) == wanted]
        new = [one for one in self._added if shape(one) == wanted]
        return f"{new[0].path}:{new[0].qualified}" if len(old) == len(new) == 1 else ""

    def of_scope(self, glob: str) -> Loss | None:
        if glob not in self._of_scope:
            packages = self.before.packages
            self._of_scope[glob] = None
            path = _first_in_scope(glob, self.paths, packages)
            if path and not _first_in_scope(glob, self.after.files, packages):
                self._of_scope[glob] = Loss(path, "", self._new_path(path))
        return self._of_scope[glob]

    def _find(self, mention: Mention) -> Loss | None:
        for one in self.symbols.get(mention.last, []):
            if mention.is_symbol(*one.place) or self.before.inherit(mention.names[-2:-1], [one]):
                there = self.after.has_symbol(mention, one.qualified)
                return None if there else Loss(*one.place, self._new_name(one))
        for path in self.paths:
            if mention.last in path and mention.holds(path):
                there = self.after.has_path(mention)
                return None if there else Loss(path, "", self._new_path(path))
        return None

    def of_mention(self, mention: Mention) -> Loss | None:
        if mention not in self._of_mention:
            self._of_mention[mention] = self._find(mention.in_packages(self.before.packages))
        return self._of_mention[mention]
