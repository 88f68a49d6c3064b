"""Compare a Python package's call edges with what jedi finds.

    python -m benchmarks.code_accuracy [PACKAGE] [--seed 0] [--sites 300] [--misses]

Python's `ast` lists every call of a name or an attribute in the installed package. The calls are
shuffled with the seed, and the sample is the first SITES for which jedi's `goto`, following
imports, gives a definition inside the package. None is left out for being hard: where `goto` gives
a parameter, a local variable or an instance's attribute, which the graph has no symbol for, the
site stays in the sample.

A site's edges are the `calls` edges at its name that are not guesses. An edge leads to one of
jedi's definitions if file, line and name agree. Precision is the share of the sites' edges that
are right. Recall is the share of sites with a right edge, and where jedi gives several
definitions, one is enough. The rows differ in what is right:

- Confirmed by jedi. The edge leads to what `goto` gives; or that is a variable or a parameter, and
  the edge leads to what jedi infers that it holds. The graph gives a call of a class a second edge,
  to the constructor. That one is right if jedi finds the same `__init__` or `__new__` on the
  class, and it never counts towards recall.
- `goto` alone, constructors aside. An edge to what a variable holds is wrong. The edges to
  constructors that jedi confirms are not counted, and the others are wrong.
- Strictest. Every edge to anything but what `goto` gives is wrong, those to constructors too, and
  a site is recalled only if it has an edge to each of jedi's definitions in the package.
- With calls that leave the package. As the first row, with the calls that the shuffle passed on the
  way and that jedi resolves only outside the package. Every edge at one of those is wrong.

Calls that jedi cannot resolve are not sampled, so this says nothing of the edges there.
"""

import argparse
import ast
import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import jedi  # type: ignore[import-untyped]
import parso.cache

from assets.kinds.code.readers.reading import read_facts
from assets.kinds.code.resolving.resolving import resolve
from benchmarks import harness


class Target(NamedTuple):
    path: str  # within the package
    line: int  # of the name
    name: str


class Call(NamedTuple):
    path: str
    line: int  # of the called name
    column: int  # in bytes


class Edge(NamedTuple):
    """A `calls` edge that is no guess."""

    call: Call
    target: Target


class Site(NamedTuple):
    call: Call
    text: str
    defined: frozenset[Target]  # by `goto`; empty for a call that leaves the package
    held: frozenset[Target]
    constructors: frozenset[Target]


class Score(NamedTuple):
    reading: str
    edges: int
    precision: float
    sites: int
    recall: float


def folder_of(package: str) -> Path:
    spec = find_spec(package)
    if not (spec and spec.submodule_search_locations):
        raise SystemExit(f"{package} is not an installed package")
    return Path(spec.submodule_search_locations[0]).resolve()


def _sources(folder: Path) -> dict[str, str]:
    files = sorted(folder.rglob("*.py"))
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8") for file in files}


def _calls(path: str, text: str) -> Iterator[tuple[Call, str]]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Call) and isinstance(called := node.func, ast.Name | ast.Attribute):
            name = called.id if isinstance(called, ast.Name) else called.attr
            assert called.end_lineno and called.end_col_offset
            yield Call(path, called.end_lineno, called.end_col_offset - len(name.encode())), name


def _inside(folder: Path, names: Iterable[Any]) -> frozenset[Target]:
    return frozenset(
        Target(one.module_path.relative_to(folder).as_posix(), one.line, one.name)
        for one in names
        if one.module_path and one.line and one.module_path.is_relative_to(folder)
    )


def _ask_jedi(folder: Path, project: Any, text: str, call: Call, name: str) -> Site | None:
    lines = text.split("\n")
    line = lines[call.line - 1]
    column = len(line.encode()[: call.column].decode())
    script = jedi.Script(text, path=folder / call.path, project=project)
    found = script.goto(call.line, column, follow_imports=True)
    if not (defined := _inside(folder, found)):
        # A stub, such as django-stubs has, may stand for a definition inside.
        stubs = f"{folder.name}-stubs"
        leaves = found and not any(stubs in str(one.module_path) for one in found)
        return Site(call, line.strip(), defined, defined, defined) if leaves else None
    is_variable = any(one.type in ("statement", "param") for one in found)
    held = script.infer(call.line, column) if is_variable else []
    holds = _inside(folder, held)
    constructors: frozenset[Target] = frozenset()
    if any(one.type == "class" for one in [*found, *held]):
        end = column + len(name)
        for method in ("__init__", "__new__"):
            lines[call.line - 1] = f"{line[:end]}.{method}{line[end:]}"
            script = jedi.Script("\n".join(lines), path=folder / call.path, project=project)
            constructors |= _inside(folder, script.goto(call.line, end + 1, follow_imports=True))
        # jedi keeps the last text of each path, and would infer other sites from the changed one.
        jedi.Script(text, path=folder / call.path, project=project)
    return Site(call, line.strip(), defined, holds, constructors)


