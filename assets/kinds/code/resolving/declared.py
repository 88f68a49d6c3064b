"""What the rules share for languages whose files declare their namespaces."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from posixpath import basename, dirname, join, normpath

from assets.kinds.code.facts import FILE, Facts
from assets.kinds.code.resolving.rules import Module, Namespace, Rules


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Declared(Rules):
    def find_module(self, path: str, module: str) -> Module:
        return Namespace(module)

    def namespaces(self, path: str) -> Mapping[int, str]:
        written = self.files[path].extra.get("namespaces", {})
        return {FILE: ""} | {int(scope): name for scope, name in written.items()}

    def open_namespaces(self, path: str) -> Iterable[str]:
        return ("",)

    def of_language(self, *languages: str) -> Iterator[tuple[str, Facts]]:
        return (pair for pair in self.files.items() if pair[1].language in languages)

    def marked(self, label: str) -> set[tuple[str, int]]:
        """The definitions that readers listed under that label."""
        return {
            (path, at) for path, facts in self.files.items() for at in facts.extra.get(label, ())
        }

    def beside(self, path: str, relative: str) -> str | None:
        found = normpath(join(dirname(path), relative))
        return found if found in self.files else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self.files:
            found[basename(path)].append(path)
        return found

    def ending_in(self, end: str) -> list[str]:
        """For search paths, which are set outside the source."""
        return [
            one for one in self._by_name.get(basename(end), ()) if f"/{one}".endswith(f"/{end}")
        ]
