"""An address may outlive its file or symbol. This page says what has become of it."""

from typing import Any

from django.db.models import Max
from django.http import HttpResponse

from assets.kinds.code.facts import FILE
from assets.kinds.code.finding import find_symbols, suggest
from assets.kinds.code.graphs import View
from assets.kinds.code.losses import Contents, Losses
from assets.kinds.code.mentions import Mention
from assets.models import CodeFile, Symbol
from hub.web.views.code.frames import Frame

MOST_ALIKE = 10


def _removed_in(view: View, path: str, name: str) -> int | None:
    """It tells nothing of a withdrawn file, or of a version from before sharing."""
    span = view.asset.first_version_for(view.actor) + 1, view.version
    files = CodeFile.objects.filter(
        asset=view.asset, revision__removed_in__range=span, revision__entry__withdrawn_at=None
    )
    files = files.filter(path__startswith=path) if path.endswith("/") else files.filter(path=path)
    if name:
        files = files.filter(symbols__qualified=name)
    last: int | None = files.aggregate(last=Max("revision__removed_in"))["last"]
    return last


def _successors(view: View, path: str, name: str, removed: int) -> list[Symbol]:
    """A guess, and the same that a stale memory's review shows."""
    losses = Losses(Contents(view.asset, removed - 1), Contents(view.asset, removed))
    loss = losses.of_mention(Mention(name, tuple(name.split("."))) if name else Mention(path))
    if not loss or not loss.moved_to or (loss.path, loss.qualified) != (path, name):
        return []
    if name:
        new = loss.moved_to.removeprefix(f"{path}:")
        return list(view.symbols().filter(file__path=path, qualified=new)[:1])
    return list(view.symbols().filter(file__path=loss.moved_to, position=FILE))


def missing(frame: Frame, view: View, path: str, name: str = "") -> HttpResponse:
    """A folder's path ends with a slash."""
    context: dict[str, Any] = {"path": path, "name": name}
    successors, is_folder = [], path.endswith("/")
    if removed := _removed_in(view, path, name):
        is_readable = view.asset.graphs.filter(version=removed - 1).exists()
        context |= {"removed": removed, "last": is_readable and removed - 1}
        successors = [] if is_folder else _successors(view, path, name, removed)
    if name:
        alike = find_symbols(view, name) or suggest(view, name)
    else:
        namesakes = view.symbols().filter(position=FILE, name=path.rpartition("/")[2])
        alike = list(namesakes.order_by("file__path")[:MOST_ALIKE])
    others = [one for one in alike[:MOST_ALIKE] if one not in successors]
    response = frame.render("missing", successors=successors, symbols=others, **context)
    response.status_code = 404
    return response


def missing_place(frame: Frame, view: View, path: str) -> HttpResponse:
    """Of a path that may have been a file's or a folder's."""
    path = path.strip("/")
    was_folder = not _removed_in(view, path, "") and _removed_in(view, f"{path}/", "")
    return missing(frame, view, f"{path}/" if was_folder else path)
