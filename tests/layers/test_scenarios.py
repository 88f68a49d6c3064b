"""Scenarios by rules alone."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from assets.kinds.chat.browsing import count_layers
from assets.models import Asset
from hub.audit.models import Event
from hub.jobs.models import Job
from hub.pipeline.layers import grouping, jobs
from tests.cast import ids, run_jobs
from tests.layers.steps import FRIDAYS, PAY, PORT, documents, line, persona, scenario, write
from tests.tables import tables_holding

KAFKA = ["Kafka keeps orders a week.", "Kafka has three brokers.", "Audit logs go through Kafka."]
REDIS = ["Redis caches sessions.", "Redis evicts idle carts.", "Rate limits are counted in Redis."]
REST = ["Lunch is at noon.", "The logo is teal.", "Invoices are sent as PDF."]


def test_a_repo_gets_a_scenario_with_a_section_for_each_type(owner):
    port = write(owner, PORT, scope=PAY)
    rule = write(owner, FRIDAYS, "constraint", scope=PAY)
    write(owner, "搜索索引每晚重建。", scope={"repo": "github.com/acme/search"})

    payments, search = documents(owner, port)
    assert payments["text"].splitlines() == [
        *("# acme/payments", ""),
        *("## Constraints", line(FRIDAYS, rule), ""),
        *("## Facts", line(PORT, port)),
    ]
    assert "## 事实" in search["text"]


def test_atoms_of_no_repo_are_parted_by_topic_and_scenarios_keep_their_ids(owner):
    first = write(owner, REST[0])
    general = scenario(owner, first)["id"]
    for text in [*KAFKA, *REDIS, *REST[1:]]:
        write(owner, text)
    before = {one["title"]: one for one in documents(owner, first)}
    write(owner, "Kafka topics are compacted.")
    after = {one["title"]: one for one in documents(owner, first)}

    assert {title: len(one["lines"]) for title, one in after.items()} == {
        "General": 3,
        "Kafka": 4,
        "Redis": 3,
    }
    assert ids(before.values()) == ids(after.values()) and after["General"]["id"] == general


def test_a_burst_takes_one_job_and_fills_scenarios_of_bounded_size(owner, monkeypatch):
    monkeypatch.setattr(grouping, "MAX_ATOMS", 2)
    monkeypatch.setattr(jobs, "BATCH", 4)
    atoms = [owner.remember(text, scope=PAY) for text in KAFKA + REDIS]
    assert Job.objects.filter(kind="scenarios").count() == 1
    run_jobs()

    found = documents(owner, atoms[0])
    assert [len(one["lines"]) for one in found] == [2, 2, 2]
    assert {row["cites"][0] for one in found for row in one["lines"]} == set(ids(atoms))
    assert owner.get("/status")["jobs"] == {"pending": 0, "failed": 0}


def test_an_atom_that_moves_to_another_repo_moves_to_its_scenario(owner):
    atom = write(owner, PORT, scope=PAY)
    owner.patch(f"/memories/{atom['id']}", {"scope": {"repo": "github.com/acme/search"}})
    run_jobs()

    assert scenario(owner, atom)["title"] == "acme/search"


def test_grouping_leaves_no_trace_in_versions_reviews_or_lists(reviewer):
    atom = reviewer.remember(FRIDAYS, type="constraint", share=True)
    events, asset = Event.objects.count(), f"/assets/{atom['asset']}"
    run_jobs()

    assert FRIDAYS in persona(reviewer, atom)["text"]
    assert (reviewer.get(asset)["version"], Event.objects.count()) == (1, events)
    assert reviewer.list("/proposals") == []
    assert ids(reviewer.list(f"{asset}/entries")) == [atom["id"]]
    assert ids(reviewer.list(f"{asset}/compare?from=0")) == [atom["id"]]
    assert ids(reviewer.search("deploy on Fridays")) == [atom["id"]]
    assert ids(reviewer.recall("May I deploy on Fridays?")["items"]) == [atom["id"]]


def test_a_fork_makes_its_own_and_merges_none_back(owner):
    atom = write(owner, FRIDAYS, "constraint", asset=owner.add_asset())
    fork = {"asset": owner.post(f"/assets/{atom['asset']}/fork", {"name": "Copy"})["id"]}
    run_jobs()

    assert scenario(owner, fork)["id"] != scenario(owner, atom)["id"]
    assert owner.post(f"/assets/{fork['asset']}/merge")["state"] == "nothing_to_merge"


def test_a_rollback_and_a_version_show_the_atoms_of_their_time(owner):
    port = write(owner, PORT)
    write(owner, FRIDAYS, "constraint")
    document = scenario(owner, port)
    then = owner.get(f"/memories/{document['id']}?version=1")["text"]
    owner.post(f"/assets/{port['asset']}/rollback", {"version": 1})

    assert PORT in then and FRIDAYS not in then
    assert scenario(owner, port)["text"] == then


def test_a_search_by_kind_finds_a_document_through_its_atoms_and_its_title(owner):
    port = write(owner, PORT, scope=PAY)
    write(owner, FRIDAYS, "constraint", scope={"repo": "github.com/acme/search"})
    payments, _search = documents(owner, port)

    for query in ("staging port", "payments"):
        best = owner.search(query, kinds=["scenario"])[0]
        assert (best["id"], best["kind"]) == (payments["id"], "scenario")
        assert best["text"] == payments["text"]
    assert FRIDAYS in owner.search("deploying", kinds=["persona"])[0]["text"]
    assert owner.search("deploying", kinds=["persona"], scope=PAY) == []


def test_a_write_costs_the_same_however_much_the_asset_holds(owner):
    def queries(text):
        owner.remember(text, scope=PAY)
        with CaptureQueriesContext(connection) as made:
            jobs.write_scenarios(Job.objects.get(kind="scenarios", state="waiting"))()
        run_jobs()
        return len(made)

    counts = [queries(text) for text in KAFKA + REDIS]
    assert len(set(counts[1:])) == 1


def test_private_documents_are_hidden_from_everyone_else(agent, admin, other_agent):
    atom = write(agent, "Offer ceiling is 91000.", "constraint")
    hidden = [scenario(agent, atom)["id"], persona(agent, atom)["id"]]

    for caller in (admin, other_agent):
        caller.get(f"/assets/{atom['asset']}/documents", 404)
        assert caller.search("offer ceiling general", kinds=["scenario", "persona"]) == []
        assert caller.list("/decisions?purpose=persona") == []
        for one in hidden:
            caller.get(f"/documents/{one}", 404)
            caller.get(f"/memories/{one}", 404)
            caller.put(f"/documents/{one}", {"text": "Mine."}, 404)


def test_a_title_goes_with_the_word_that_was_corrected_away(owner, monkeypatch):
    monkeypatch.setattr(grouping, "IN_NO_REPO", 2)
    atoms = [owner.remember(text) for text in KAFKA]
    run_jobs()
    assert scenario(owner, atoms[0])["title"] == "Kafka"
    for atom, text in zip(atoms, REST, strict=True):
        owner.patch(f"/memories/{atom['id']}", {"text": text})
    run_jobs()

    assert scenario(owner, atoms[0])["title"] == "General"
    assert count_layers([Asset.objects.get(pk=atoms[0]["asset"])])[0].scenarios == 1


def test_a_purge_reaches_the_scenarios_that_its_atoms_have_left(owner, monkeypatch):
    monkeypatch.setattr(grouping, "IN_A_REPO", 2)
    atoms = [write(owner, text, scope=PAY) for text in KAFKA]
    owner.patch(f"/memories/{atoms[0]['id']}", {"text": PORT, "scope": {"repo": "x.org/a/b"}})
    run_jobs()
    for atom in reversed(atoms):
        owner.delete(f"/memories/{atom['id']}?purge=true")

    assert tables_holding("payments") == tables_holding("kafka") == set()
