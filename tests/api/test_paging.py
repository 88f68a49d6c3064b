import base64

import pytest
from django.utils import timezone

from assets.models import Asset


def walk(caller, path):
    pages = []
    while path:
        page = caller.get(path)
        pages.append(page["results"])
        path = page["next"] and page["next"].partition("/api/v1")[2]
    return pages


@pytest.fixture
def lists(admin, owner, agent, teammate):
    for number in range(3):
        asset = admin.remember(f"Note {'abc'[number]}.", share=True)["asset"]
        owner.remember(f"Idea {'abc'[number]}.", share=True)
        admin.put(f"/agents/Builder/bindings/{admin.add_asset()}")
        admin.post("/tasks", {"name": f"Task {number}"})
        admin.post("/agents", {"name": f"Agent {number}"})
        admin.post("/invitations", {"role": "member"})
        admin.put(f"/roles/role {number}")
    names = "assets proposals tasks agents keys members invitations roles jobs audit".split()  # noqa: SIM905
    names += [f"assets/{asset}/versions", f"assets/{asset}/entries", "agents/Builder/bindings"]
    return [f"/{name}" for name in names]


def test_pages_add_up_to_the_whole_list(admin, lists):
    for path in lists:
        [whole], pages = walk(admin, path), walk(admin, f"{path}?limit=2")
        assert len(whole) > 2, path
        assert pages == [whole[start : start + 2] for start in range(0, len(whole), 2)], path


def test_rows_of_one_instant_are_neither_lost_nor_doubled(admin):
    made = {admin.add_asset("private", "wiki") for _ in range(7)}
    Asset.objects.update(created_at=timezone.now())
    found = [row["id"] for page in walk(admin, "/assets?kind=wiki&limit=2") for row in page]
    assert sorted(found) == sorted(made)


def test_deciding_one_page_skips_nothing_of_the_next(agent, reviewer):
    written = [agent.remember(f"Idea {letter}.", share=True) for letter in "abc"]
    first = reviewer.get("/proposals?state=pending&limit=2")
    reviewer.reject(written[0])
    [[last]] = walk(reviewer, first["next"].partition("/api/v1")[2])
    assert last["id"] == written[2]["proposal"]


def test_a_made_up_cursor_never_breaks_a_list(admin, lists):
    forged = [b"p=%00", b"p=x", b"o=-1", b"p=" + b"9" * 99, b"r=1&p=", b"\xff"]
    forged += [b"p=0001-01-01T00:00:00%2B23:00"]
    for path in lists:
        for cursor in forged:
            response = admin.client.get(f"/api/v1{path}", {"cursor": base64.b64encode(cursor)})
            assert response.status_code == 200 or response.json()["error"]["field"] == "cursor"
    assert admin.get("/tasks?cursor=nonsense", 400)["error"]["field"] == "cursor"
