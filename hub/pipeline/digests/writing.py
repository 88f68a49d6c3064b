"""Make pages of checked statements. No model is asked, so the same readings give the same pages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from assets.digests import FOLDER, cite, limits_of, sealed
from assets.drafts import Citation, Draft
from assets.kinds.wiki.converters.escaping import escape, escape_opening
from assets.kinds.wiki.headings import TRAIL_JOINT, anchor
from assets.kinds.wiki.pages import ENDINGS, read_page
from assets.models import Revision
from hub.pipeline.digests.reading import Statement
from hub.text.terms import words

INDEX = f"{FOLDER}index.md"
FEWEST_SOURCES = 2  # of a concept: what one page says of it is in that page's summary
FROM_A_SOURCE = 4  # statements on a concept's page

_CODE = re.compile(r"((?<![`\\])`[^`]+`(?!`))")
_IN_ADDRESS = re.compile(r"[\s%#?&()<>\[\]|\\`]")


@dataclass(frozen=True)
class Notes:
    source: Revision
    statements: Sequence[Statement]

    @property
    def path(self) -> str:
        return self.source.entry.path


def summary_path(source: str) -> str:
    """Not the source's own name, which links would then take for it."""
    stem = source.removesuffix(".md")
    return f"{FOLDER}summaries/{source if stem.lower().endswith(ENDINGS) else stem} (summary).md"


def _inert(text: str) -> str:
    """As Markdown in which nothing links, embeds or hides. Code stays code."""
    pieces = enumerate(_CODE.split(text))
    return "".join(one if at % 2 else escape(one).replace("%%", r"%\%") for at, one in pieces)


def _link(label: str, at: str, to: str, fragment: str = "") -> str:
    relative = posixpath.relpath(f"/{to}", posixpath.dirname(f"/{at}"))
    address = _IN_ADDRESS.sub(lambda m: "".join(f"%{b:02X}" for b in m[0].encode()), relative)
    shown = _inert(label.replace("[", "(").replace("]", ")"))
    return f"[{shown}]({address}{'#' * bool(fragment)}{fragment})"


def _line(at: str, notes: Notes, statement: Statement) -> str:
    label = TRAIL_JOINT.join(filter(None, [notes.source.title, statement["heading"]]))
    link = _link(label, at, notes.path, statement["anchor"])
    return f"- {escape_opening(_inert(statement['text']))} ({link})"


def _page(path: str, title: str, lines: Iterable[str], cited: Iterable[Citation]) -> Draft:
    text = "\n".join([f"# {_inert(title)}", "", *lines, ""])
    return replace(read_page(path, text.encode(), []), evidence=tuple(cited))


def _cited(path: str, title: str, opening: str, told: Sequence[Notes]) -> Draft:
    """Each statement is a list item, and has the quote that is at its place in the evidence."""
    said = [(notes, one) for notes in told for one in notes.statements]
    lines = [opening, "", *(_line(path, notes, one) for notes, one in said)]
    evidence = (cite(notes.source, one["anchor"], one["quote"]) for notes, one in said)
    return _page(path, title, lines, evidence)


def _summary(notes: Notes) -> Draft:
    source, path = notes.source, summary_path(notes.path)
    opening = f"A model's summary of {_link(source.title, path, notes.path)}."
    draft = _cited(path, f"Summary: {source.title}", opening, [notes])
    return replace(
        draft, scope=source.scope, valid_from=source.valid_from, valid_to=source.valid_to
    )


def _spelt_out(name: str) -> str:
    """Or else C, C++ and C# would be one."""
    return name.replace("+", " plus ").replace("#", " sharp ")


def _concepts(everything: Sequence[Notes]) -> Iterator[Draft]:
    names: dict[str, set[str]] = defaultdict(set)
    told: dict[str, dict[int, list[Statement]]] = defaultdict(lambda: defaultdict(list))
    for at, notes in enumerate(everything):
        for statement in notes.statements:
            for name in statement["concepts"]:
                key = " ".join(words(_spelt_out(name)))
                names[key].add(name)
                if statement not in told[key][at]:
                    told[key][at].append(statement)
    for key, by_source in sorted(told.items()):
        if len(by_source) >= FEWEST_SOURCES:
            name = min(names[key], key=lambda one: (len(one), one))
            path = f"{FOLDER}concepts/{anchor(_spelt_out(name))}.md"
            sources = [
                Notes(everything[at].source, said[:FROM_A_SOURCE]) for at, said in by_source.items()
            ]
            opening = f"What {len(sources)} pages say of {_inert(name)}, as a model read them."
            yield _cited(path, name, opening, sources)


def _general(everything: Sequence[Notes]) -> list[Notes]:
    """A page has one scope, so only sources that apply everywhere can share one."""
    return [notes for notes in everything if not limits_of(notes.source)]


def write_pages(everything: Sequence[Notes]) -> dict[str, Draft]:
    """Summaries and concept pages, by path."""
    drafts = [*map(_summary, everything), *_concepts(_general(everything))]
    return {draft.path: sealed(draft) for draft in drafts}


def write_index(everything: Sequence[Notes], pages: Iterable[Draft]) -> Draft | None:
    def folder(notes: Notes) -> str:
        return posixpath.dirname(notes.path)

    if not (listed := sorted(_general(everything), key=folder)):
        return None
    lines = ["The pages that a model has summarised, and the concepts that they share."]
    if concepts := [one for one in pages if one.path.startswith(f"{FOLDER}concepts/")]:
        lines += ["", "## Concepts", ""]
        lines += [f"- {_link(one.title, INDEX, one.path)}" for one in concepts]
    for name, inside in groupby(listed, folder):
        lines += ["", f"## Pages in {_inert(name)}" if name else "## Pages", ""]
        lines += [
            f"- {_link(notes.source.title, INDEX, notes.path)}"
            f" ({_link('summary', INDEX, summary_path(notes.path))})"
            for notes in inside
        ]
    return sealed(_page(INDEX, "Index", lines, (cite(notes.source) for notes in listed)))
