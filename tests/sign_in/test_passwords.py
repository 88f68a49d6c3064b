from datetime import timedelta

import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.test import Client
from django.utils import timezone

from hub.accounts.actions.users import set_password
from hub.accounts.models import Link, User
from hub.audit.models import Event
from hub.jobs.models import Job
from hub.operator.people import sign_in_link
from tests.cast import run_job, run_jobs
from tests.scripted import skip_waits
from tests.sign_in.mailbox import link_in, mail_server
from tests.sign_in.steps import PASSWORD, configure, is_signed_in, settings_for, sign_in

ADDRESS, NEW = "olive@example.com", "quince river lantern"


@pytest.fixture
def server(settings):
    with mail_server() as server:
        url = f"smtp+plain://127.0.0.1:{server.port}?from=hub@example.com"
        configure(settings, HUB_SMTP_URL=url, HUB_PUBLIC_URL="http://testserver")
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        yield server


@pytest.fixture
def confirmed(olive):
    User.objects.filter(pk=olive.user.pk).update(email=ADDRESS)


def save_address(person, email, current=PASSWORD):
    return person.browser.post("/t/acme/account/email", {"email": email, "current": current})


def ask(email=ADDRESS, **headers):
    return Client().post("/reset", {"email": email}, headers=headers)


def next_link(server):
    run_jobs()
    return link_in(server.messages.pop())


def test_a_change_ends_other_sessions_and_open_links(olive, client):
    sign_in(client=client)
    link = sign_in_link(olive.membership, "")
    olive.browser.post("/t/acme/account/password", {"current": PASSWORD, "password": NEW})
    assert is_signed_in(olive.browser) and not is_signed_in(client)
    assert client.get(link).status_code == 404
    assert (sign_in().status_code, sign_in(password=NEW).status_code) == (400, 302)


def test_a_change_ends_a_sign_in_that_is_under_way(olive, client, monkeypatch):
    check = User.check_password

    def check_while_it_changes(user, password):
        set_password(olive.user, NEW)
        return check(user, password)

    monkeypatch.setattr(User, "check_password", check_while_it_changes)
    assert sign_in(client=client).status_code == 302
    assert not is_signed_in(client)


def test_signing_in_survives_the_upgrade_of_a_hash(olive, client, settings):
    older = "django.contrib.auth.hashers.PBKDF2PasswordHasher"
    settings.PASSWORD_HASHERS = [*settings.PASSWORD_HASHERS, older]
    User.objects.update(password=PBKDF2PasswordHasher().encode(PASSWORD, "salt", 1))
    sign_in(client=client)
    assert is_signed_in(client)


def test_an_address_counts_once_its_owner_confirms_it(olive, admin, server):
    assert save_address(olive, ADDRESS, current="wrong").status_code == 400
    assert save_address(olive, ADDRESS).status_code == 303
    link = next_link(server)
    ask()
    assert olive.browser.get(link).status_code == 200
    assert admin.browser.post(link).status_code == 403
    run_jobs()
    assert not server.messages and not User.objects.exclude(email="").exists()

    olive.browser.post(link)
    assert User.objects.get(email=ADDRESS) == olive.user
    assert olive.browser.post(link).status_code == 404
    assert ADDRESS not in str([*Event.objects.values(), *Job.objects.values()])


def test_a_reset_goes_by_a_job_works_once_and_ends_sessions(olive, confirmed, server, client):
    assert is_signed_in(olive.browser)
    ask("Olive@Example.com", Host="localhost")
    assert not server.messages
    run_jobs()
    [message] = server.messages
    assert (message.recipients, message["From"]) == ([ADDRESS], "hub@example.com")
    link = link_in(message)
    assert link.startswith("http://testserver/reset/")
    assert link.rpartition("/")[2] not in str([*Link.objects.values(), *Job.objects.values()])

    assert client.get(link).status_code == 200 and not is_signed_in(client)
    assert client.post(link, {"password": "short"}).status_code == 400
    client.post(link, {"password": NEW})
    assert is_signed_in(client) and not is_signed_in(olive.browser)
    assert sign_in(password=NEW).status_code == 302
    assert Client().post(link, {"password": PASSWORD}).status_code == 404


@pytest.mark.parametrize("email", [ADDRESS, "nobody@example.com"])
def test_asking_is_limited_and_tells_nothing(confirmed, server, email):
    answers = [ask(email) for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert "If an account has this address" in answers[0].text


def test_a_strangers_request_does_not_void_the_persons_link(confirmed, server):
    ask()
    link = next_link(server)
    ask()
    run_jobs()
    assert Client().get(link).status_code == 200
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(link).status_code == 404


def test_a_link_ends_with_the_address_that_it_went_to(olive, confirmed, server):
    ask()
    link = next_link(server)
    ask()
    save_address(olive, "")
    run_jobs()
    assert Client().get(link).status_code == 404 and not server.messages


def test_a_busy_server_is_tried_again_and_an_admin_learns_nothing(confirmed, admin, server):
    server.busy = True
    ask()
    run_job(Job.objects.get(kind="mail").pk)
    assert ADDRESS in Job.objects.get(kind="mail").error
    assert ADDRESS not in str(admin.list("/jobs"))
    server.busy = False
    skip_waits()
    assert Client().get(next_link(server)).status_code == 200


def test_nothing_is_sent_in_the_plain_unless_the_url_says_so(confirmed, server, settings):
    url = f"smtp://127.0.0.1:{server.port}?from=hub@example.com"
    configure(settings, HUB_SMTP_URL=url, HUB_PUBLIC_URL="http://testserver")
    ask()
    run_job(Job.objects.get(kind="mail").pk)
    assert "STARTTLS" in Job.objects.get(kind="mail").error and not server.messages


@pytest.mark.parametrize("typed", ["olive", "a@example.com\nBcc: b@example.com", "a@b.c, d@e.f"])
def test_what_is_no_address_is_refused(olive, server, typed):
    assert ask(typed).status_code == save_address(olive, typed).status_code == 400


def test_without_a_mail_server_the_page_names_the_operator(confirmed, client):
    assert "Ask whoever runs it" in client.get("/reset").text
    assert ask().status_code == 403 and not Job.objects.filter(kind="mail").exists()


def test_the_smtp_url_holds_all_that_is_needed():
    url = "smtps://hub%40example.com:p%2Fw@mail.example.com?from=hub+reset@example.com"
    found = settings_for(HUB_SMTP_URL=url, HUB_PUBLIC_URL="https://memory.example.com")
    names = ["HOST", "PORT", "HOST_USER", "HOST_PASSWORD", "USE_SSL", "USE_TLS"]
    expected = ["mail.example.com", 465, "hub@example.com", "p/w", True, False]
    assert [found[f"EMAIL_{name}"] for name in names] == expected
    assert found["DEFAULT_FROM_EMAIL"] == "hub+reset@example.com"
