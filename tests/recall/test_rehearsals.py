import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from assets.models import Entry
from hub.rehearsals import proposals
from reviews.actions.rechecks import queue_due_entries
from tests.cast import Caller, ids, run_jobs, texts

TEXT, QUESTION = "Staging uses port 6543.", "Which port does staging use?"


def save(caller, name="Port", status=None, **fields):
    return caller.post("/queries", {"name": name, "query": QUESTION, **fields}, status)


def run(caller, saved):
    return caller.post(f"/queries/{saved['id']}/run")


def everything():
    """Every row, but for the keys, which note their last use."""
    models = [model for model in apps.get_models() if model.__name__ != "Key"]
    return {model.__name__: repr(list(model.objects.order_by("pk").values())) for model in models}


def rehearse(caller, outcome, status=None):
    run_jobs()
    before = everything()
    answer = caller.post(f"/proposals/{outcome['proposal']}/rehearse", status=status)
    assert everything() == before
    return answer


def changes(answer):
    return {result["name"]: result["change"] for result in answer["results"]}


def test_a_run_checks_what_must_come_and_what_must_not(admin, agent):
    port = admin.remember(TEXT, share=True)["id"]
    lunch = admin.remember("Lunch is at noon.", share=True)["id"]
    run_jobs()
    save(admin, "a", expected=[port], unwanted=[lunch], agent="builder")
    save(admin, "b", expected=[lunch], unwanted=[port])
    save(admin, "c", expects_nothing=True)
    save(admin, "d")
    before = everything()
    results = admin.post("/queries/run")["results"]
    assert everything() == before
    assert [(one["passed"], one["missing"], one["intruders"]) for one in results] == [
        (True, [], []),
        (False, [lunch], [port]),
        (False, [], [port]),
        (None, [], []),
    ]


def test_nothing_retrieved_allows_bindings_and_private_memory(admin, agent):
    bound = admin.remember("Lunch is at noon.", share=True)
    admin.put(f"/agents/Builder/bindings/{bound['asset']}")
    private = admin.remember(TEXT)
    as_agent = run(admin, save(admin, "a", expects_nothing=True, agent="Builder"))
    in_person = run(admin, save(admin, "b", expects_nothing=True))
    assert (as_agent["passed"], as_agent["items"]) == (True, [bound["id"]])
    assert (in_person["passed"], in_person["items"]) == (True, [private["id"]])


def test_bad_queries_are_refused(owner, teammate, admin):
    shared, private = admin.remember(TEXT, share=True)["id"], owner.remember("Mine.")["id"]
    save(owner, "Taken")
    for status, field, values in [
        (409, "name", {"name": "Taken"}),
        (400, "expected", {"expected": [private]}),
        (404, "unwanted", {"unwanted": [teammate.remember("Theirs.")["id"]]}),
        (400, "unwanted", {"expected": [shared], "unwanted": [shared]}),
        (400, "expects_nothing", {"expected": [shared], "expects_nothing": True}),
        (404, "agent", {"agent": "Nobody"}),
        (400, "query", {"query": ""}),
    ]:
        assert save(owner, status=status, **values)["error"]["field"] == field
    assert len(owner.list("/queries")) == 1


def test_who_reads_changes_and_runs(owner, teammate, reviewer, agent, outsider):
    saved = save(owner, agent="Builder", scope={"environment": "Staging"})
    path = f"/queries/{saved['id']}"
    assert teammate.get(path) == saved and saved["scope"] == {"environment": "staging"}
    teammate.patch(path, {"name": "Mine"}, 403)
    teammate.delete(path, 403)
    assert run(Caller(teammate.membership, read_only=True), saved)["items"] == []
    for stranger in (agent, outsider):
        stranger.post(f"{path}/run", status=404)
        assert stranger.list("/queries") == []
    save(agent, "By an agent", 403)
    assert reviewer.patch(path, {"agent": None}) == saved | {"agent": None}
    owner.delete(path)
    assert owner.list("/queries") == []


def test_a_hidden_expectation_is_not_shown_checked_or_lost(owner, admin, agent):
    secret = admin.remember(TEXT, asset=admin.add_asset("restricted"))["id"]
    saved = save(owner, agent="Builder")
    path = f"/queries/{saved['id']}"
    admin.patch(path, {"expected": [secret]})
    assert owner.list("/queries") == [saved] and run(owner, saved)["passed"] is None
    page = owner.browser.get(f"/t/acme{path}").text
    assert secret not in page and TEXT not in page
    owner.patch(path, {"expected": []})
    assert admin.get(path)["expected"] == [secret]
    admin.delete(f"/memories/{secret}?purge=true")
    assert admin.get(path)["expected"] == []


