from django.http import HttpRequest
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from hub.accounts.actions.keys import authenticate
from hub.accounts.actors import Actor
from hub.accounts.models import Door, Key, User
from hub.errors import Unauthorized


def bearer_token(request: HttpRequest) -> str:
    scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized(_("Send a key as “Authorization: Bearer KEY”."))
    return token.strip()


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, tuple[Actor, Key]]:
        token = bearer_token(request)
        if (hook := request.headers.get("X-Hub-Hook")) is not None:
            actor, key = authenticate(token, Door.HOOK, hook)
        else:
            program = request.headers.get("User-Agent", "").partition("/")[0]
            actor, key = authenticate(token, Door.REST, program)
        return actor.user, (actor, key)


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