def sample_sites(folder: Path, seed: int, count: int) -> list[Site]:
    """`count` sites inside the package, and the calls met on the way that leave it."""
    # Past 600 modules, jedi's parser drops some that are in use, and jedi fails at their sites.
    parso.cache._CACHED_SIZE_TRIGGER = sys.maxsize
    sources = _sources(folder)
    calls = sorted(call for path, text in sources.items() for call in _calls(path, text))
    random.Random(seed).shuffle(calls)
    project, sites = jedi.Project(folder.parent), list[Site]()
    for call, name in calls:
        try:
            site = _ask_jedi(folder, project, sources[call.path], call, name)
        except Exception as error:  # jedi has faults of its own, and then resolves nothing
            harness.note(f"jedi failed at {call.path}:{call.line}: {error!r}")
            continue
        sites += [site] if site else []
        if sum(bool(one.defined) for one in sites) == count:
            break
    return sites


def resolved_edges(folder: Path) -> list[Edge]:
    """Straight from the resolver, with no hub."""
    files = {path: read_facts(path, text.encode()) for path, text in _sources(folder).items()}
    edges = []
    for link in resolve(files):
        if link.kind == "calls" and link.target and not link.guess:
            to = files[link.target.path].definitions[link.target.definition]
            call = Call(link.source.path, link.line, link.column)
            edges.append(Edge(call, Target(link.target.path, to.line, to.name)))
    return edges


def _by_call(edges: Iterable[Edge]) -> dict[Call, set[Target]]:
    targets = defaultdict(set)
    for call, target in edges:
        targets[call].add(target)
    return targets


def score(sites: Sequence[Site], edges: Iterable[Edge]) -> list[Score]:
    ours = _by_call(edges)
    # For each site: its edges, the right ones, and whether it is recalled.
    readings: dict[str, list[tuple[int, int, bool]]] = defaultdict(list)
    for site in (one for one in sites if one.defined):
        given = ours[site.call]
        named, called = given & site.defined, given & (site.defined | site.held)
        made = given & site.constructors - called
        readings["Confirmed by jedi"].append((len(given), len(called | made), bool(called)))
        readings["`goto` alone, constructors aside"].append(
            (len(given - made), len(named), bool(named))
        )
        readings["Strictest"].append((len(given), len(named), named == site.defined))
    if not readings:
        raise SystemExit("jedi resolves no call inside the package")
    scores = []
    for reading, rows in readings.items():
        count, right, recalled = map(sum, zip(*rows, strict=True))
        scores.append(Score(reading, count, right / (count or 1), len(rows), recalled / len(rows)))
    first = scores[0]
    count = first.edges + sum(len(ours[one.call]) for one in sites if not one.defined)
    precision = first.precision * first.edges / (count or 1)
    return [*scores, Score("With calls that leave the package", count, precision, *first[-2:])]


def print_scores(scores: Iterable[Score]) -> None:
    harness.print_table(
        ["Reading", "Edges", "Precision", "Sites", "Recall"],
        [[s.reading, s.edges, f"{s.precision:.3f}", s.sites, f"{s.recall:.3f}"] for s in scores],
    )


def print_misses(sites: Iterable[Site], edges: Iterable[Edge]) -> None:
    ours = _by_call(edges)
    for site in sites:
        given, right = ours[site.call], site.defined | site.held
        wrong = given - right - site.constructors
        if wrong or (site.defined and not given & right):
            print(f"{'wrong' if wrong else 'missed'} {site.call.path}:{site.call.line} {site.text}")
            for who, targets in (("jedi", site.defined), ("ours", wrong)):
                for one in sorted(targets):
                    print(f"    {who} {one.path}:{one.line} {one.name}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("package", nargs="?", default="django", metavar="PACKAGE")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sites", type=int, default=300)
    parser.add_argument("--misses", action="store_true", help="list where the two differ")
    args = parser.parse_args()
    if args.sites < 1:
        parser.error("give --sites of 1 or more")
    folder = folder_of(args.package)
    sites, edges = sample_sites(folder, args.seed, args.sites), resolved_edges(folder)
    if args.misses:
        print_misses(sites, edges)
    print_scores(score(sites, edges))
    print(f"{args.package}, seed {args.seed}, jedi {jedi.__version__}")


if __name__ == "__main__":
    main()
