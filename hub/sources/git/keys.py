"""Deploy keys and host keys, as people paste them. No message here quotes what was given."""

import base64
import hashlib
import re
import textwrap
from contextlib import suppress
from dataclasses import dataclass, field

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from django.utils.translation import gettext as _

from hub.errors import Invalid

_ARMOUR = re.compile(r"-----BEGIN ([A-Z ]*PRIVATE KEY)-----(.*?)-----END \1-----", re.DOTALL)
_PUBLIC = re.compile(r"(?:ssh-(?:ed25519|rsa)|ecdsa-sha2-nistp\d{3})\s+AAAA[A-Za-z0-9+/]+=*")
_FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}(?![A-Za-z0-9+/])")
_CURVES = (ec.SECP256R1, ec.SECP384R1, ec.SECP521R1)

PrivateKey = ed25519.Ed25519PrivateKey | rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey


@dataclass(frozen=True)
class KeyPair:
    """In OpenSSH's formats."""

    public: str
    private: str = field(repr=False)


def _pair(key: PrivateKey) -> KeyPair:
    encoding, plain = serialization.Encoding, serialization.NoEncryption()
    public = key.public_key().public_bytes(encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    private = key.private_bytes(encoding.PEM, serialization.PrivateFormat.OpenSSH, plain)
    return KeyPair(f"{public.decode()} memory-hub", private.decode())


def make_key() -> KeyPair:
    return _pair(ed25519.Ed25519PrivateKey.generate())


def _why_no_key(pasted: str) -> str:
    if "PuTTY-User-Key-File" in pasted:
        return _("This key is in PuTTY's format. Export it as an OpenSSH key.")
    if "PRIVATE KEY" in pasted:
        return _("The key is cut off or damaged. Copy all of it, with its BEGIN and END lines.")
    if _PUBLIC.search(pasted) or "PUBLIC KEY" in pasted:
        return _("This is a public key. Give the private one: the file without .pub.")
    return _("This is not a private key. Give one in OpenSSH or PEM format.")


def _usable_types() -> str:
    return _("Give an Ed25519, ECDSA or RSA key that needs no hardware.")


def _locked() -> Invalid:
    reason = _("The key has a passphrase. Give one without, or let the hub make a key.")
    return Invalid(reason, "deploy_key")


def read_key(pasted: str) -> KeyPair:
    """Its lines may be indented, joined, or end in any way, even in a written `\\n`."""
    if not (found := _ARMOUR.search(pasted)):
        raise Invalid(_why_no_key(pasted), "deploy_key")
    label, body = found.groups()
    if "ENCRYPTED" in label or "Proc-Type" in body:
        raise _locked()
    lines = textwrap.wrap(re.sub(r"\s|\\[rn]", "", body), 64)
    armoured = "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"])
    key: object
    try:
        if "OPENSSH" in label:
            key = serialization.load_ssh_private_key(armoured.encode(), None)
        else:
            key = serialization.load_pem_private_key(armoured.encode(), None)
    except TypeError:
        raise _locked() from None
    except ValueError:
        raise Invalid(_why_no_key(pasted), "deploy_key") from None
    except UnsupportedAlgorithm:  # also when a lost line garbles the name of its type
        reason = _("The key is damaged, or of a type that the hub cannot read.")
        raise Invalid(f"{reason} {_usable_types()}", "deploy_key") from None
    if isinstance(key, ed25519.Ed25519PrivateKey | rsa.RSAPrivateKey) or (
        isinstance(key, ec.EllipticCurvePrivateKey) and isinstance(key.curve, _CURVES)
    ):
        return _pair(key)
    raise Invalid(_usable_types(), "deploy_key")


def read_host_key(pasted: str) -> str:
    """Its fingerprint, from that or from a line of `known_hosts` or a `.pub` file."""
    if not pasted.strip():
        return ""
    if found := _FINGERPRINT.search(pasted):
        return found[0]
    if found := _PUBLIC.search(pasted):
        with suppress(ValueError, UnsupportedAlgorithm):
            serialization.load_ssh_public_key(found[0].encode())
            digest = hashlib.sha256(base64.b64decode(found[0].split()[1])).digest()
            return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"
    reason = _("Give the host's fingerprint, which starts with SHA256:, or its public key.")
    raise Invalid(reason, "host_key")
