import pytest

from hub.accounts.actions.links import accept_invitation, find_link
from hub.accounts.actions.users import create_user
from hub.errors import Conflict, NotFound


def roles(caller):
    return {member["name"]: member["role"] for member in caller.list("/members")}


def token_of(invitation):
    return invitation["url"].rpartition("/")[2]


def test_only_an_admin_manages_the_team(reviewer, owner):
    reviewer.patch("/team", {"require_second_person": True}, 403)
    reviewer.patch("/members/rita", {"role": "admin"}, 403)
    reviewer.delete("/members/olive", 403)
    reviewer.post("/invitations", {"role": "admin"}, 403)
    reviewer.put("/roles/ops", status=403)
    assert roles(owner) == {"rita": "reviewer", "olive": "member"}


def test_an_admin_has_no_say_in_another_team(owner, agent, outsider):
    outsider.patch("/members/olive", {"role": "admin"}, 404)
    outsider.get("/agents/Builder", 404)
    outsider.post("/keys", {"agent": "Builder"}, 404)
    outsider.put("/roles/ops", {"members": ["olive"]}, 404)
    assert outsider.list("/roles") == []


def test_a_new_role_holds_on_the_next_request(admin, owner):
    admin.patch("/members/olive", {"role": "reviewer"})
    assert owner.remember("Lunch is at noon.", share=True)["state"] == "live"
    admin.patch("/members/olive", {"role": "member"})
    assert owner.remember("Staging uses port 6543.", share=True)["state"] == "pending"


def test_the_last_admin_stays(admin, owner):
    admin.patch("/members/adam", {"role": "member"}, 409)
    admin.delete("/members/adam", 409)
    admin.patch("/members/olive", {"role": "admin"})
    admin.patch("/members/adam", {"role": "member"})
    assert roles(owner) == {"adam": "member", "olive": "admin"}


def test_who_leaves_hands_over_their_agents_but_not_their_memory(admin, agent):
    agent.remember("The offer ceiling is 91000.")
    admin.delete("/members/olive")
    assert admin.get("/agents/Builder")["owner"] == "adam"
    assert admin.search("offer ceiling") == []


def test_an_invitation_works_once(admin):
    token = token_of(admin.post("/invitations", {"role": "reviewer"}, 201))
    link = find_link("invite", token)
    accept_invitation(link, create_user("nina", None))
    with pytest.raises(NotFound):
        accept_invitation(link, create_user("noah", None))
    assert roles(admin) == {"adam": "admin", "nina": "reviewer"}


def test_an_invitation_ends_when_cancelled_or_with_its_admin(admin, owner):
    first, second = (admin.post("/invitations", {"role": "admin"}) for _ in range(2))
    assert owner.list("/invitations") == []
    admin.delete(f"/invitations/{first['id']}")
    assert [row["id"] for row in admin.list("/invitations")] == [second["id"]]
    admin.patch("/members/olive", {"role": "admin"})
    owner.patch("/members/adam", {"role": "member"})
    with pytest.raises(NotFound):
        find_link("invite", token_of(second))


def test_built_in_roles_cannot_be_redefined(admin, owner):
    admin.put("/roles/Admin", {"members": ["olive"]}, 400)
    admin.delete("/roles/member", 400)


@pytest.mark.parametrize(("first", "second"), [("Bot", "bOT"), ("ivy", "İvy"), ("Maß", "Maẞ")])
def test_names_are_the_same_in_any_case(admin, first, second):
    admin.post("/agents", {"name": first}, 201)
    admin.post("/agents", {"name": second}, 409)
    assert admin.get(f"/agents/{second}")["name"] == first
    admin.put(f"/roles/{first}")
    assert admin.put(f"/roles/{second}")["name"] == first
    create_user(first, None)
    with pytest.raises(Conflict):
        create_user(second, None)


def test_its_owner_or_an_admin_changes_and_binds_an_agent(owner, agent, reviewer, admin):
    binding = f"/agents/Builder/bindings/{admin.add_asset('team')}"
    for caller, status in [(reviewer, 403), (agent, 403), (owner, None), (admin, None)]:
        caller.patch("/agents/Builder", {"prompt": f"For {caller.user}."}, status)
        caller.put(binding, status=status)
        caller.delete(binding, status)
    assert agent.get("/agents/Builder")["prompt"] == "For adam."
    owner.delete(binding, 404)
