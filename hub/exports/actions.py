"""Export assets as a ZIP.

It is written to a temporary file and sent from there. So the snapshot lasts no longer than the
writing, however slow the reader, and a failure is an error rather than half an archive.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from django.db import connection, transaction
from django.utils.translation import gettext as _

from assets.models import Asset, Entry, Revision
from hub.accounts.actions.roles import named_roles
from hub.accounts.actors import Actor
from hub.audit.actions import record
from hub.db.queries import named
from hub.errors import Forbidden, Invalid, NotFound
from hub.exports import layout, notes
from hub.exports.layout import as_json, stated
from hub.exports.records import Records, exported_id
from hub.exports.writing import Add, file_names, spooled, with_content, write_asset
from hub.exports.zipping import Zip, writing_zip
from hub.text.filenames import Names, label

_LEFT_OUT = (
    "It holds what {person} could read. Other people's private assets and conversations are not "
    "in it, even in an admin's export. Neither are versions from before someone else shared an "
    "asset, purged text, waiting proposals, tasks, feedback, keys or passwords."
)
_KEEP_BYTES = b"# Keeps git from converting line endings.\n* -text\n"


@dataclass(frozen=True)
class Export:
    name: str
    file: IO[bytes]  # the reader closes it


@contextmanager
def _snapshot(out: IO[bytes]) -> Iterator[Zip]:
    outermost = not connection.in_atomic_block
    try:
        with transaction.atomic(), writing_zip(out) as archive:
            if outermost:
                with connection.cursor() as cursor:
                    cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield archive
    except BaseException:
        out.close()
        raise


def _named(actor: Actor, wanted: str) -> Asset:
    listed = Asset.objects.listed(actor)
    found = list(listed.filter(pk=wanted) or listed.filter(named(wanted)).order_by("created_at"))
    if not found:
        raise NotFound(_("No such asset: %(name)s") % {"name": wanted}, "asset")
    if len(found) > 1:
        choices = ", ".join(f"{one.pk} ({one.kind}, {one.visibility})" for one in found[:10])
        reason = _("Several assets are called %(name)s. Give an id: %(ids)s")
        raise Invalid(reason % {"name": wanted, "ids": choices}, "asset")
    return found[0]


def _write_team(add: Add, records: Records, whole: bool) -> list[str]:
    """Returns links to the agents. Of a part, only the agents and roles that it names."""
    team, names, links = records.actor.team, Names(), []
    agents = [records.agent(one) for one in team.agents.all()]
    agents = [one for one in agents if whole or one["name"] in records.named_agents]
    roles = [records.role(one) for one in named_roles(team)]
    roles = [one for one in roles if whole or one["name"] in records.named_roles]
    for listed in (agents, roles):
        listed.sort(key=lambda one: one["name"])
    for agent in agents:
        path = names.note(layout.AGENTS, agent["name"])
        add(f"{path}.md", notes.note(agent | {"prompt": None}, agent["prompt"]))
        links.append(notes.link(path, agent["name"]))
    values = {
        "require_second_person": team.require_second_person if whole else None,
        "agents": [stated(one) for one in agents],
        "roles": [stated(one) for one in roles],
    }
    add(layout.TEAM, as_json(values))
    return links


def _write(archive: Zip, actor: Actor, assets: list[Asset], whole: bool) -> None:
    records, names = Records(actor, [asset.pk for asset in assets]), Names()
    folders = {asset: names.note(layout.FOLDERS[asset.kind], asset.name) for asset in assets}
    left_out = _LEFT_OUT.format(person=actor.user.username)
    with spooled(archive.add, layout.CHECKSUMS) as checksums:

        def add(path: str, content: bytes | IO[bytes]) -> None:
            checksums.write(f"{archive.add(path, content)}  {path}\n".encode())

        marker = {
            "format": layout.FORMAT,
            "team": actor.team.slug,
            "exported_by": actor.user.username,
            "only": None if whole else exported_id(assets[0]) or assets[0].purpose,
            "note": left_out,
        }
        add(layout.MARKER, as_json(marker))
        for asset, folder in folders.items():
            write_asset(add, records, asset, folder)
        agents = _write_team(add, records, whole)
        body = f"# {notes.one_line(actor.team.name)}\n\nAn export of Memory Hub. {left_out}\n"
        for kind, top in layout.FOLDERS.items():
            own = [notes.link(path, one.name) for one, path in folders.items() if one.kind == kind]
            body += notes.section(top.capitalize(), own)
        add(layout.INDEX, (body + notes.section("Agents", agents)).encode())
        # Not at the top, where a repository may have one of its own.
        tops = {layout.HISTORY, *(layout.FOLDERS[asset.kind] for asset in assets)}
        for top in sorted(tops | ({layout.AGENTS} if agents else set())):
            add(f"{top}/.gitattributes", _KEEP_BYTES)


def export_assets(actor: Actor, wanted: str = "") -> Export:
    """This asset, by id or name; or else all that the actor may read. A read-only key will do."""
    if not actor.in_person:
        if wanted:
            _named(actor, wanted)
        raise Forbidden(_("Only a person may export history and access, not an agent."))
    out = tempfile.TemporaryFile()  # noqa: SIM115
    with _snapshot(out) as archive:
        everything = Asset.objects.listed(actor).order_by("created_at", "pk")
        assets = [_named(actor, wanted)] if wanted else list(everything)
        _write(archive, actor, assets, whole=not wanted)
    if wanted:
        return _noted(actor, assets[0], out)
    record(actor, "team.export", actor.team.slug)  # no count: it would tell of private assets
    return Export(label(actor.team.slug), out)


def _noted(actor: Actor, asset: Asset, out: IO[bytes]) -> Export:
    record(actor, "asset.export", asset.pk, asset.name, asset.pk, version=asset.version)
    return Export(label(asset.name), out)


def export_files(actor: Actor, wanted: str) -> Export:
    """An asset's live files as they came, in a folder of its name."""
    out = tempfile.TemporaryFile()  # noqa: SIM115
    with _snapshot(out) as archive:
        asset = _named(actor, wanted)
        if asset.kind == Asset.Kind.CHAT:
            raise Invalid(_("Chat memory does not consist of files."))
        live = Revision.objects.restrict(actor).live().filter(asset=asset)
        if asset.kind == Asset.Kind.SKILL and not live.filter(entry__kind=Entry.Kind.SKILL):
            raise NotFound(_("This skill has no live SKILL.md."))
        names, folder = file_names(live), label(asset.name)
        files = live.filter(entry__kind__in=layout.FILE_KINDS).only("entry").order_by("entry__path")
        for revision, text, data in with_content(files):
            content = text.encode() if data is None else data
            archive.add(f"{folder}/{names[revision.entry_id]}", content)
    return _noted(actor, asset, out)
