"""Works out how a client's files would change, shows that, and makes all the changes or none."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hub.client import credentials
from hub.client.connecting import edits, files, places, records
from hub.client.connecting.clients import Client
from hub.client.connecting.edits import Edit
from hub.client.connecting.records import Record
from hub.client.connecting.text import Unsafe, lines_of
from hub.client.http import ClientError, Hub

# Many people keep all of ~/.config, or of their home, in git.
_IGNORE_ALL = b"*\n"


@dataclass(frozen=True)
class Change:
    """None stands for no file."""

    edit: Edit
    before: bytes | None
    after: bytes | None
    restores: bool = False  # the file is again what it was before `connect`


class Refused(Exception):
    def __init__(self, edit: Edit, cause: Unsafe) -> None:
        super().__init__(f"Cannot edit {places.shown(edit.path)}: {cause}. Nothing was changed.")
        self.edit = edit


def to_connect(client: Client, program: list[str]) -> list[Change]:
    found = []
    for edit in edits.for_client(client):
        with _refusing(edit):
            before = files.read(edit.path)
            text = edit.add(files.decoded(before), program)
            if edit.add(text, program) != text:
                raise Unsafe("it would not read back as it should")
            found.append(_checked(Change(edit, before, files.encoded(text, before))))
    return found


def to_undo(client: Client) -> list[Change]:
    known = {Path(record.path): record for record in records.load(client.name)}
    found = []
    for edit in known_edits(client):
        with _refusing(edit):
            change = _undone(edit, known.get(edit.path))
            if change.before != change.after:
                found.append(_checked(change))
    return found


def known_edits(client: Client) -> list[Edit]:
    """Those on record, as the variables that chose their places may not be set now."""
    known = [one for one in records.load(client.name) if one.what in edits.KINDS]
    found: list[Edit] = [edits.KINDS[record.what](client, Path(record.path)) for record in known]
    return found or edits.for_client(client)


def shown(change: Change, program: list[str]) -> list[str]:
    """A diff with no context. No text of the person's is shown, as any of it may be a secret."""
    edit, place = change.edit, places.shown(change.edit.path)
    before, after = files.decoded(change.before), files.decoded(change.after)
    if change.after is None:
        return [f"{place}: delete, as it holds nothing else"]
    if not edit.is_in(after):
        back = ", which leaves the file as it was" if change.restores else ", and keep the rest"
        return [f"{place}: take out the {edit.what}{back}"]
    verb = "update" if edit.is_in(before) else "add"
    lines = [f"{place}{' (new)' if change.before is None else ''}: {verb} the {edit.what}"]
    if edit.replaces(before):
        lines.append("  - what you have there under the name memory-hub; --undo puts it back")
    ours = lines_of(edit.add("", program))
    if isinstance(edit, edits.Extension):
        return [*lines, f"  + {len(ours)} lines that run: {' '.join(program)} hook pi"]
    if ours[0] == "{":
        ours = _folded(ours[1:-1])
    return lines + [f"  + {line}" for line in ours]


def connect(client: Client, hub: Hub, changes: list[Change], python: str) -> None:
    known = {record.path: record for record in records.load(client.name)}
    private: dict[Path, bytes] = {}
    for change in changes:
        path, backup = change.edit.path, None
        if change.before == change.after and str(path) in known:
            continue
        if change.before is not None:
            backup = records.backup_for(client.name, path, change.before)
            private |= {backup.with_name(".gitignore"): _IGNORE_ALL, backup: change.before}
        earlier, written = known.get(str(path)), records.digest(change.after)
        if earlier and change.edit.is_in(files.decoded(change.before)):
            earlier.written = written if earlier.written == records.digest(change.before) else ""
            earlier.python = python
        else:
            made = [str(folder) for folder in files.missing_folders(path)]
            name = backup.name if backup else None
            known[str(path)] = Record(str(path), change.edit.what, name, written, python, made)
    private[records.path(client.name)] = records.encoded(list(known.values()))
    private[credentials.folder() / ".gitignore"] = _IGNORE_ALL
    with _all_or_none() as undo:
        for path, data in private.items():
            _note(undo, path)
            credentials.write_private(path, data)
        _note(undo, credentials.path(client.name))
        credentials.save(client.name, hub.url, hub.key)
        _write(undo, changes)


