"""Find a skill by the format's id or by its name, and describe it in the format's words."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from assets.actions.bindings import binding_pins, own_bindings
from assets.kinds.skill.finding import OpenSkill, open_skill
from assets.models import Asset, Entry, Revision
from assets.models.entries import Pins
from hub.accounts.actors import Actor
from hub.compat.skills.extras import METADATA, noted
from hub.compat.wire import Data
from hub.db.queries import named
from hub.errors import Conflict, Invalid, NotFound

_HUB, _WIRE = "ast_", "skl-"


def skill_id(asset_id: str) -> str:
    return _WIRE + asset_id.removeprefix(_HUB)


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def pins_of(actor: Actor) -> Pins:
    return binding_pins(actor, own_bindings(actor))


def skill_asset(actor: Actor, id: str) -> Asset:
    """The hub's own id of the asset will do too."""
    pk = _HUB + id.removeprefix(_WIRE) if id.startswith(_WIRE) else id
    skills = Asset.objects.restrict(actor).filter(pk=pk, kind=Asset.Kind.SKILL)
    if (asset := skills.first()) is None:
        raise NotFound(_("No such skill."))
    return asset


def open_version(actor: Actor, asset: Asset, version: int | None = None) -> OpenSkill:
    """Without a version, the one that the agent's binding pins, or else the newest."""
    try:
        return open_skill(actor, asset.pk, version)
    except Invalid as error:
        raise NotFound(error.message) from None


def own_namesake(actor: Actor, name: str) -> Asset | None:
    """The live skill of this name that the person and agent pair has made."""
    live = Revision.objects.restrict(actor).live().filter(entry__kind=Entry.Kind.SKILL)
    own = live.filter(named(name, "title"), asset__owner=actor.user, asset__agent=actor.agent)
    manifest = own.select_related("asset").order_by("pk").first()
    return manifest.asset if manifest else None


def named_asset(actor: Actor, name: str) -> Asset:
    try:
        return own_namesake(actor, name) or open_skill(actor, name).asset
    except Conflict as error:  # its message has the ids to choose from
        raise Invalid(error.message) from None


def for_summaries(manifests: QuerySet[Revision]) -> QuerySet[Revision]:
    found = manifests.select_related("asset__owner", "asset__agent").defer("text", "data")
    return found.prefetch_related("evidence")


def summary(actor: Actor, manifest: Revision, version: int, at: datetime | None = None) -> Data:
    """`at` is when that version was made, if the caller has it at hand."""
    asset = manifest.asset
    if at is None and version != asset.version:
        at = asset.versions.filter(number=version).values_list("created_at", flat=True).first()
    metadata = noted(METADATA, manifest.evidence.all())
    return {
        "skill_id": skill_id(asset.pk),
        "name": manifest.title,
        "description": manifest.summary,
        "version": version,
        "is_head": version == asset.version,
        "status": "active",
        "owner_user_id": asset.owner.username if asset.owner else "",
        "owner_agent_id": asset.agent.name if asset.agent else "",
        "team_id": actor.team.slug,
        "task_id": "",
        "created_at_ms": milliseconds(asset.created_at),
        "updated_at_ms": milliseconds(at or asset.updated_at),
    } | ({"metadata": metadata} if metadata else {})
