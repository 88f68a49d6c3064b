from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from hub.accounts.actions.keys import create_key, keys, revoke_key
from hub.accounts.actions.members import time_zones, update_own_settings
from hub.accounts.actions.users import set_password
from hub.accounts.actors import Actor
from hub.addresses import base_url
from hub.api.routes.keys import KeyIn
from hub.api.routes.team import MeIn
from hub.db.queries import find
from hub.errors import Invalid
from hub.web.pages import action, address, done, page, read, shown_once
from hub.web.zones import zone_of


def _account_page(request: HttpRequest, actor: Actor, token: str = "") -> HttpResponse:
    own = keys(actor).filter(membership=actor.membership, revoked_at=None)
    context = {"keys": own.order_by("-created_at"), "token": token, "url": base_url(request)}
    context |= {"zones": time_zones(), "zone": actor.membership.time_zone or zone_of(request).key}
    return render(request, "account.html", context)


@page
def account(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _account_page(request, actor)


@action
def change(request: HttpRequest, actor: Actor) -> HttpResponse:
    update_own_settings(actor, **read(MeIn, request.POST))
    return done(request, _("Saved."), address(actor, "account"))


@action
def password(request: HttpRequest, actor: Actor) -> HttpResponse:
    user = actor.user
    proven = request.session.get("by_link") or not user.has_usable_password()
    if not proven and not user.check_password(request.POST.get("current", "")):
        raise Invalid(_("The current password is wrong."), "current")
    set_password(user, request.POST.get("password", ""))
    request.session.pop("by_link", None)
    update_session_auth_hash(request, user)
    return done(request, _("Your password is set."), address(actor, "account"))


@action
def new_key(request: HttpRequest, actor: Actor) -> HttpResponse:
    _key, token = create_key(actor, **read(KeyIn, request.POST, agent=None))
    return shown_once(_account_page(request, actor, token))


@action
def revoke(request: HttpRequest, actor: Actor, id: str) -> HttpResponse:
    key = find(keys(actor), pk=id)
    revoke_key(actor, key)
    if key.agent:
        return done(request, _("Revoked."), address(actor, "agent", key.agent.name))
    own = key.membership_id == actor.membership.pk
    return done(request, _("Revoked."), address(actor, "account" if own else "members"))