def undo(client: Client, changes: list[Change]) -> None:
    with _all_or_none() as stack:
        _write(stack, changes)
        credentials.remove(client.name)
    known = records.load(client.name)
    made = {Path(folder) for record in known for folder in record.folders}
    # A file that needed no undoing may have been lost or overwritten, and its backup be wanted.
    wanted = {Path(record.path) for record in known if record.backup}
    wanted |= {change.edit.path for change in changes}
    restored = {change.edit.path for change in changes if change.restores}
    records.forget(client.name, keep_backups=not wanted <= restored)
    if [file.name for file in credentials.folder().glob("*")] == [".gitignore"]:
        (credentials.folder() / ".gitignore").unlink()
    files.remove_if_empty(credentials.folder(), *sorted(made, reverse=True))


def _undone(edit: Edit, record: Record | None) -> Change:
    now, backup = files.read(edit.path), None
    if now is None:
        return Change(edit, None, None)
    if record and record.backup:
        backup = files.read(records.folder(edit.client.name) / record.backup)
    was_absent = record is not None and record.backup is None
    # The backup has our part too if the settings came from another machine.
    original = edit.remove(files.decoded(backup), "")
    if record and record.written == records.digest(now) and (was_absent or backup is not None):
        after = None if was_absent else files.encoded(original, backup)
        return Change(edit, now, after, restores=True)
    text = edit.remove(files.decoded(now), original)
    emptied = text != files.decoded(now) and text.strip() in ("", "{}", "[]")
    if emptied and (was_absent or isinstance(edit, edits.Extension)):
        return Change(edit, now, None, restores=True)
    after = files.encoded(text, now)
    return Change(edit, now, after, restores=after == backup)


def _checked(change: Change) -> Change:
    if change.before != change.after:
        files.check_writable(change.edit.path)
    return change


def _folded(lines: list[str]) -> list[str]:
    """JSON with each list on one line."""
    text = "\n".join(line[2:] for line in lines)
    lists = re.compile(r"^( *)(.*\[)\n(?s:(.*?))\n\1\]", re.MULTILINE)
    return lists.sub(
        lambda found: found[1] + found[2] + re.sub(r"\n *", " ", found[3]).strip() + "]", text
    ).split("\n")


@contextlib.contextmanager
def _refusing(edit: Edit) -> Iterator[None]:
    try:
        yield
    except Unsafe as cause:
        raise Refused(edit, cause) from None
    except RecursionError:
        raise Refused(edit, Unsafe("it is nested too deeply")) from None


@contextlib.contextmanager
def _all_or_none() -> Iterator[contextlib.ExitStack]:
    try:
        with contextlib.ExitStack() as stack:
            yield stack
            stack.pop_all()
    except (OSError, Unsafe) as error:
        raise ClientError(f"Could not write the settings: {error}.") from error


def _note(undo: contextlib.ExitStack, path: Path) -> None:
    """Has the file put back if a later step fails."""
    before = files.read(path)
    undo.callback(files.remove_if_empty, *files.missing_folders(path))
    undo.callback(_put_back, path, before)


def _put_back(path: Path, data: bytes | None) -> None:
    if files.read(path) != data:
        files.write(path, data)


def _write(undo: contextlib.ExitStack, changes: list[Change]) -> None:
    for change in changes:
        path = change.edit.path
        if change.before == change.after:
            continue
        if files.read(path) != change.before:
            raise Unsafe(f"{places.shown(path)} has just changed. Close the client and try again")
        _note(undo, path)
        files.write(path, change.after)
