"""Fetch one commit, without its history, into a store that lasts as long as it is needed."""

import errno
import logging
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice

from django.utils.translation import gettext as _
from dulwich.client import GitClient, LsRemoteResult
from dulwich.object_store import DiskObjectStore, ObjectStoreGraphWalker
from dulwich.objects import Commit, ObjectID, Tag
from dulwich.refs import Ref

from assets.kinds.code.checkouts import TRUNKS
from hub.sources.git import failures
from hub.sources.git.addresses import Address, login_of
from hub.sources.git.budgets import Budget
from hub.sources.git.failures import FetchFailed
from hub.sources.git.packs import check_pack
from hub.sources.git.ssh import SshClient
from hub.sources.git.transport import HttpClient
from hub.sources.git.trees import File, LeftOut, Tree, Wanted
from hub.text.cleaning import clean

logger = logging.getLogger(__name__)

_COMMIT = re.compile("[0-9a-f]{40}")
_HEAD = Ref(b"HEAD")
_TRUNKS = (_HEAD, *(f"refs/heads/{name}".encode() for name in TRUNKS))
_SPACES = ("refs/heads/", "refs/tags/")
_PLAIN_BRANCH = re.compile(rb"refs/heads/([\w./-]{1,60})")
_MOST_COMPARED, _MOST_NAMED = 2000, 5
# Git makes no file a delta of one that is more than this many times its size.
_DELTA_RATIO = 32


@dataclass(frozen=True)
class Tip:
    """What an address points at now."""

    commit: str
    folder: str
    ref: Ref | None  # None if the address names the commit itself
    name: str  # the ref in full, also for HEAD, or the commit; empty if the server does not tell
    default: bool  # whether this is the repository's default branch

    @property
    def branch(self) -> str:
        return re.sub("^refs/(heads|tags)/", "", self.name)


@dataclass(frozen=True)
class Snapshot:
    commit: str
    folder: str  # that the paths start in
    entries: list[File | LeftOut]


def _readings(address: Address) -> Iterator[tuple[str, str]]:
    """Each branch and folder that it may mean: a page's URL does not say where one ends."""
    parts = address.folder.split("/") if address.folder else []
    for taken in range(len(parts) + 1):
        yield "/".join([address.branch, *parts[:taken]]), "/".join(parts[taken:])


def _default(refs: dict[Ref, str], listed: LsRemoteResult) -> Ref | None:
    if (named := listed.symrefs.get(_HEAD)) in refs:
        return named
    # A bare repository's HEAD often names `master` while only `main` was ever pushed.
    branches = [ref for ref in refs if ref.startswith(b"refs/heads/")]
    at_head = [ref for ref in branches if _HEAD not in refs or refs[ref] == refs[_HEAD]]
    return at_head[0] if len(at_head) == 1 else None


def _branches_like(address: Address, refs: Iterable[Ref]) -> list[str]:
    """The likest first. These are the server's words: only plain names, and never the token."""
    secret = address.token.rpartition(":")[2]
    plain = (found[1].decode() for found in map(_PLAIN_BRANCH.fullmatch, refs) if found)
    names = [name for name in islice(plain, _MOST_COMPARED) if not (secret and secret in name)]
    return get_close_matches(address.branch, names, _MOST_NAMED, cutoff=0)


def _choose(address: Address, listed: LsRemoteResult) -> Tip:
    refs = {ref: id.decode() for ref, id in listed.refs.items() if id}
    if any(len(id) != 40 for id in refs.values()):
        raise FetchFailed(_("Repositories in git's SHA-256 format are not supported."))
    default = _default(refs, listed)
    if address.branch in ("", "HEAD"):
        options = [(default or _HEAD, address.folder)]
    else:
        options = [
            (Ref(f"{space}{name}".encode()), folder)
            for name, folder in _readings(address)
            for space in ("", *_SPACES)
        ]
    for ref, folder in options:
        if ref in refs:
            commit = refs.get(Ref(ref + b"^{}"), refs[ref])
            name = "" if ref == _HEAD else clean(ref.decode(errors="replace"))
            return Tip(commit, folder, ref, name, ref == default if default else ref in _TRUNKS)
    if not refs:
        raise FetchFailed(_("The repository is empty."))
    if _COMMIT.fullmatch(address.branch):
        return Tip(address.branch, address.folder, None, address.branch, False)
    if address.branch:
        reason = _("The repository has no branch or tag “%(name)s”.") % {"name": address.branch}
    else:
        reason = _("The repository has no default branch. Name one.")
    if names := _branches_like(address, refs):
        reason += " " + _("Its branches include: %(names)s.") % {"names": ", ".join(names)}
    raise FetchFailed(reason, "branch")