def test_listing_takes_no_more_queries_for_more_rows(admin):
    def cost():
        with CaptureQueriesContext(connection) as queries:
            admin.list("/queries")
            admin.browser.get("/t/acme/queries")
        return len(queries)

    port = admin.remember(TEXT, share=True)["id"]
    save(admin, expected=[port])
    cost()
    few = cost()
    for name in "abc":
        save(admin, name, expected=[port])
    assert cost() == few


def test_a_new_memory_is_rehearsed_as_it_would_turn_out(agent, reviewer):
    proposed = agent.remember(TEXT, share=True)
    saved = save(reviewer, "Wanted", expected=[proposed["id"]], agent="Builder")
    save(reviewer, "Unwanted", expects_nothing=True)
    save(reviewer, "Unchecked")
    save(reviewer, "Elsewhere", query="Suggest a name for my cat", expects_nothing=True)
    assert not reviewer.post(f"/proposals/{proposed['proposal']}/rehearse")["indexed"]
    answer = rehearse(reviewer, proposed)
    assert list(changes(answer).items()) == [
        ("Unwanted", "newly_failing"),
        ("Wanted", "newly_passing"),
        ("Unchecked", "different"),
        ("Elsewhere", "same"),
    ]
    assert answer["indexed"] and texts(answer["results"][1]["gained"]) == [TEXT]
    assert agent.recall(QUESTION)["items"] == []
    reviewer.approve(proposed)
    assert run(reviewer, saved)["items"] == answer["results"][1]["after"]["items"]
    assert "Already decided" in rehearse(reviewer, proposed, 409)["error"]["message"]


@pytest.mark.parametrize("kind", ["edit", "withdraw", "trust", "recheck"])
def test_every_kind_of_proposal_about_a_memory(kind, owner, reviewer):
    memory = reviewer.remember(TEXT, share=True)["id"]
    save(reviewer, expected=[memory])
    if kind == "edit":
        owner.patch(f"/memories/{memory}", {"text": "Staging uses port 7000."})
    elif kind == "withdraw":
        owner.delete(f"/memories/{memory}")
    elif kind == "trust":
        owner.post(f"/memories/{memory}/trust", {"tier": "background"})
    else:
        Entry.objects.update(review_by=timezone.now())
        queue_due_entries()
    [proposal] = ids(reviewer.list("/proposals?state=pending"))
    [result] = rehearse(reviewer, {"proposal": proposal})["results"]
    assert (result["change"], texts(result["gained"]), texts(result["lost"])) == {
        "edit": ("different", ["Staging uses port 7000."], [TEXT]),
        "withdraw": ("newly_failing", [], [TEXT]),
        "trust": ("newly_failing", [], [TEXT]),
        "recheck": ("same", [], []),
    }[kind]


def test_a_share_shows_what_it_offers_and_nothing_else_of_its_owner(owner, agent, reviewer):
    asset = owner.add_asset()
    memory = owner.remember("Staging uses port 1111.", asset=asset)["id"]
    owner.put(f"/agents/Builder/bindings/{asset}", {"version": 1})
    owner.patch(f"/memories/{memory}", {"text": TEXT})
    agent.remember("Staging uses port 2222.")
    owner.patch(f"/assets/{asset}", {"visibility": "team"})
    save(reviewer, agent="Builder")
    [proposal] = ids(reviewer.list("/proposals?state=pending"))
    [result] = rehearse(reviewer, {"proposal": proposal})["results"]
    assert (result["before"]["items"], texts(result["gained"])) == ([], [TEXT])
    reviewer.get(f"/assets/{asset}", 404)


def test_who_rehearses_and_when(owner, teammate, reviewer, admin):
    memory = admin.remember(TEXT, share=True)["id"]
    save(admin, expected=[memory])
    admin.patch("/team", {"require_second_person": True})
    own = reviewer.patch(f"/memories/{memory}", {"text": "Staging uses port 7000."})
    other = owner.patch(f"/memories/{memory}", {"text": "Staging uses port 8000."})
    assert changes(rehearse(reviewer, own)) == {"Port": "different"}
    reviewer.approve(own, 403)
    rehearse(owner, other, 403)
    rehearse(teammate, other, 404)
    admin.approve(own)
    assert "stale" in rehearse(reviewer, other, 409)["error"]["message"]


def test_past_the_limit_the_queries_most_concerned_run(owner, reviewer, monkeypatch):
    monkeypatch.setattr(proposals, "MAX_REHEARSED", 1)
    memory = reviewer.remember(TEXT, share=True)["id"]
    save(reviewer, "a")
    save(reviewer, "b", expected=[memory])
    answer = rehearse(reviewer, owner.delete(f"/memories/{memory}"))
    assert (changes(answer), answer["skipped"]) == ({"b": "newly_failing"}, 1)
