"""`memory-hub import PATH --kind code`: send a checkout, a folder or an archive."""

import argparse
import json
from pathlib import Path
from typing import Any

from hub.client import graphs, http, listing, multipart, walking, worktrees
from hub.client.http import ClientError, Hub
from hub.client.report import Report, counted
from hub.client.walking import File

TIMEOUT = 900  # seconds for a request: an archive is unpacked in one
# Of a file that is large or surely no source, the hub hears only the size.
LARGEST_HASHED = 1024 * 1024
_UNHASHED = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".woff", ".woff2", ".ttf"),
    *(".mp3", ".mp4", ".pdf", ".zip", ".gz", ".jar", ".class", ".o", ".so", ".pyc", ".po", ".mo"),
)


def _post(hub: Hub, fields: dict[str, str], files: list[File]) -> dict[str, Any]:
    try:
        answer = http.request(hub, "POST", "/imports", multipart.encode(fields, files), TIMEOUT)
    except multipart.Unreadable as lost:
        left_out = walking.unreadable(lost.file.path, lost.error)
        raise ClientError(f"{left_out.path}: {left_out.detail} Nothing was changed.") from None
    if not isinstance(answer.get("id"), str):
        raise http.not_a_hub(hub)
    return answer


def _is_hashed(file: File) -> bool:
    unwanted = file.path.lower().endswith(_UNHASHED) or "/node_modules/" in file.path
    return file.size <= LARGEST_HASHED and not unwanted


def _list(tree: worktrees.Worktree, report: Report) -> tuple[list[File], dict[str, object]]:
    """What cannot be read is in the manifest too, or the hub would take it for deleted."""
    files, manifest = [], dict[str, object]()
    for found in worktrees.walk(tree):
        if len(manifest) % 100 == 99:
            report.progress(f"Comparing: {counted(len(manifest) + 1, 'file')}")
        if isinstance(found, File):
            try:
                manifest[found.path] = listing.sha256(found) if _is_hashed(found) else found.size
                files.append(found)
                continue
            except OSError as error:
                found = walking.unreadable(found.path, error)
        manifest[found.path] = None
        report.leave_out(walking.LeftOut(_from_root(tree, found.path), found.result, found.detail))
    return files, manifest


def _from_root(tree: worktrees.Worktree, path: str) -> str:
    return tree.folder + path.partition("/")[2]


def _send(hub: Hub, import_id: str, files: list[File], more: bool) -> None:
    """The hub, or a proxy before it, may take less than a batch."""
    try:
        _post(hub, {"import": import_id} | ({"more": "true"} if more else {}), files)
    except ClientError as error:
        if error.status != 413 or not (middle := len(files) // 2):
            raise
        _send(hub, import_id, files[:middle], more=True)
        _send(hub, import_id, files[middle:], more)


def _send_folder(hub: Hub, path: Path, options: dict[str, str], report: Report) -> str:
    try:
        tree = worktrees.open_worktree(path)
        files, manifest = _list(tree, report)
        found = {name: value for name, value in worktrees.describe(tree).items() if value}
    except OSError as error:
        raise ClientError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    if not files:
        raise ClientError(f"There are no files in {path} that can be read and are not ignored.")
    fields = found | options | {"source": listing.source_of(str(tree.main / tree.folder))}
    if tree.git and "branch" not in fields:
        if options.get("share") == "true":
            raise ClientError("Git names no branch here. To share this code, give --branch.")
        report.remark("Git names no branch here, so this is a graph of its own. See --branch.")
    fields |= {"more": "true", "manifest": json.dumps(manifest, ensure_ascii=False)}
    answer = _post(hub, fields, [])
    wanted, sent = set(answer.get("needed") or ()), 0
    needed = [[file] for file in files if file.path in wanted]
    for batch in list(walking.batches(needed)) or [[]]:
        if sent := sent + len(batch):
            report.progress(f"Sending {sent:,} of {counted(len(needed), 'file')}")
        _send(hub, answer["id"], [file for [file] in batch], more=sent < len(needed))
    return str(answer["id"])


def import_code(
    hub: Hub, args: argparse.Namespace, options: dict[str, str], report: Report
) -> None:
    path = Path(args.path)
    options |= {"branch": args.branch} if args.branch else {}
    if path.is_file():
        report.progress(f"Sending {path.name}")
        import_id = _post(hub, options, [File(path.name, path, 0)])["id"]
    else:
        import_id = _send_folder(hub, path, options, report)
    graphs.finish(hub, import_id, report)
