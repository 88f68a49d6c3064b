from collections.abc import Callable
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from hub.accounts.models import Key, Team
from hub.accounts.tokens import digest
from hub.db.locks import lock
from hub.errors import Conflict
from hub.replays.models import Replay

LIFETIME = timedelta(hours=24)


@transaction.atomic
def write_once(
    key: Key, name: str, request: str, write: Callable[[], tuple[int, str]], keep_body: bool
) -> tuple[int, str]:
    """Run `write` and keep its status and body, or give the kept ones. Refusals are not kept."""
    name = digest(name)
    lock("replay", key.pk, name)
    replay = Replay.objects.filter(key=key, name=name).first()
    if replay is None:
        status, body = write()
        Replay.objects.create(
            key=key, name=name, request=request, status=status, body=body if keep_body else None
        )
        return status, body
    if replay.request != request:
        raise Conflict(_("This Idempotency-Key was used for another request."), "Idempotency-Key")
    if replay.body is None:
        raise Conflict(
            _("This request was carried out before, and its answer is not kept."),
            "Idempotency-Key",
        )
    return replay.status, replay.body


def forget_replays(team: Team, mentioning: str) -> None:
    Replay.objects.filter(key__membership__team=team, body__contains=mentioning).update(body=None)


def expire_replays() -> None:
    Replay.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()
