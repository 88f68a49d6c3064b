"""What a pasted URL means, and where a fetch may lead: not into the hub's own network."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote

from django.conf import settings
from django.utils.translation import gettext as _
from httpx2 import URL, InvalidURL

from hub.errors import Invalid
from hub.llm.addresses import host_of, is_plainly_private
from hub.sources.git.failures import FetchFailed
from hub.text.secrets import mask

_SSH = re.compile(r"(git\+)?ssh://|[^/@:\s]+@[^/:\s]+:", re.IGNORECASE)
# A page of GitLab, or else of GitHub, Gitea or Bitbucket, where a repository has two names.
_PAGES = (
    re.compile(r"(?P<repo>/.+?)/-/(?:tree|blob)/(?P<rest>.+)"),
    re.compile(
        r"(?P<repo>/[^/]+/[^/]+)/(?:tree|blob|src/(?:branch|tag|commit)|src)/(?P<rest>.+)(?<!\.git)"
    ),
)
# A password with one of / ? # in it would be taken for a port and what follows that.
_SPLIT_PASSWORD = re.compile(r"\w+://[^/@:]*:\d*[/?#](?!.*/(?:tree|blob|src)/)[^@]*@")
_NOT_A_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{")
_TOKEN_PARAMETERS = ("private_token", "access_token", "token")
_SHORTEST_TOKEN = 20  # a shorter name before the @, with no password, is a person's


@dataclass(frozen=True)
class Address:
    url: str
    branch: str = ""
    folder: str = ""
    token: str = field(default="", repr=False)


def origin_of(url: str | URL) -> tuple[str, str]:
    return URL(url).scheme, host_of(url)


def port_of(url: URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def is_allowed(url: URL) -> bool:
    """Whether the operator has named its host, alone or with this port."""
    name = host_of(url.copy_with(port=None))
    return not {name, f"{name}:{port_of(url)}"}.isdisjoint(settings.HUB_GIT_ALLOWED_HOSTS)


def private(url: URL) -> FetchFailed:
    reason = _(
        "%(host)s is on a private network. The hub's operator can allow it in "
        "HUB_GIT_ALLOWED_HOSTS."
    )
    return FetchFailed(reason % {"host": host_of(url)}, "url")


def check(url: URL) -> None:
    """What can be told without a look-up. Each connection checks what the name resolves to."""
    if url.scheme not in ("https", "http") or not url.host or not 0 < port_of(url) < 65536:
        raise _not_a_url()
    if is_allowed(url):
        return
    if is_plainly_private(url):
        raise private(url)
    if url.scheme == "http":
        reason = _("Use HTTPS. Plain HTTP is only for hosts in HUB_GIT_ALLOWED_HOSTS.")
        raise FetchFailed(reason, "url")


def _not_a_url() -> FetchFailed:
    return FetchFailed(_("Give a URL such as https://example.com/owner/repository."), "url")


def _token_in(url: URL) -> str:
    if url.password:
        return f"{url.username}:{url.password}" if url.username else url.password
    if len(url.username) >= _SHORTEST_TOKEN:
        return url.username
    query = parse_qs(url.query.decode())
    return next((query[name][0] for name in _TOKEN_PARAMETERS if name in query), "")


def read_address(pasted: str) -> Address:
    """Takes a clone URL, or that of a folder's page. Of `tree/a/b/c` the branch is `a` for now:
    only the server's list of branches can tell whether it is `a/b`."""
    if _SSH.match(pasted := pasted.strip()):
        raise Invalid(
            _("SSH is not supported. Use the HTTPS URL with a token, or import a local checkout."),
            "url",
        )
    try:
        scheme, colon, rest = pasted.partition(":")
        url = URL(scheme.lower() + colon + rest)
        host = url.host
    except (InvalidURL, ValueError):
        raise _not_a_url() from None
    path, rest = url.raw_path.decode().partition("?")[0].rstrip("/"), ""
    if "%" in host or _SPLIT_PASSWORD.match(pasted):
        raise _not_a_url()
    check(url)
    if page := next(filter(None, (shape.fullmatch(path) for shape in _PAGES)), None):
        path, rest = page["repo"], unquote(page["rest"])
    plain = f"{url.scheme}://{host_of(url)}{path}"
    if mask(plain) != plain:
        raise Invalid(_("The URL seems to hold a secret. Give the token by itself."), "url")
    branch, _slash, folder = rest.partition("/")
    return Address(plain, read_branch(branch), read_folder(folder), _token_in(url))


def read_branch(given: str) -> str:
    if _NOT_A_REF.search(given):
        raise Invalid(_("This cannot be the name of a branch or tag."), "branch")
    return given


def read_folder(given: str) -> str:
    parts = [part for part in given.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or any(unicodedata.category(char) in ("Cc", "Cs") for char in given):
        raise Invalid(_("Give a folder inside the repository, such as docs/guides."), "folder")
    return "/".join(parts)


def label_of(url: str) -> str:
    """As people name it: `example.com/owner/repository`."""
    with suppress(InvalidURL):
        url = host_of(url) + URL(url).path
    return url.rstrip("/").removesuffix(".git").rstrip("/")
