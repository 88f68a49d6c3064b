"""The addresses within one wiki. They keep to the version that is being read."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, urlencode

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.web.markdown import ID_PREFIX
from hub.web.pages import address


@dataclass(frozen=True)
class Places:
    actor: Actor
    asset: Asset
    number: int | None = None

    @property
    def is_newest(self) -> bool:
        return self.number in (None, self.asset.version)

    def _query(self, **values: object) -> str:
        given = {k: v for k, v in {**values, "version": self.number}.items() if v not in (None, "")}
        return f"?{urlencode(given, safe='/')}" if given else ""

    def to(self, name: str, *args: str, **query: object) -> str:
        return address(self.actor, name, self.asset.pk, *args) + self._query(**query)

    @cached_property
    def front(self) -> str:
        return address(self.actor, "asset", self.asset.pk)

    @cached_property
    def folders(self) -> str:
        return address(self.actor, "wiki-folder", self.asset.pk)

    @cached_property
    def keep(self) -> str:
        """For a template, to end a query string with."""
        return "" if self.number is None else f"&version={self.number}"

    @cached_property
    def only(self) -> str:
        """The same, where it is the whole query string."""
        return self._query()

    def page(self, path: str, anchor: str = "") -> str:
        return self.front + self._query(path=path) + fragment(anchor)

    def new_page(self, target: str, source: str = "") -> str:
        """For a dangling link. A bare name goes beside the page that asks for it."""
        if "/" not in target or target.startswith("."):
            target = posixpath.join(posixpath.dirname(source.removeprefix("_digest/")), target)
        path = posixpath.normpath(f"/{target}").lstrip("/")
        return Places(self.actor, self.asset).to("page-new", to=path)


def fragment(anchor: str) -> str:
    return f"#{ID_PREFIX}{quote(anchor, safe=':')}" if anchor else ""
