"""`memory-hub export`: write an asset or the team into a folder, and keep that up to date.

The export lists its own files with their hashes. Only a file that is still as such a list has it is
ever replaced or removed, so what people add or edit in the folder stays.
"""

import argparse
import contextlib
import hashlib
import json
import os
import re
import shutil
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from urllib.parse import urlencode

from hub.client import folders, http
from hub.client.http import ClientError
from hub.client.report import Report, counted

MARKER = "memory-hub-export.json"
HISTORY = "history"
CHECKSUMS = f"{HISTORY}/SHA256SUMS"
# The lists of exports that were interrupted, which wrote some of their files.
UNFINISHED = f"{HISTORY}/SHA256SUMS.unfinished"

_CHECKSUM = re.compile(r"^([0-9a-f]{64})  ([^\r\n]+)", re.MULTILINE)
_IDENTITY = ("team", "exported_by", "only")

Hashes = dict[str, set[str]]  # by path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a new folder, or that of an earlier export")
    parser.add_argument("--asset", metavar="NAME", help="only this asset, by name or id")


def run(args: argparse.Namespace) -> int:
    report = Report(dry_run=False)
    try:
        if not args.folder:  # an empty variable in a script would mean the current folder
            raise ClientError("Name the folder to export into.")
        with tempfile.TemporaryFile() as download:
            archive = _fetch(http.from_environment(), args.asset, download)
            counts = _write(archive, Path(args.folder), report)
    except ClientError as error:
        report.error(str(error))
        return 1
    except OSError as error:
        report.error(f"Cannot write {error.filename or args.folder}: {error.strerror or error}.")
        return 1
    told = ", ".join(f"{count:,} {result}" for result, count in counts.items() if count)
    report.remark(f"Exported to {args.folder}. Files: {told}.")
    if counts["kept"]:
        report.error(
            f"The export lacks its own version of {counted(counts['kept'], 'file')}. "
            "Move what was kept out of the way, and export again."
        )
    return 1 if counts["kept"] else 0


def _fetch(hub: http.Hub, asset: str | None, download: IO[bytes]) -> zipfile.ZipFile:
    if asset == "":
        raise ClientError("--asset needs a name or an id.")
    query = f"?{urlencode({'asset': asset}, errors='replace')}" if asset else ""
    with http.opened(hub, "GET", f"/export{query}", timeout=3600) as response:
        shutil.copyfileobj(response, download)
    try:
        archive = zipfile.ZipFile(download)
        if archive.testzip() is None and {MARKER, CHECKSUMS} <= set(archive.namelist()):
            folders.check_paths(archive.namelist())
            return archive
    except zipfile.BadZipFile:
        pass
    except folders.Refused as error:
        raise ClientError(f"Nothing was written: {error}.") from None
    raise ClientError(f"{hub.url} did not send a whole export. Nothing was written.")


def listed(text: bytes) -> Hashes:
    """A list of checksums may have come through git, from anyone."""
    found = defaultdict(set)
    for digest, path in _CHECKSUM.findall(text.decode("utf-8-sig", "replace")):
        with contextlib.suppress(folders.Refused):
            folders.check_path(path)
            found[path].add(digest)
    return dict(found)


def _hashes(data: bytes) -> Iterator[str]:
    """Its own, and that from before git converted its line endings."""
    yield hashlib.sha256(data).hexdigest()
    yield hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()


def _obstacle(root: Path, path: str) -> bool:
    """Whether a link is on the way to the path, or a file where a folder must be."""
    *above, _name = parts = path.split("/")
    places = [root.joinpath(*parts[: depth + 1]) for depth in range(len(parts))]
    return any(map(os.path.islink, places)) or any(
        place.exists() and not place.is_dir() for place in places[: len(above)]
    )


def _content(root: Path, path: str) -> bytes | None:
    plain = not _obstacle(root, path) and (root / path).is_file()
    return (root / path).read_bytes() if plain else None


def _check_same_export(root: Path, new: bytes) -> None:
    """Or the files of the earlier one would be taken for those of entries that have gone."""
    if (old := _content(root, MARKER)) is None:
        return
    try:
        before, now = json.loads(old), json.loads(new)
        if before["format"] <= now["format"] and all(
            before.get(n) == now.get(n) for n in _IDENTITY
        ):
            return
    except (ValueError, TypeError, KeyError):
        pass
    raise ClientError(
        f"{root} holds another export: of another team, asset or person, or from a newer hub. "
        f"Choose another folder, or delete its {MARKER} to have it replaced."
    )


def _remove_gone(root: Path, ours: Hashes, wanted: Hashes, report: Report) -> int:
    removed = []
    for path in sorted(ours.keys() - wanted.keys()):
        if (data := _content(root, path)) is None:
            continue
        if ours[path].isdisjoint(_hashes(data)):
            report.file(path, "left", "no longer in the export, but edited here")
        else:
            (root / path).unlink()
            removed.append(path)
    folders.drop_empty(root, removed)
    return len(removed)


def _put(root: Path, path: str, data: bytes) -> None:
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    part = root / HISTORY / "part.unfinished"
    part.unlink(missing_ok=True)
    part.write_bytes(data)
    part.replace(root / path)


def _update(root: Path, path: str, data: bytes, ours: set[str]) -> str:
    if _obstacle(root, path):
        return "kept"
    if os.path.lexists(root / path):
        found = (root / path).read_bytes() if (root / path).is_file() else None
        if found == data:
            return "unchanged"
        if found is None or ours.isdisjoint(_hashes(found)):
            return "kept"
    _put(root, path, data)
    return "written"


def _write(archive: zipfile.ZipFile, root: Path, report: Report) -> Counter[str]:
    _check_same_export(root, archive.read(MARKER))
    sums, lists = archive.read(CHECKSUMS), [_content(root, one) for one in (CHECKSUMS, UNFINISHED)]
    foreign = lists[0] is not None and MARKER not in listed(lists[0])
    if foreign or _obstacle(root, CHECKSUMS) or _obstacle(root, UNFINISHED):
        raise ClientError(f"{root / CHECKSUMS} is not an export's. Choose another folder.")
    ours, wanted = listed(b"\n".join(filter(None, lists))), listed(sums)
    _put(root, UNFINISHED, (lists[1] or b"") + sums)
    counts = Counter(written=0, removed=_remove_gone(root, ours, wanted, report))
    for path in archive.namelist():
        if path in wanted:
            result = _update(root, path, archive.read(path), ours.get(path, set()) | wanted[path])
            counts[result] += 1
            if result == "kept":
                why = "edited here" if path in ours else "something else is in its place"
                report.file(path, result, why)
    if sums != lists[0]:
        _put(root, CHECKSUMS, sums)
    (root / UNFINISHED).unlink()
    return counts
