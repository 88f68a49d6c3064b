"""`memory-hub skills pull`: keep a folder in step with an agent's bound skills."""

import argparse
import hashlib
import os
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from hub.client import folders, http, pulled
from hub.client.folders import Refused
from hub.client.http import ClientError, Hub
from hub.client.pulled import Pulled, Record
from hub.client.report import Report, counted

_RESULTS = ("added", "updated", "unchanged", "removed", "refused")
_MAX_NAME = 200  # bytes; disks allow 255


@dataclass(frozen=True)
class Skill:
    id: str
    name: str
    version: int
    hashes: dict[str, str]
    sizes: dict[str, int]


@dataclass(frozen=True)
class Pull:
    hub: Hub
    root: Path
    record: Record
    dry_run: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="where your client reads skills from")
    parser.add_argument("--agent", metavar="NAME", help="whose skills, if the key is a person's")
    parser.add_argument("--dry-run", action="store_true", help="only report what would change")


def run(args: argparse.Namespace) -> int:
    report = Report(args.dry_run)
    try:
        results = _pull(args, report)
    except ClientError as error:
        report.error(str(error))
        return 1
    except OSError as error:
        report.error(f"{args.folder} cannot be used: {error.strerror}.")
        return 1
    counts = ", ".join(f"{results[result]:,} {result}" for result in _RESULTS if results[result])
    line = f"{counted(results.total(), 'skill')}: {counts}."
    if not results:
        line = "The agent has no bound skill that it may read."
    report.remark(line + (" This was a dry run: nothing was written." if args.dry_run else ""))
    if results["refused"]:
        report.error("To get the hub's copy, move your own out of the way and pull again.")
    return 1 if results["refused"] else 0


def _pull(args: argparse.Namespace, report: Report) -> Counter[str]:
    if not args.folder:  # an empty variable in a script would mean the current folder
        raise ClientError("DIR is empty. Name a folder.")
    hub, root = http.from_environment(), Path(args.folder)
    holder, skills = _bound_skills(hub, args.agent)
    if os.path.lexists(root) and not root.is_dir():
        raise ClientError(f"{root} is not a folder.")
    if args.dry_run:
        return _bring_all(Pull(hub, root, pulled.read(root, holder), True), skills, report)
    root.mkdir(parents=True, exist_ok=True)
    with pulled.locked(root):
        for left in root.glob(folders.UNFINISHED + "*"):
            left.unlink()
        return _bring_all(Pull(hub, root, pulled.read(root, holder), False), skills, report)


def _bound_skills(hub: Hub, agent: str | None) -> tuple[str, list[Skill]]:
    """With whose they are: another person or agent reads others, and would remove these."""
    try:
        me = http.request(hub, "GET", "/me")
        team, person, agent = me["team"], me["user"], agent or me["agent"]
        if not agent:
            raise ClientError("HUB_KEY is a person's key. Name the agent with --agent.")
        rows = http.request(hub, "GET", f"/agents/{quote(agent, safe='')}/skills")["results"]
        skills = [
            Skill(
                str(row["id"]),
                str(row["name"]),
                int(row["version"]),
                {str(file["path"]): str(file["sha256"]) for file in row["files"]},
                {str(file["path"]): int(file["size"]) for file in row["files"]},
            )
            for row in rows
        ]
    except (KeyError, TypeError, ValueError):
        raise http.not_a_hub(hub) from None
    return f"{team}/{person}/{agent}".lower(), skills


def _plain_name(name: str) -> str:
    """As the format wants it, in lower case with hyphens. Any script will do."""
    name = unicodedata.normalize("NFC", name.lower())
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else "-" for char in name)
    short = kept.encode()[:_MAX_NAME].decode(errors="ignore")
    name = re.sub("-+", "-", short).strip("-") or "skill"
    return f"{name}-skill" if folders.DEVICE.fullmatch(name) else name


def _by_folder(skills: list[Skill], record: Record) -> dict[str, Skill]:
    """Of namesakes, the one that has the plain name keeps it. The others get a suffix."""
    has = {one.id: name for name, one in record.skills.items() if one.files}
    named: dict[str, Skill] = {}
    taken = set()
    for skill in sorted(skills, key=lambda one: has.get(one.id) != _plain_name(one.name)):
        name = _plain_name(skill.name)
        while folders.folded(name) in taken:
            name += "-" + hashlib.sha256(ascii(skill.id).encode()).hexdigest()[:6]
        taken.add(folders.folded(name))
        named[name] = skill
    return dict(sorted(named.items()))


def _bring_all(pull: Pull, skills: list[Skill], report: Report) -> Counter[str]:
    results: Counter[str] = Counter()
    named = _by_folder(skills, pull.record)
    unbound = {name: None for name in pull.record.skills if name not in named}
    missing = set()
    for name, skill in (named | unbound).items():
        if skill is None and pull.record.skills[name].id in missing:
            continue  # it was renamed, and its new folder could not be written
        try:
            result, detail = _bring(pull, name, skill), skill and f"version {skill.version}"
        except (Refused, OSError) as error:
            result, detail = "refused", getattr(error, "strerror", None) or str(error)
            missing |= {skill.id} if skill else set()
        if result:
            results[result] += 1
            report.remark(f"{result:<9}  {name}" + (f": {detail}" if detail else ""))
    return results


def _bring(pull: Pull, name: str, skill: Skill | None) -> str | None:
    """Makes a folder hold the skill, or nothing that was pulled. One edit keeps all as it is."""
    folder, before = pull.root / name, pull.record.skills.get(name)
    if before is None and os.path.lexists(folder):
        raise Refused("it is there already, and was not pulled")
    written, wanted = before.files if before else {}, skill.hashes if skill else {}
    folders.check_paths(list(wanted))
    changes = folders.compare(folder, written, wanted)
    if not pull.dry_run:
        contents = {path: _fetch(pull.hub, skill, path) for path in changes.write} if skill else {}
        if contents and folders.compare(folder, written, wanted) != changes:
            raise Refused("its files changed during the pull")
        _store(pull, name, skill, changes, contents)
    if skill is None:
        return "removed" if written else None
    return "added" if not written else "updated" if changes.write or changes.remove else "unchanged"


def _fetch(hub: Hub, skill: Skill, path: str) -> bytes:
    address = f"/assets/{quote(skill.id, safe='')}/files/{quote(path)}?version={skill.version}"
    try:
        with http.opened(hub, "GET", address) as response:
            data = response.read(skill.sizes[path])
    except ClientError as error:
        if error.status != 404:
            raise
        raise Refused(f"the hub no longer has {path}") from None
    if hashlib.sha256(data).hexdigest() != skill.hashes[path]:
        raise Refused(f"{path} did not arrive whole")
    return data


def _store(
    pull: Pull, name: str, skill: Skill | None, changes: folders.Changes, contents: dict[str, bytes]
) -> None:
    """The record first names old and new alike, so a run that is cut off can be finished."""
    root, record, folder = pull.root, pull.record, pull.root / name
    written = record.skills[name].files if name in record.skills else {}
    asset = skill.id if skill else record.skills[name].id
    wanted = {path: [one] for path, one in skill.hashes.items()} if skill else {}
    both = {path: sorted({*written.get(path, ()), *one}) for path, one in wanted.items()}
    pulled.note(root, record, name, Pulled(asset, written | both))
    folders.apply(folder, changes, contents)
    folders.drop_empty(folder, [path for path in written if path not in wanted])
    # A folder in which someone's own files remain can take the skill again.
    pulled.note(root, record, name, Pulled(asset, wanted) if folder.exists() else None)
