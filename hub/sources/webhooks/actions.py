"""A delivery decides only whether a source runs. What is fetched is the source's own setting."""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from hub.accounts.actors import Actor
from hub.audit.actions import record
from hub.db.encryption import SecretChanged, decrypt, encrypt
from hub.errors import Unauthorized
from hub.sources import schedule
from hub.sources.actions import audited, take_turn
from hub.sources.models import Source
from hub.sources.webhooks.deliveries import Delivery, Push, new_secret


def _set_secret(actor: Actor, source: Source, secret: str, event: str) -> None:
    source = take_turn(actor, source)
    source.encrypted_webhook_secret, source.delivered_at = encrypt(secret), None
    source.save(update_fields=["encrypted_webhook_secret", "delivered_at"])
    record(actor, event, source.pk, audited(source))


@transaction.atomic
def renew_webhook(actor: Actor, source: Source) -> str:
    """Its new secret, which cannot be had again. An earlier one stops working."""
    _set_secret(actor, source, secret := new_secret(), "source.webhook_on")
    return secret


@transaction.atomic
def remove_webhook(actor: Actor, source: Source) -> None:
    _set_secret(actor, source, "", "source.webhook_off")


def _refused() -> Unauthorized:
    return Unauthorized(_("The signature is wrong, or there is no such webhook."))


def _signed_for(id: str, delivery: Delivery) -> str:
    """The stored secret. A source without one takes as long to refuse as a wrong signature."""
    found = Source.objects.filter(pk=id).values_list("encrypted_webhook_secret", flat=True)
    decoy, secret = encrypt(new_secret()), new_secret()
    stored = found.first() or decoy
    with suppress(SecretChanged):
        secret = decrypt(stored)
    if not delivery.is_signed_with(secret):
        raise _refused()
    return stored


def _is_news(source: Source, push: Push) -> bool:
    if not source.ref:  # only the repository can tell which ref the settings mean
        return True
    if not source.branch and push.default != source.ref and push.default in push.commits:
        return True
    if source.ref not in push.commits:
        return False
    return push.commits[source.ref] != source.commit or source.busy or bool(source.error)


def receive(id: str, delivery: Delivery) -> bool:
    """Whether a run follows."""
    stored, push = _signed_for(id, delivery), delivery.push()
    with transaction.atomic():
        rows = Source.objects.select_for_update().filter(pk=id, encrypted_webhook_secret=stored)
        if (source := rows.first()) is None:
            raise _refused()
        rows.update(delivered_at=timezone.now())
        if push is None or not _is_news(source, push):
            return False
        schedule.queue(source, asked=False, pushed=True)
        return True
