from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from hub.accounts.actions.users import set_password
from hub.accounts.models import Link, Team, User
from hub.operator.people import setup_link, sign_in_link

PASSWORD = "plum orchard ladder"
ACCOUNT = {"username": "ada", "password": PASSWORD}


@pytest.mark.parametrize("field", [{"password": "short"}, {"team": "!!!"}, {"username": "a/b"}])
def test_a_refused_set_up_stores_nothing_and_keeps_the_link(db, client, field):
    link = setup_link("")
    assert client.post(link, ACCOUNT | {"team": "Acme"} | field).status_code == 400
    assert not User.objects.exists() and not Team.objects.exists()
    assert client.post(link, ACCOUNT | {"team": "Acme"}).url == "/t/acme/"
    assert User.objects.get().memberships.get().role == "admin"
    assert setup_link("") is None


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/t/acme/library", "/t/acme/library"), ("//example.com/", "/"), ("library", "/")],
)
def test_sign_in_leads_only_to_the_hub(owner, client, wanted, reached):
    set_password(owner.user, PASSWORD)
    response = client.post(f"/sign-in?next={wanted}", {"username": "Olive", "password": PASSWORD})
    assert response.url == reached


def test_a_sign_in_link_works_once_and_may_set_a_password(owner, client):
    set_password(owner.user, "the forgotten phrase")
    link = sign_in_link(owner.membership, "")
    Client().head(link)
    assert client.get(link).url == "/t/acme/"
    assert Client().get(link).status_code == 404

    assert client.post("/t/acme/account/password", {"password": PASSWORD}).status_code == 303
    again = client.post("/t/acme/account/password", {"password": "yet another phrase"})
    assert "current password is wrong" in again.text
    assert User.objects.get(pk=owner.user.pk).check_password(PASSWORD)


def test_an_invitation_works_once_with_its_role(admin, client):
    url = admin.post("/invitations", {"role": "reviewer"})["url"]
    assert "already in this team" in admin.browser.post(url).text
    assert "name is taken" in client.post(url, ACCOUNT | {"username": "ADAM"}).text
    assert client.post(url, ACCOUNT).url == "/t/acme/"
    assert admin.team.memberships.get(user__username="ada").role == "reviewer"
    assert Client().get(url).status_code == 404


def test_an_invitation_expires(admin, client):
    url = admin.post("/invitations", {"role": "member"})["url"]
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.post(url, ACCOUNT).status_code == 404


def test_a_person_switches_between_their_teams(admin, outsider):
    outsider.browser.post(admin.post("/invitations", {"role": "member"})["url"])
    page = outsider.browser.get("/t/acme/").text
    assert 'href="/t/rival/"' in page
    assert outsider.browser.get("/").url == "/t/acme/"


def test_a_form_from_another_site_is_refused(admin):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin.user)
    assert client.post("/t/acme/invitations", {"role": "admin"}).status_code == 403
    assert not Link.objects.exists()


def test_a_foreign_host_name_is_refused(db, client):
    response = client.get("/sign-in", headers={"Host": "elsewhere.example"})
    assert response.status_code == 400 and "HUB_PUBLIC_URL" in response.text


def test_cookies_with_a_nul_are_no_sign_in(client, owner, settings):
    names = (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME, "django_language", "messages")
    cookies = "; ".join(rf'{name}="abcdefghij\000klm"' for name in names)
    assert client.get("/t/acme/", HTTP_COOKIE=cookies).url.startswith("/sign-in")
    assert client.get("/sign-in", HTTP_COOKIE=cookies).status_code == 200
