"""Ways in: password, one-time links, and a first team."""

from django.contrib import auth
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.i18n import set_language

from assets.actions.assets import found_team
from hub.accounts.actions.links import accept_invitation, find_link, spend_link
from hub.accounts.actions.users import create_user
from hub.accounts.models import Link, User
from hub.api.shapes.fields import Input, Text
from hub.db.queries import named
from hub.errors import HubError, Invalid, NotFound
from hub.web.pages import public, read, signed_in


class AccountIn(Input):
    username = Text(max_length=64)
    password = Text(max_length=1000, trim_whitespace=False)


class TeamNameIn(Input):
    team = Text(max_length=100)


def _form(
    request: HttpRequest, template: str, error: HubError | None = None, **context: object
) -> HttpResponse:
    context |= {"error": error, "typed": request.POST}
    return render(
        request, f"entrance/{template}.html", context, status=error.status if error else 200
    )


@signed_in("GET")
def start(request: HttpRequest, user: User) -> HttpResponse:
    slugs = list(user.memberships.order_by("pk").values_list("team__slug", flat=True))
    if not slugs:
        return redirect("new-team")
    last = request.session.get("team")
    return redirect("home", last if last in slugs else slugs[0])


@public("GET", "POST")
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _form(request, "sign_in", nobody_yet=not User.objects.exists())
    typed = request.POST.get("username", "").strip()
    known = User.objects.filter(named(typed, "username")).values_list("username", flat=True).first()
    password = request.POST.get("password", "")
    user = auth.authenticate(request, username=known or typed, password=password)
    if user is None:
        return _form(request, "sign_in", Invalid(_("The name or the password is wrong.")))
    auth.login(request, user)
    wanted = request.GET.get("next", "")
    safe = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return redirect(wanted if safe else "/")


@public("POST")
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


@public("GET")
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    link = find_link(Link.Purpose.SIGN_IN, token)
    assert link.user is not None and link.team is not None
    if request.method == "GET":  # a HEAD is some program's look ahead
        spend_link(link)
        auth.login(request, link.user)
        request.session["by_link"] = True  # the way back in for one who forgot their password
    return redirect("home", link.team.slug)


@public("GET", "POST")
def setup(request: HttpRequest, token: str) -> HttpResponse:
    link = find_link(Link.Purpose.SETUP, token)
    if request.method != "POST":
        return _form(request, "setup")
    try:
        with transaction.atomic():
            spend_link(link)
            user = create_user(**read(AccountIn, request.POST))
            membership = found_team(read(TeamNameIn, request.POST)["team"], user)
    except NotFound:
        raise
    except HubError as error:
        return _form(request, "setup", error)
    auth.login(request, user)
    return redirect("home", membership.team.slug)


@public("GET", "POST")
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    link = find_link(Link.Purpose.INVITE, token)
    user = request.user if isinstance(request.user, User) else None
    # An admin who tries their own link must not use it up.
    member = user is not None and user.memberships.filter(team=link.team).exists()
    if request.method != "POST" or member:
        return _form(request, "invitation", link=link, member=member)
    try:
        with transaction.atomic():
            joining = user or create_user(**read(AccountIn, request.POST))
            membership = accept_invitation(link, joining)
    except HubError as error:
        return _form(request, "invitation", error, link=link)
    if user is None:
        auth.login(request, joining)
    return redirect("home", membership.team.slug)


@signed_in("GET", "POST")
def new_team(request: HttpRequest, user: User) -> HttpResponse:
    context = {"has_team": user.memberships.exists()}
    if request.method != "POST":
        return _form(request, "new_team", None, **context)
    try:
        membership = found_team(read(TeamNameIn, request.POST)["team"], user)
    except HubError as error:
        return _form(request, "new_team", error, **context)
    return redirect("home", membership.team.slug)


language = public("POST")(set_language)
