"""`memory-hub import`: send a file, folder or ZIP to the hub, and wait until it is searchable."""

import argparse
import os
from pathlib import Path

from hub.client import checkouts, code, http, listing, sending, waiting, walking
from hub.client.http import ClientError
from hub.client.report import Report, counted
from hub.client.walking import File

_INTERRUPTED = 130
_SOURCE = (
    ".py",
    ".js",
    ".ts",
    ".tsx",
    ".vue",
    ".go",
    ".java",
    ".rs",
    ".c",
    ".cpp",
    ".cs",
    ".rb",
    ".php",
)
_CODE_HINT = "To import its source files as a code graph, add --kind code."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a file, a folder, an archive or a git URL")
    parser.add_argument("--kind", help="chat, skill, wiki or code (default: detect any but code)")
    parser.add_argument("--name", help="a name for what is imported")
    parser.add_argument("--share", action="store_true", help="share it with the team")
    parser.add_argument(
        "--no-agents", action="store_true", help="do not open the import to your own agents"
    )
    parser.add_argument(
        "--prune", action="store_true", help="remove pages and files that the source no longer has"
    )
    parser.add_argument("--dry-run", action="store_true", help="only report what would be added")
    parser.add_argument(
        "--with-deleted", action="store_true", help="also take conversations that you have deleted"
    )
    parser.add_argument(
        "--repo", metavar="URL", help="the git remote of the code, or of sessions that have none"
    )
    parser.add_argument("--user", metavar="ID", help="whose facts to take from a mem0 dump")


def run(args: argparse.Namespace) -> int:
    report = Report(args.dry_run)
    try:
        _import(args, report)
    except ClientError as error:
        report.summary()
        report.error(str(error))
        return 1
    except KeyboardInterrupt:
        report.summary()
        report.error("Interrupted. Run the command again for what was not stored.")
        return _INTERRUPTED
    return 1 if report.results["failed"] else 0


def _import(args: argparse.Namespace, report: Report) -> None:
    hub = http.from_environment()
    # Not Path(path).exists(): an empty variable in a script would import the current folder.
    if not os.path.lexists(args.path):
        raise ClientError(f'There is no file or folder "{args.path}".')
    if args.kind == "code":
        code.import_code(hub, args, _options(args), report)
        return
    files = _find(args.path, report)
    is_code = not args.kind and any(file.path.lower().endswith(_SOURCE) for file in files)
    run = sending.start(hub, _options(args), report, files) if files else None
    if run:
        _send(run)
    if not (run and report.imported):
        pages = not (args.kind or report.results["failed"]) and any(map(walking.is_page, files))
        hint = " To import its pages as a wiki, add --kind wiki." if pages else ""
        hint += f" {_CODE_HINT}" if is_code else ""
        raise ClientError(f"Nothing was imported from {args.path}.{hint}")
    report.summary()
    if is_code and os.path.lexists(Path(args.path, ".git")):
        report.remark(_CODE_HINT)
    if args.dry_run:
        return
    status = waiting.settle(hub, run.id, report)
    for line in waiting.outlook(status, run.panel, run.id):
        report.remark(line)
    if status.failed:
        raise ClientError(f"{counted(status.failed, 'background job')} failed. The panel says why.")


def _send(run: sending.Run) -> None:
    """With nothing to send, a last request still ends the import."""
    sent, total = 0, len(run.needed)
    for batch in list(walking.batches(walking.units(run.needed))) or [[]]:
        sent += sum(map(len, batch))
        run.report.progress(f"Sending {sent:,} of {counted(total, 'file')}")
        sending.send(run, batch, more=sent < total)


def _repo(args: argparse.Namespace) -> str:
    given = (args.repo or "").strip()
    return (args.kind == "code" and checkouts.address(given)) or checkouts.public(given)


def _options(args: argparse.Namespace) -> dict[str, str]:
    switches = {"share": args.share, "open_to_agents": not args.no_agents, "dry_run": args.dry_run}
    switches |= {"with_deleted": True} if args.with_deleted else {}
    switches |= {"prune": True} if args.prune else {}
    given = {
        "kind": args.kind,
        "source": listing.source_of(args.path),
        "name": args.name,
        "repo": _repo(args),
        "user": args.user,
    }
    options = {name: "true" if on else "false" for name, on in switches.items()}
    return options | {name: value for name, value in given.items() if value}


def _find(path: str, report: Report) -> list[File]:
    files = []
    for found in walking.walk(Path(path)):
        if isinstance(found, File):
            files.append(found)
        else:
            report.leave_out(found)
    return files
