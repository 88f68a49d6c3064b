"""The routes under `scenario/`: scenarios (L2), as files in a folder for each asset."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from assets.models import Asset, Entry, Revision
from hub.accounts.actors import Actor
from hub.compat.documents import as_edit, line_of, on_show, written
from hub.compat.injected import inert
from hub.compat.shapes import histories, holder, iso, removal_state
from hub.compat.wire import Data
from hub.errors import NotFound
from hub.recall.assembly import Assembly
from hub.recall.layers import (
    as_served,
    documents_in,
    is_own,
    standing_assets,
    with_lines,
    without_query,
)
from reviews.actions.documents import replace_document
from reviews.actions.memories import find_memories
from reviews.actions.removal import forget_all

MAX_LISTED = 100  # adapters put all that are listed in every prompt
_TAIL = 6  # characters of an id, which tell namesakes apart


@dataclass(frozen=True)
class File:
    path: str
    revision: Revision


def _slug(name: str) -> str:
    """Without a dot, as Hermes takes ".md" out of a path wherever it is."""
    return "-".join(re.findall(r"\w+", name.lower()))[:80] or "scenario"


def _folder(actor: Actor, asset: Asset) -> str:
    if is_own(actor, asset):
        return "private"
    if asset.purpose == Asset.Purpose.TEAM_MEMORY:
        return "team"
    return f"{_slug(asset.name)}-{asset.pk[-_TAIL:]}"


def files_of(assembly: Assembly, prefix: str = "") -> list[File]:
    """Those with something to serve, the last to change first. The oldest has the plain name."""
    found = documents_in(assembly, standing_assets(assembly), Entry.Kind.SCENARIO)
    paths: dict[str, Revision] = {}
    for one in found.order_by("entry__document__created_at", "entry"):
        name = f"{_folder(assembly.actor, one.asset)}/{_slug(one.title)}"
        paths[f"{name}-{one.entry_id[-_TAIL:]}.md" if f"{name}.md" in paths else f"{name}.md"] = one
    wanted = {one: path for path, one in paths.items() if path.startswith(prefix)}
    shown = with_lines(assembly, list(wanted))
    shown.sort(key=lambda one: vars(one)["changed_at"], reverse=True)
    return [File(wanted[one], one) for one in shown]


def _find(assembly: Assembly, path: str) -> File | None:
    return next((file for file in files_of(assembly, path) if file.path == path), None)


def _described(actor: Actor, files: list[File]) -> list[Data]:
    history = histories(actor, [file.revision.entry_id for file in files])
    return [
        holder(actor)
        | history.get(file.revision.entry_id, {})
        | {
            "path": file.path,
            "summary": inert(" ".join((file.revision.summary or file.revision.title).split())),
            "updated_at": iso(vars(file.revision)["changed_at"]),
        }
        for file in files
    ]


def ls(actor: Actor, data: Data) -> Data:
    files = files_of(without_query(actor), data["path_prefix"])
    # In an order that lasts, or each change would spoil the model's prompt cache.
    listed = sorted(files[:MAX_LISTED], key=lambda file: file.path)
    return {"entries": _described(actor, listed), "total": len(files)}


def count(actor: Actor, data: Data) -> Data:
    return {"total": len(files_of(without_query(actor), data["path_prefix"]))}


def _title(file: File) -> str:
    return inert(f"# {file.revision.title}")


def read(actor: Actor, data: Data) -> Data:
    assembly = without_query(actor)
    if (file := _find(assembly, data["path"])) is None:
        nothing = dict.fromkeys(["content", "created_at", "updated_at"])
        return holder(actor) | nothing | {"path": data["path"], "version": 0}
    rows = as_served(assembly, [file.revision])[0].served
    title = [] if rows and rows[0].line.level == 1 else [_title(file), ""]
    content = "\n".join([*title, *map(line_of, rows)]).strip()
    return _described(actor, [file])[0] | {"content": content}


def write(actor: Actor, data: Data) -> Data:
    assembly = without_query(actor)
    if (file := _find(assembly, data["path"])) is None:
        raise NotFound(_("No such scenario. The hub makes scenarios from memories."))
    [document] = as_served(assembly, [file.revision])
    text, seen = as_edit(data["content"], document, [_title(file)]), on_show(document.served)
    outcome = replace_document(actor, file.revision.entry_id, text, seen, data.get("summary"))
    return {"path": file.path} | written(actor, outcome)


def rm(actor: Actor, data: Data) -> Data | None:
    path = data["path"]
    files = files_of(without_query(actor), path)
    going = [file.revision.entry_id for file in files if path.endswith("/") or file.path == path]
    waiting = forget_all(actor, list(find_memories(actor, going).values()))
    return removal_state(waiting) or None
