"""Keep links pointing where they did when a page moves."""

import posixpath
import re
from dataclasses import replace
from urllib.parse import quote

from assets.kinds.wiki.links import markdown_link, parse_page
from assets.kinds.wiki.pages import MARKDOWN
from assets.kinds.wiki.resolving import Page, Resolver

_TARGET = re.compile(
    r"\[\[(?P<name>[^\[\]|#\\\n]{1,1000}+)"
    r"|\](?:\( *+|: ++)(?:<(?P<spaced>[^<>#\n]{1,1000}+)"
    r"|(?P<href>(?>(?:[^\s()<#]|\([^\s()]{0,200}+\)){1,1000})))"
)
UNLINKABLE = re.compile(r"[\[\]|#]")  # a [[link]] cannot spell these


class Move:
    def __init__(self, pages: list[Page], old: str, new: str) -> None:
        self.old, self.new = old, new
        self._before = Resolver(pages)
        self._after = Resolver(replace(one, path=self._now(one.path)) for one in pages)

    def _now(self, path: str) -> str:
        return self.new if path == self.old else path

    def _leads(self, target: str, source: str, to: str) -> bool:
        found = self._after.find(target, self._now(source))
        return found is not None and found.path == to

    def _rewritten(self, found: re.Match[str], source: str) -> str | None:
        """None if the link may stay as it is."""
        link = None if found["name"] else markdown_link(found["spaced"] or found["href"])
        target = link.target if link else (found["name"] or "").strip()
        page = self._before.find(target, source) if target else None
        if page is None or self.old not in (page.path, source):
            return None
        to = self._now(page.path)
        if link:
            folder = posixpath.dirname(f"/{self._now(source)}")
            if page.path != self.old and folder == posixpath.dirname(f"/{source}"):
                return None
            relative = posixpath.relpath(f"/{to}", folder)
            return re.sub(r"[\s()<>#?%:]", lambda mark: quote(mark[0]), relative)
        if self._leads(target, source, to) and ("/" not in target or page.path != self.old):
            return None
        whole = to.rpartition(".")[0] if to.lower().endswith(MARKDOWN) else to
        names = (whole.rpartition("/")[2], whole, to, f"/{to}")
        return next((name for name in names if self._leads(name, source, to)), None)

    def relink(self, text: str, source: str) -> str:
        """`source` is the text's path before the move. Code and comments stay as they are."""
        spans: dict[str, tuple[int, int, str]] = {}
        for found in _TARGET.finditer(text):
            if new := self._rewritten(found, source):
                spans[f"moved-{len(spans)}.link"] = (*found.span(found.lastgroup or 0), new)
        # The parser tells which of them are links: it finds the stand-ins of those alone.
        trial = _spliced(text, [(start, end, name) for name, (start, end, _new) in spans.items()])
        real = {link.target for link in parse_page(trial, source).links}
        return _spliced(text, [span for name, span in spans.items() if name in real])


def _spliced(text: str, spans: list[tuple[int, int, str]]) -> str:
    pieces, at = [], 0
    for start, end, new in spans:
        pieces += [text[at:start], new]
        at = end
    return "".join(pieces) + text[at:]
