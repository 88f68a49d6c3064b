"""The addresses within one code graph."""

from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from assets.kinds.code.facts import FILE
from assets.models import CodeFile, Symbol
from hub.web.pages import address
from hub.web.views.wikis.places import Places

PART = 1500  # lines: a longer file is shown in parts


@dataclass(frozen=True)
class CodePlaces(Places):
    @cached_property
    def folders(self) -> str:
        return self.front

    @cached_property
    def _symbols(self) -> str:
        return address(self.actor, "code-symbol", self.asset.pk)

    def line(self, file: CodeFile, line: int) -> str:
        """The server does not see an anchor, and must know which part holds it."""
        far = f"&line={line}" if line > PART else ""
        return f"{self.front}?path={quote(file.path)}{far}{self.keep}#L{line}"

    def symbol(self, symbol: Symbol) -> str:
        """By path and name, which outlast a sync."""
        name = "" if symbol.position == FILE else f"&name={quote(symbol.qualified)}"
        return f"{self._symbols}?path={quote(symbol.file.path)}{name}{self.keep}"