class Remote:
    """Raises nothing but `FetchFailed`."""

    def __init__(self, address: Address, client: GitClient, budget: Budget, kept: ExitStack):
        self._address, self._client, self._budget, self._kept = address, client, budget, kept

    @contextmanager
    def _explained(self, otherwise: Callable[[], FetchFailed]) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a server can make dulwich raise almost anything
            self._budget.left()
            if isinstance(error, FetchFailed):
                raise
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise FetchFailed(_("The hub has no room left for temporary files.")) from None
            logger.info("A fetch failed: %s", type(error).__name__)
            raise otherwise() from None

    def tip(self) -> Tip:
        """Costs one listing of the branches and tags."""
        client = self._client
        unlisted = client.no_repository if isinstance(client, SshClient) else failures.not_git
        with self._explained(unlisted):
            prefixes = [_HEAD, *(space.encode() for space in _SPACES)]
            listed = self._client.get_refs(b"", ref_prefix=prefixes)
            self._budget.left()  # a listing that was cut off can look complete
            return _choose(self._address, listed)

    def _download(self, tip: Tip, store: DiskObjectStore, largest: int | None) -> ObjectID:
        wanted = ObjectID(tip.commit.encode())

        def choose(refs: Mapping[Ref, ObjectID], depth: int | None = None) -> list[ObjectID]:
            nonlocal wanted
            wanted = refs[tip.ref] if tip.ref else wanted  # there may have been a push since
            return [wanted]

        def write(data: bytes) -> int:
            self._budget.packed(len(data))
            return pack.write(data)

        pack, finish, _abort = store.add_pack()
        with pack:
            nothing = ObjectStoreGraphWalker([], lambda _id: [])
            prefix = [tip.ref or _HEAD]
            only = None if largest is None else b"blob:limit=%d" % (largest + 1)
            self._client.fetch_pack(
                b"", choose, nothing, write, depth=1, ref_prefix=prefix, filter_spec=only
            )
            check_pack(pack, self._budget, largest and largest * _DELTA_RATIO)
            finish()
        return wanted

    def fetch(
        self, tip: Tip, whole_folder_of: tuple[str, ...] = (), wanted: Wanted | None = None
    ) -> Snapshot:
        """If the address names a file, gives that alone; or its folder, for one of these names.
        With `wanted`, it must name a folder."""

        def no_commit() -> FetchFailed:
            return FetchFailed(_("The server does not give this commit. Name a branch or tag."))

        with self._explained(failures.damaged if tip.ref else no_commit):
            home = self._kept.enter_context(tempfile.TemporaryDirectory(prefix="hub-git-"))
            store = self._kept.enter_context(closing(DiskObjectStore.init(home)))
            commit = store[self._download(tip, store, wanted.size if wanted else None)]
            while isinstance(commit, Tag):
                commit = store[commit.object[1]]
            if not isinstance(commit, Commit):
                raise FetchFailed(_("This tag does not point at a commit."))
            tree = Tree(store, commit.tree, self._budget, wanted)
            path = folder = tip.folder
            if not tree.is_folder(path):
                if wanted:
                    raise FetchFailed(_("“%(path)s” is a file. Name a folder.") % {"path": path})
                folder, _slash, name = path.rpartition("/")
                path = folder if name.lower() in whole_folder_of else path
            return Snapshot(commit.id.decode(), folder, tree.entries(path))


@contextmanager
def remote(address: Address, pin: Callable[[str], None] = lambda _key: None) -> Iterator[Remote]:
    """Its files can be read until the block ends. `pin` gets an SSH host's first fingerprint."""
    budget, login = Budget(), login_of(address.url)
    client = (
        SshClient(login, address, budget, pin)
        if login
        else HttpClient(address.url, address.token, budget)
    )
    with ExitStack() as kept:
        kept.callback(client.close)
        yield Remote(address, client, budget, kept)
