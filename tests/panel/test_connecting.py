"""The doors that a key comes through, and what the agent's page shows of them."""

import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from hub.accounts.actions.keys import authenticate
from hub.accounts.models import Key
from hub.client.connecting.clients import CLIENTS
from tests.cast import Caller

PAGE = "/t/acme/agents/Builder"


def polled(page):
    found = re.search(r'hx-get="([^"]*/calls[^"]*)"', page.text)
    return found and html.unescape(found[1])


@pytest.mark.parametrize("door", ["mcp", "hook", "adapter"])
def test_only_rest_has_a_persons_powers(admin, door):
    assert authenticate(admin.token)[0].is_admin
    assert not authenticate(admin.token, door)[0].in_person


@pytest.mark.parametrize("name", ["codex", ""])
def test_the_header_of_a_hook_narrows_a_key(admin, name):
    shared = {"text": "Builds run at night.", "share": True}
    assert admin.call("post", "/memories", shared, **{"X-Hub-Hook": name})["state"] == "pending"
    admin.key.refresh_from_db()
    assert (admin.key.last_door, admin.key.last_client) == ("hook", name)


def test_a_caller_is_noted_once_a_minute(owner, agent, django_assert_num_queries):
    for door, name, noted in [
        ("mcp", "Cursor\n<b>\0", "Cursor b"),
        ("mcp", "", "Cursor b"),
        ("adapter", "", ""),
        ("rest", agent.token, "[masked:"),
        ("hook", "x" * 5000, "x" * 40),
    ]:
        Key.objects.update(last_used_at=timezone.now() - timedelta(seconds=61))
        authenticate(agent.token, door, name)
        [key] = [one for one in owner.list("/keys") if one["agent"]]
        assert (key["last_door"], key["last_client"][: len(noted) or None]) == (door, noted)
    for door in ("hook", "mcp", "hook"):  # as a client that has both does on each prompt
        with django_assert_num_queries(1):
            authenticate(agent.token, door, "codex")


def test_the_page_has_every_client_and_the_key_only_once(owner, agent):
    made = owner.browser.post(f"{PAGE}/keys", {"client": "pi"})
    [token] = set(re.findall(r"mhk_[\w-]+", made.text))
    assert 'value="pi" checked' in made.text
    assert 'class="count"' not in made.text  # nothing waits for review
    assert all(f"memory-hub.pyz connect {name}</pre>" in made.text for name in CLIENTS)
    authenticate(token, "hook", "pi")
    for later in (PAGE, polled(made)):
        assert "mhk_" not in owner.browser.get(later).text


def test_the_wait_outlasts_the_check_of_connect_and_ends_with_a_call(owner, agent):
    address = polled(owner.browser.get(PAGE))
    assert owner.browser.get(address).status_code == 204
    authenticate(agent.token, "rest", "memory-hub")
    tried = owner.browser.get(address)
    assert "The key works" in tried.text
    assert owner.browser.get(polled(tried)).status_code == 204
    authenticate(agent.token, "hook", "claude-code")
    called = owner.browser.get(polled(tried))
    assert "<bdi>Claude Code</bdi> · Hook" in called.text
    assert not polled(called)


@pytest.mark.parametrize("until", ["1", "", "soon", "9" * 5000], ids=len)
def test_the_wait_ends_by_itself(owner, agent, until):
    page = owner.browser.get(f"{PAGE}/calls?until={until}")
    assert "Check again" in page.text
    assert not polled(page)


def test_a_call_with_someone_elses_key_is_not_yours(agent, teammate, admin):
    for person in (teammate, admin):
        Caller(person.membership, agent.agent)
    authenticate(agent.token, "mcp", "olives-laptop")
    for person, sees in ((teammate, False), (admin, True)):
        for address in (PAGE, f"{PAGE}/calls"):
            page = person.browser.get(address).text
            assert ("olives-laptop" in page, "Connected." in page) == (sees, False)


def test_the_first_step_leads_to_ones_own_agent_until_it_has_called(owner, agent):
    step = f'<a href="{PAGE}">Connect an agent'
    assert step in owner.browser.get("/t/acme/").text
    authenticate(agent.token)
    assert step not in owner.browser.get("/t/acme/").text


def test_the_first_steps_go_once_all_are_done(owner, agent, reviewer):
    authenticate(agent.token)
    reviewer.approve(owner.remember("Deploys wait for Tuesday.", share=True))
    skill = owner.add_skill("deploy")
    assert "First steps" in owner.browser.get("/t/acme/").text
    owner.put(f"/agents/{agent.agent.name}/bindings/{skill}")
    page = owner.browser.get("/t/acme/").text
    assert "First steps" not in page and "Recently published" in page
