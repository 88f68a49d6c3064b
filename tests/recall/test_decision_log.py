"""Who sees and marks the decisions that were stored."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from hub.audit.models import Event
from hub.decisions.actions import forget_notes
from hub.decisions.deciding import Candidate, decide
from hub.decisions.models import Decision
from tests.cast import Caller, ids

SECRET = "q7Rk2LmZ9xWv4TnB8cYd3HsJ6fGp1AeU5oKi"


def logged(caller, *entries, **fields):
    """A stored decision, of which the first entry was picked."""
    offered = [Candidate(id, "atom", "", 0.1 if at else 0.9) for at, id in enumerate(entries)]
    decision = decide(caller.actor, "", offered)
    for name, value in fields.items():
        setattr(decision, name, value)
    decision.save()
    return decision.pk


def test_a_decision_is_its_persons_and_totals_are_the_reviewers(
    owner, agent, teammate, reviewer, outsider
):
    own = logged(owner, "mem_a", fallback="scorer", cause="timeout")
    agents = logged(agent, "mem_a", input_tokens=30, output_tokens=4, cost=0.25)
    logged(teammate, "mem_a", cost=0.5)
    owner.put(f"/decisions/{agents}/wrong")
    assert ids(owner.list("/decisions")) == [agents, own]
    assert ids(agent.list("/decisions")) == ids(owner.list("/decisions?only=wrong")) == [agents]
    assert ids(owner.list("/decisions?only=fell_back")) == [own]
    assert reviewer.list("/decisions") == []
    assert owner.get("/decisions?only=right", 400)["error"]["field"] == "only"

    def totals(caller):
        found = caller.get("/decisions/totals")
        return [found[name] for name in ("decisions", "fallbacks", "wrong", "input_tokens", "cost")]

    assert totals(reviewer) == [3, 1, 1, 30, 0.75]
    assert totals(owner) == [2, 1, 1, 30, 0.25]
    assert totals(outsider) == [0, 0, 0, 0, None]


def test_candidates_are_named_only_while_they_may_be_read(owner, admin):
    asset = admin.add_asset("team")
    lost = admin.remember("The vault code is in Zanzibar.", asset=asset)["id"]
    kept = owner.remember("Lunch is at noon.")["id"]
    path = f"/decisions/{logged(owner, lost, kept)}"
    assert [(one["id"], one["confidence"]) for one in owner.get(path)["candidates"]] == [
        (lost, 0.9),
        (kept, None),
    ]
    admin.patch(f"/assets/{asset}", {"visibility": "private"})
    shown = str(owner.get(path)) + owner.browser.get("/t/acme/decisions").text
    assert "Lunch is at noon." in shown
    assert lost not in shown and "Zanzibar" not in shown


def test_a_person_marks_a_decision_and_takes_it_back(owner, agent, admin):
    path = f"/decisions/{logged(agent, 'mem_a')}/wrong"
    agent.put(path, status=403)
    admin.put(path, status=404)
    Caller(owner.membership, read_only=True).put(path, status=403)
    marked = owner.put(path, {"note": f"Off topic; ghp_{SECRET}"})
    assert marked["marked_wrong_at"] and marked["note"].startswith("Off topic")
    assert SECRET not in marked["note"]
    agent.delete(path, 403)
    owner.delete(path)
    owner.delete(path)
    assert Decision.objects.values_list("marked_wrong_at", "note").get() == (None, "")
    events = Event.objects.filter(target=marked["id"]).order_by("pk")
    assert [(one.action, one.details) for one in events] == [
        ("decision.mark_wrong", {}),
        ("decision.unmark", {}),
    ]


def test_the_notes_about_an_entry_can_be_forgotten(owner):
    for entry in ("mem_a", "mem_b"):
        owner.put(f"/decisions/{logged(owner, 'mem_c', entry)}/wrong", {"note": f"Not {entry}"})
    forget_notes(owner.team.pk, "mem_a")
    assert [one["note"] for one in owner.list("/decisions?only=wrong")] == ["Not mem_b", ""]


def test_the_panel_marks_and_filters(owner):
    page, entry = "/t/acme/decisions", owner.remember("<i>Lunch</i> is at noon.")["id"]
    decision = logged(owner, entry)
    form = {"note": "<script>no</script>", "back": f"{page}?only=wrong"}
    shown = owner.browser.post(f"{page}/{decision}/wrong", form, follow=True)
    assert shown.redirect_chain == [(form["back"], 303)]
    assert "&lt;script&gt;no" in shown.text and "&lt;i&gt;Lunch" in shown.text
    for back in ("//other.example/t/acme/", "/t/acme/\nSet-Cookie: a"):
        answer = owner.browser.post(f"{page}/{decision}/unmark", {"back": back})
        assert answer.url.startswith("/t/acme/") and "\n" not in answer.url
    assert decision not in owner.browser.get(f"{page}?only=wrong").text


def test_lists_take_no_more_queries_for_more_rows(owner, agent):
    def queries():
        logged(agent, agent.remember(f"Fact number {Decision.objects.count()}.")["id"])
        with CaptureQueriesContext(connection) as captured:
            owner.list("/decisions")
            owner.browser.get("/t/acme/decisions")
        return len(captured)

    queries()
    assert queries() == queries()
