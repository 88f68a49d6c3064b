from django.db import connection
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from assets.access import Action
from assets.models import Asset
from assets.models.assets import asset_ids
from hub.accounts.actors import Actor, require_writer
from hub.db.queries import find
from hub.errors import Forbidden


def find_asset(actor: Actor, asset_id: str, field: str | None = None) -> Asset:
    return find(Asset.objects.restrict(actor).select_related("owner"), field, pk=asset_id)


def may(actor: Actor, action: Action, asset: Asset) -> bool:
    # Every write asks several times, and compiling `restrict` takes longer than running it.
    allowed = asset_ids(actor, action)
    with connection.cursor() as cursor:
        text = f"SELECT 1 FROM ({allowed.sql}) AS allowed (id) WHERE id = %s"
        cursor.execute(text, [*allowed.params, asset.pk])
        return cursor.fetchone() is not None


def require(actor: Actor, action: Action, asset: Asset) -> None:
    if may(actor, action, asset):
        return
    find_asset(actor, asset.pk)
    require_writer(actor)
    if not asset.shared:
        raise Forbidden(_("Only the owner may do this to a private asset, in person."))
    reasons = {
        "publish": _("Only a reviewer or an admin may do this to a shared asset, in person."),
        "withdraw": _("Only the owner, a reviewer or an admin may withdraw this, in person."),
        "manage": _("Only the owner or an admin may change who reads this asset, in person."),
        "purge": _("Only an admin may purge from a shared asset, in person."),
    }
    raise Forbidden(reasons[action])


def lock_asset(asset: Asset) -> None:
    """Changes to one asset take turns. Lock before checking, and before locking anything else."""
    asset.refresh_from_db(from_queryset=Asset.objects.select_for_update(no_key=True))


def require_unchecked(actor: Actor, asset: Asset) -> None:
    """For changes that reach agents but are no proposal: renaming, and restoring."""
    require(actor, "publish", asset)
    if asset.shared and actor.team.require_second_person and not actor.is_admin:
        raise Forbidden(_("While the team requires a second person, only an admin may do this."))


def lock_assets(assets: QuerySet[Asset]) -> None:
    """For a transaction that will change several: all first, and always in the same order."""
    list(assets.select_for_update(no_key=True, of=["self"]).order_by("pk").values_list("pk"))
