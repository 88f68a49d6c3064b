"""What a source signs in with. It is kept for one host, and never given back."""

from dataclasses import dataclass
from typing import Any, Self

from django.utils.translation import gettext as _

from hub.db.encryption import SecretChanged, decrypt, encrypt
from hub.errors import Invalid
from hub.sources.git.addresses import Address, origin_of
from hub.sources.git.keys import make_key, read_host_key, read_key
from hub.sources.models import Source


@dataclass(frozen=True, repr=False)
class Given:
    """None keeps what is stored. Empty removes a token, makes a new key, and unpins a host."""

    token: str | None = None
    deploy_key: str | None = None
    host_key: str | None = None

    @classmethod
    def taken_from(cls, values: dict[str, Any]) -> Self:
        return cls(*(values.pop(name, None) for name in ("token", "deploy_key", "host_key")))


def _require_fitting(source: Source, given: Given) -> None:
    if given.token and source.over_ssh:
        raise Invalid(_("A token is for an HTTPS URL. SSH takes a deploy key."), "token")
    if given.token and not given.token.isprintable():
        raise Invalid(_("The token holds characters that no token has. Copy it again."), "token")
    if (given.deploy_key or given.host_key) and not source.over_ssh:
        reason = _("Keys are for an SSH URL, such as git@example.com:owner/repository.git.")
        raise Invalid(reason, "deploy_key" if given.deploy_key else "host_key")


def _stored(source: Source) -> dict[str, str]:
    keys = {"deploy_key": source.encrypted_key, "host_key": source.host_key}
    return keys | {"token": source.encrypted_token}


def apply(source: Source, given: Given, former_url: str) -> list[str]:
    """To a source that has its new URL. Gives the names of those that changed."""
    _require_fitting(source, given)
    before = _stored(source)
    if origin_of(source.url) != origin_of(former_url):
        source.encrypted_token = source.encrypted_key = source.public_key = source.host_key = ""
        source.key_is_new = False
    if given.token is not None:
        source.encrypted_token = encrypt(given.token)
    if given.host_key is not None:
        source.host_key = read_host_key(given.host_key)
    if source.over_ssh and (given.deploy_key is not None or not source.encrypted_key):
        pair = read_key(given.deploy_key) if given.deploy_key else make_key()
        source.encrypted_key, source.public_key = encrypt(pair.private), pair.public
        source.key_is_new = not given.deploy_key
    return [name for name, value in _stored(source).items() if value != before[name]]


def address_of(source: Source) -> Address:
    try:
        token, key = decrypt(source.encrypted_token), decrypt(source.encrypted_key)
    except SecretChanged:
        reason = (
            _("The deploy key cannot be read since HUB_SECRET_KEY changed. Give or make a new one.")
            if source.over_ssh
            else _("The token cannot be read since HUB_SECRET_KEY changed. Enter it again.")
        )
        raise Invalid(reason) from None
    return Address(source.url, source.branch, source.folder, token, key, source.host_key)
