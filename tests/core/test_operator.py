import pytest
from django.test import Client

from hub.accounts.actions.keys import authenticate
from hub.accounts.actions.links import find_link
from hub.accounts.actions.users import create_user
from hub.accounts.models import Membership, Team
from hub.errors import Invalid, NotFound
from hub.operator.demo import load_demo
from hub.operator.people import add_agent, add_user, setup_link
from tests.cast import Caller, run_jobs

URL = "http://localhost:8420"
pytestmark = pytest.mark.django_db


def token_of(text):
    return text.replace("/", " ").split()[-1]


def test_adding_creates_only_what_is_missing():
    first, link = add_user("Ada", "core", "member", URL)
    second, _link = add_user("ada", "core", "admin", URL)
    assert first != second
    assert authenticate(first)[0].is_admin
    assert find_link("sign_in", token_of(link)).user.username == "Ada"
    bots = [authenticate(add_agent(name, "core", "ada", URL)[0])[0] for name in ("Bot", "bot")]
    assert bots[0] == bots[1]
    assert (bots[0].agent.name, Membership.objects.get().role) == ("Bot", "admin")


@pytest.mark.parametrize(("name", "team"), [("a/b", "core"), ("ada", "Not A Slug"), ("ada", "")])
def test_a_bad_name_creates_nothing(name, team):
    with pytest.raises(Invalid):
        add_user(name, team, "admin", URL)
    assert not Team.objects.exists()


def test_only_the_latest_setup_link_works_and_only_while_there_is_nobody():
    first, second = setup_link(URL), setup_link(URL)
    assert find_link("setup", token_of(second))
    with pytest.raises(NotFound):
        find_link("setup", token_of(first))
    create_user("ada", None)
    assert setup_link(URL) is None


def test_the_demo_team_shows_the_whole_loop():
    link, key = load_demo(URL)
    run_jobs()
    admin = Caller(Membership.objects.get(user=find_link("sign_in", token_of(link)).user))
    waiting = admin.list("/proposals?state=pending")
    assert {row["origin"] for row in waiting} == {"write", "import", "extraction"}
    assert [f["cause"] for row in waiting for f in row["findings"]] == ["conflict"]

    release, fix = [admin.get(f"/tasks/{t['id']}") for t in admin.list("/tasks?origin=found")]
    assert [link["task"] for link in release["links"]] == [fix["id"]] and release["skills"]
    offered = {offer["type"] for offer in admin.list("/offers")}
    assert offered == {"diagnosis", "rejected_approach", "decision", "constraint"}

    builder = Client(headers={"Authorization": f"Bearer {token_of(key)}"})
    pack = builder.post("/api/v1/recall", {"query": "How is money stored?"}, "application/json")
    bound, best, *_rest = pack.json()["items"]
    assert bound["title"] == "release-checklist"
    assert "integer minor units" in best["text"]

    assert len(load_demo(URL)) == 1
    assert admin.list("/proposals?state=pending") == waiting


def test_the_demo_never_signs_in_as_a_real_person():
    real = create_user("Maya", None)
    link, _key = load_demo(URL)
    assert find_link("sign_in", token_of(link)).user != real
    assert not real.memberships.exists()
