"""Where a text names code: a path, a qualified name, or an identifier that is no ordinary word."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from posixpath import splitext

from assets.kinds.code.languages import language_of
from hub.text.identifiers import identifiers
from hub.text.terms import exact_term, words

LONGEST = 300  # characters
PACKAGE_MARK = "__init__.py"  # at a graph's root, it makes that a package

_URL = re.compile(r"\b[a-z]{2,10}://[!-~]+")
_QUOTED = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")
_TOKEN = re.compile(r"/?\.?\w+(?:(?:::|->|/\.|[./\\#:-])\w+)*/?", re.ASCII)
_CALLED = re.compile(r"\((?!e?s\))")  # not as in "file(s)"
_AFTER_FILE = re.compile(r"::|[:#]")
_JOINT = re.compile(r"::|->|[.\\#:]")
_SHAPED = re.compile(r"[^\W_]_+[^\W_]|^_+[a-zA-Z]|[a-z0-9]{2}[A-Z]|[A-Z]{2}[a-z]{3}")
# Spelt like classes, and far more often meant as products.
_PRODUCTS = frozenset(
    """BigQuery CircleCI ClickHouse CloudFront DynamoDB FastAPI GitHub GitLab GraphQL JavaScript
    LinkedIn MariaDB MongoDB NumPy OAuth OpenAI OpenAPI OpenID PagerDuty PayPal PostgreSQL
    PowerShell RabbitMQ SQLAlchemy SQLite SendGrid TypeScript WeChat WebSocket WhatsApp WordPress
    YouTube macOS""".split()  # noqa: SIM905
)
_STANDS_FOR_FOLDER = ("__init__", "index", "mod")


def _is_shaped(name: str) -> bool:
    return name not in _PRODUCTS and bool(_SHAPED.search(name))


def module_of(path: str) -> list[str]:
    *folders, name = splitext(path)[0].split("/")
    return folders if folders and name in _STANDS_FOR_FOLDER else [*folders, name]


def spellings(path: str, packages: Collection[str]) -> list[str]:
    """A graph of a package's own folder has `db/base.py` for `django/db/base.py`."""
    return [path, *(f"{package}/{path}" for package in sorted(packages))]


def _loosely(name: str) -> str:
    """An instance is often called as its class is."""
    return name.replace("_", "").lower()


@dataclass(frozen=True)
class Mention:
    text: str
    names: tuple[str, ...] = ()  # none for a path
    above: str = ""  # what it puts before a graph's paths

    def in_packages(self, packages: Collection[str]) -> "Mention":
        """As it reads in a graph whose paths have such `spellings`."""
        first = self.names[0] if self.names else self.text.partition("/")[0]
        return replace(self, above=f"{first}/") if first in packages else self

    @property
    def plain(self) -> bool:
        """An ordinary word, which only backticks or brackets tell to be code."""
        return len(self.names) == 1 and not _is_shaped(self.names[0])

    @property
    def last(self) -> str:
        return self.names[-1] if self.names else self.text.rstrip("/").rpartition("/")[2]

    def is_file(self, path: str) -> bool:
        """By the end of its path, or as a module."""
        path = self.above + path
        if self.names:
            return len(self.names) > 1 and [*self.names] == module_of(path)[-len(self.names) :]
        absolute = self.text.startswith("/") and "/" in path and self.text.endswith(f"/{path}")
        bare = "/".join(["", *module_of(path)]).endswith(f"/{self.text}") and "/" in self.text
        return absolute or bare or f"/{path}".endswith(f"/{self.text.lstrip('/')}")

    def holds(self, path: str) -> bool:
        """Whether it is that file, or a folder or package above it."""
        folder = "/".join(self.names) or self.text.rstrip("/")
        may_be_folder = len(self.names) > 1 or "/" in self.text
        return self.is_file(path) or (may_be_folder and f"/{folder}/" in f"/{self.above}{path}")

    def is_symbol(self, path: str, qualified: str) -> bool:
        *outer, name = qualified.split(".")
        if not self.names or name != self.last:
            return False
        around = map(_loosely, [*splitext(self.above + path)[0].split("/"), *outer])
        if all(_loosely(one) in around for one in self.names[:-1]):  # in this order
            return True
        on_a_variable = self.names[-2][0].islower() and "/" not in self.text
        return on_a_variable and bool(outer) and _is_shaped(name)


def _of_token(token: str, as_code: bool) -> Iterator[Mention]:
    path, *rest = _AFTER_FILE.split(token.replace("\\", "/"), maxsplit=1)
    if language_of(path):
        yield Mention(path)
        names = [name for name in _JOINT.split("".join(rest)) if name.isidentifier()]
        if names:
            yield Mention(token, (splitext(path)[0].rpartition("/")[2], *names))
    elif "/" in token:
        if not token.startswith("/"):  # more often a route than a folder
            yield Mention(path)
    else:
        token = token.removeprefix(".")
        names = _JOINT.split(token)
        if not all(name.isidentifier() for name in names):
            return
        first = names[0]
        if _is_shaped(first) or (first[0].isupper() if names[1:] else as_code):
            yield Mention(first, (first,))
        ends = [*(joint.start() for joint in _JOINT.finditer(token)), len(token)]
        for count, end in enumerate(ends[1:], 2):
            yield Mention(token[:end], tuple(names[:count]))


def mentions(text: str) -> list[Mention]:
    """Each once, in the order in which they stand. `Cart.total` also mentions `Cart`."""
    text = _URL.sub(" ", text)
    # Of `git push` or `npm run build`, no one word is a name.
    quoted = {found.span(1) for found in _QUOTED.finditer(text)}
    found = (
        mention
        for token in _TOKEN.finditer(text)
        if len(token[0]) <= LONGEST
        for mention in _of_token(
            token[0], token.span() in quoted or bool(_CALLED.match(text, token.end()))
        )
    )
    return list(dict.fromkeys(found))


def term_for(name: str) -> str:
    """A keyword that the index has for each text with this name. "" if it is too common a word."""
    if name.lower() in identifiers(name):
        return exact_term(name.lower())
    parts = [word for word in words(name) if word.isalnum()]
    return max(parts, key=len, default="")
