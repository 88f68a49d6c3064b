"""What GitHub, GitLab, Gitea, Forgejo and Bitbucket send, and how each of them signs it."""

import base64
import hmac
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote_to_bytes

from django.utils.translation import gettext as _

from hub.errors import Invalid

_PREFIX = "whsec_"
_FORM = b"payload="
# By header, what comes before the digest.
_SIGNATURES = {
    "X-Hub-Signature-256": "sha256=",
    "X-Hub-Signature": "sha256=",
    "X-Gitea-Signature": "",
    "X-Forgejo-Signature": "",
}
_PUSHES = {
    "X-GitHub-Event": ("push",),
    "X-Gitea-Event": ("push",),
    "X-Forgejo-Event": ("push",),
    "X-Gitlab-Event": ("Push Hook", "Tag Push Hook"),
    "X-Event-Key": ("repo:push", "repo:refs_changed"),
}


def new_secret() -> str:
    """In the only form that GitLab takes for a signing token. The others take any text."""
    return _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


@dataclass(frozen=True)
class Push:
    commits: dict[str, str]  # by ref; what each points at now
    default: str  # the ref of the default branch, where the host tells


def _commits(event: Any) -> dict[str, str]:
    if "ref" in event:
        return {event["ref"]: event.get("after", "")}
    if "changes" in event:  # Bitbucket Data Center
        return {change["refId"]: change["toHash"] for change in event["changes"]}
    found = {}
    for change in event["push"]["changes"]:  # Bitbucket Cloud
        new = change["new"]
        ref = new or change["old"]
        space = "heads" if ref["type"] == "branch" else "tags"
        found[f"refs/{space}/{ref['name']}"] = new["target"]["hash"] if new else ""
    return found


@dataclass(frozen=True)
class Delivery:
    headers: Mapping[str, str]  # in any case
    body: bytes

    @cached_property
    def _payload(self) -> bytes:
        """The JSON, which may come as a form's one field."""
        if not self.body.startswith(_FORM):
            return self.body
        return unquote_to_bytes(self.body.removeprefix(_FORM).replace(b"+", b" "))

    def _header(self, name: str) -> bytes:
        return self.headers.get(name, "").encode(errors="replace")

    def is_signed_with(self, secret: str) -> bool:
        pairs = [(self._header("X-Gitlab-Token"), secret.encode())]
        for signed in {self.body, self._payload}:  # of a form, Gitea signs only the field
            digest = hmac.digest(secret.encode(), signed, "sha256").hex()
            pairs += [(self._header(n), f"{p}{digest}".encode()) for n, p in _SIGNATURES.items()]
        # GitLab's signature. Its age is not checked, as a replay can only have the branch read.
        parts = self._header("Webhook-Id"), self._header("Webhook-Timestamp"), self.body
        key = base64.b64decode(secret.removeprefix(_PREFIX))
        own = b"v1," + base64.b64encode(hmac.digest(key, b".".join(parts), "sha256"))
        pairs += [(given, own) for given in self._header("Webhook-Signature").split()]
        return sum(hmac.compare_digest(*pair) for pair in pairs) > 0

    def push(self) -> Push | None:
        """None for a ping, or any other event."""
        if not any(self.headers.get(name) in events for name, events in _PUSHES.items()):
            return None
        try:
            event = json.loads(self._payload)
            about = event.get("project") or event.get("repository") or {}
            default = about.get("default_branch")
            return Push(_commits(event), f"refs/heads/{default}" if default else "")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Invalid(_("The body is not a push event in JSON.")) from None
