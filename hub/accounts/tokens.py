import hashlib
import secrets


def new_token(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(token: str) -> str:
    # A token has 256 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode()).hexdigest()
