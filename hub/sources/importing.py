"""Hand the files of a commit to the importer, as an upload of that folder would."""

import io
from collections.abc import Sequence
from itertools import accumulate

from django.utils.translation import gettext as _

from assets.models import Asset
from hub.accounts.actors import Actor
from hub.db.queries import named
from hub.errors import Forbidden, Invalid
from hub.importers.actions import import_files, start_import
from hub.importers.models import Import, ImportedFile
from hub.importers.uploads import Upload, group_skills
from hub.sources.git.addresses import label_of
from hub.sources.git.fetching import Snapshot
from hub.sources.git.trees import File, LeftOut
from hub.sources.models import Source

MANIFEST = "skill.md"


def _upload(path: str, file: File) -> Upload:
    return Upload(path, file.size, lambda: io.BytesIO(file.read()))


def _wiki(actor: Actor, source: Source) -> Asset | None:
    """The one that earlier runs wrote to. The team's is changed only by a source that shares."""
    wiki = source.assets.filter(kind=Asset.Kind.WIKI).first()
    if wiki is None or source.kind == Source.Kind.SKILL or (wiki.shared and not source.share):
        return None
    if not Asset.objects.restrict(actor).filter(pk=wiki.pk).exists():
        raise Forbidden(_("You may no longer read the wiki that this source writes to."))
    return wiki


def _kind(source: Source, files: dict[str, File]) -> str:
    """A wiki stays one when a SKILL.md turns up in it, and skills stay skills without one."""
    if source.kind:
        return source.kind
    if source.imported_as == source.recipe and (earlier := source.assets.first()):
        return earlier.kind
    is_vault = any(path.split("/")[1] == ".obsidian" for path in files)
    has_skills = any(path.lower().endswith(f"/{MANIFEST}") for path in files)
    return Source.Kind.SKILL if has_skills and not is_vault else Source.Kind.WIKI


def _wiki_name(actor: Actor, source: Source, folder: str) -> str:
    """`repository/folder`, and more of its URL if another repository's wiki has that name."""
    parts = label_of(source.url).split("/")[::-1]
    repos = accumulate(parts, lambda name, above: f"{above}/{name}")
    names = ["/".join(filter(None, [repo, folder]))[-180:] for repo in repos]
    others = Source.objects.filter(membership__team=actor.team).exclude(pk=source.pk)
    wikis = Asset.objects.restrict(actor).filter(kind=Asset.Kind.WIKI)
    for name in names:
        feeding = others.filter(assets__in=wikis.filter(named(name)))
        if all((one.label, one.branch) == (source.label, source.branch) for one in feeding):
            return name
        if source.branch and any(one.label == source.label for one in feeding):
            return f"{name} ({source.branch})"[:200]
    return f"{names[-1]} ({source.pk[-6:]})"


def _skill_files(files: dict[str, File]) -> tuple[list[Upload], list[LeftOut]]:
    """Without the rest of the repository, and without the links that repositories keep to their
    own skills for each client: those would be taken for other skills of the same name."""
    skills, _loose = group_skills(_upload(path, file) for path, file in files.items())
    first: dict[str, str] = {}
    uploads, twins = [], []
    for skill in sorted(skills, key=lambda skill: files[skill.manifest.path].linked):
        own, manifest = [skill.manifest, *skill.resources.values()], files[skill.manifest.path]
        original = first.setdefault(manifest.origin, skill.manifest.path)
        if original != skill.manifest.path and all(files[one.path].linked for one in own):
            reason = _("It is a link to the same skill as %(path)s.") % {"path": original}
            twins.append(LeftOut(skill.manifest.path, reason))
        else:
            uploads += own
    return uploads, twins


def _report(run: Import, left_out: Sequence[LeftOut]) -> None:
    skipped = ImportedFile.Result.SKIPPED
    rows = [ImportedFile(run=run, path=e.path, result=skipped, detail=e.reason) for e in left_out]
    ImportedFile.objects.bulk_create(rows, 500)


def import_snapshot(source: Source, snapshot: Snapshot) -> Import:
    actor, repository = Actor(source.membership), label_of(source.url)
    top = (snapshot.folder or repository).rpartition("/")[2]
    files = {f"{top}/{e.path}": e for e in snapshot.entries if isinstance(e, File)}
    left_out = [
        LeftOut(f"{top}/{e.path}", e.reason) for e in snapshot.entries if isinstance(e, LeftOut)
    ]
    unreadable = [entry.path for entry in left_out]
    kind, name, wiki = _kind(source, files), source.name, None
    if kind == Source.Kind.SKILL:
        uploads, twins = _skill_files(files)
        left_out += twins
    else:
        uploads = [_upload(path, file) for path, file in files.items()]
        wiki, name = _wiki(actor, source), name or _wiki_name(actor, source, snapshot.folder)
    if not uploads:
        reason = _("There is no SKILL.md here.") if files else _("There are no files here.")
        raise Invalid(" ".join([reason, *(f"{e.path}: {e.reason}" for e in left_out[:3])]))
    run = start_import(
        actor,
        kind=kind,
        name=name,
        asset=wiki.pk if wiki else "",
        source=source.pk,
        note=f"{repository} at {snapshot.commit}",
        share=source.share,
        open_to_agents=source.open_to_agents,
        prune=source.prune,
        unreadable=unreadable,
    )
    import_files(actor, run, uploads)
    _report(run, left_out)
    return run
