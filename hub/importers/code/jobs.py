"""Parse what an upload has staged, and store it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from django.utils.translation import gettext as _

from assets.kinds.code.checkouts import Checkout
from assets.kinds.code.files import Skip, skip_unread
from hub.accounts.actors import Actor
from hub.client.ignoring import GITIGNORE, ignored_by
from hub.errors import HubError
from hub.importers.code.mirroring import ending_on_failure, member_of, mirror
from hub.importers.code.planning import Listed
from hub.importers.models import Import, Listing
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.text.decoding import decode


def _read(run: Import, path: str) -> bytes:
    return bytes(run.staged.values_list("data", flat=True).get(path=path) or b"")


def _ignored(run: Import) -> Callable[[str], bool]:
    rules = {}
    for path in run.staged.filter(path__endswith=GITIGNORE).values_list("path", flat=True):
        with suppress(HubError):  # one that is not text has no rules
            rules[path.removesuffix(GITIGNORE)] = decode(_read(run, path)).encode()
    return ignored_by(rules)


def _note_ignored(run: Import, paths: Iterable[str]) -> None:
    """Git may track them all the same, which only a checkout can tell."""
    if sources := [path for path in paths if not skip_unread(path, 0)]:
        note = _("Source files that a .gitignore leaves out: %(count)s, such as %(path)s.")
        run.notes.append(note % {"count": len(sources), "path": min(sources)})


def _mirror(actor: Actor, run: Import, listing: Listing) -> None:
    staged, is_ignored = dict(run.staged.values_list("path", "warnings")), _ignored(run)
    files = []
    for path, known in listing.files.items():
        if not is_ignored(path):
            size, sha256 = known or (0, "")
            read = partial(_read, run, path) if path in staged else None
            # Without a size it would pass for one that is unreadable, and not one that is missing.
            files.append(Listed(path, size or int(bool(known)), read, sha256, staged.get(path, ())))
    _note_ignored(run, listing.files.keys() - {file.path for file in files})
    others = sum(not is_ignored(path) for path in listing.others)
    checkout = replace(Checkout(**listing.checkout), skipped={Skip.OTHER.value: others})
    mirror(actor, run, checkout, files)


def import_code(job: Job) -> Commit:
    """A fault of the upload's ends the job well, and shows in the report. Safe to run twice."""
    if listing := Listing.objects.select_related("run").filter(run=job.arguments["import"]).first():
        run, unattended = listing.run, job.arguments["unattended"]
        with suppress(HubError), ending_on_failure(run):
            _mirror(Actor(member_of(run), run.agent, unattended=unattended), run, listing)
    return lambda: None
