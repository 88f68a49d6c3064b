"""Find where the references of all files lead."""

from collections.abc import Iterator, Mapping

from assets.kinds.code.facts import Facts, Link


def resolve(files: Mapping[str, Facts]) -> Iterator[Link]:
    """`files` are by path. The same files always give the same links."""
    yield from ()
