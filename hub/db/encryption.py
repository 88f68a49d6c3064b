"""Credentials at rest, under a key that is derived from HUB_SECRET_KEY."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.conf import settings


class SecretChanged(Exception):
    """The text was encrypted under another HUB_SECRET_KEY."""


def _fernet() -> Fernet:
    key = HKDF(SHA256(), 32, salt=None, info=b"credentials").derive(settings.SECRET_KEY.encode())
    return Fernet(base64.urlsafe_b64encode(key))


def encrypt(text: str) -> str:
    """Empty stays empty, so that a row shows whether it has a credential."""
    return text and _fernet().encrypt(text.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return stored and _fernet().decrypt(stored).decode()
    except InvalidToken:
        raise SecretChanged from None
