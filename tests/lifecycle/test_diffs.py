import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from assets.actions.versions import publish_version, store_candidates
from assets.drafts import Draft, Edit
from assets.models import Asset
from hub.text.diffs import word_runs
from tests.cast import ids, skill_file
from tests.lifecycle.steps import LOGO, NOTES, entries, page, write


def compared(caller, asset, query=""):
    return caller.list(f"/assets/{asset}/compare?{query}")


@pytest.mark.parametrize(
    ("old", "new"), [("", "a"), ("a a", "a"), ("a\nb\n", "b\na"), ("x " * 3000, "y " * 3000)]
)
def test_runs_spell_both_texts(old, new):
    runs = word_runs(old, new)
    assert "".join(text for op, text in runs if op != "insert") == old
    assert "".join(text for op, text in runs if op != "delete") == new


def test_words_scope_and_validity_in_both_directions(owner):
    asset = owner.add_asset()
    retry = owner.remember("Retry 3 times.", asset=asset)["id"]
    old = owner.remember("Lunch is at noon.", asset=asset)["id"]
    change = {"text": "Retry 5 times.", "scope": {"branch": "main"}, "valid_to": "2999-01-01"}
    owner.patch(f"/memories/{retry}", change)
    new = owner.remember("We eat out.", supersedes=old)["id"]

    rows = {row["id"]: row for row in compared(owner, asset, "from=2&to=4")}
    changes = {pk: row["change"] for pk, row in rows.items()}
    assert changes == {retry: "changed", old: "removed", new: "added"}
    assert [(run["op"], run["text"]) for run in rows[retry]["words"]] == [
        ("equal", "Retry "),
        ("delete", "3"),
        ("insert", "5"),
        ("equal", " times."),
    ]
    assert rows[retry]["changed_fields"] == ["branch", "valid_to"]
    back = {row["id"]: row["change"] for row in compared(owner, asset, "from=4&to=2")}
    assert back == {retry: "changed", old: "added", new: "removed"}
    assert ids(compared(owner, asset, "change=added")) == [new]
    html = owner.browser.get(page(owner, asset, "compare?from=2")).text
    assert "Retry <del>3</del><ins>5</ins> times." in html
    assert "<ins>main" in html

    owner.post(f"/assets/{asset}/rollback", {"version": 2})
    assert compared(owner, asset, "from=2&to=5") == []


def test_files_show_their_source_and_binary_ones_their_name(reviewer, skill):
    reviewer.patch(
        f"/memories/{entries(reviewer, skill)['logo.png']['id']}", {"scope": {"branch": "main"}}
    )
    assert compared(reviewer, skill)[0]["changed_fields"] == ["branch"]
    files = {"deploy/SKILL.md": skill_file("deploy", "Ship it."), "deploy/logo.png": LOGO + b"1"}
    reviewer.upload(files, share=True)
    rows = {row["path"]: row for row in compared(reviewer, skill)}
    assert rows["SKILL.md"]["after"]["text"] == skill_file("deploy", "Ship it.")
    logo = rows["logo.png"]
    assert (logo["binary"], logo["words"], logo["after"]["text"]) == (True, [], None)
    assert logo["after"]["scope"] == {"branch": "main"}  # an import keeps it
    assert "Binary file." in reviewer.browser.get(page(reviewer, skill, "compare")).text


def test_private_history_stays_private(reviewer, teammate):
    asset = reviewer.add_skill("deploy", body="zanzibar")
    write(reviewer, asset, "SKILL.md", skill_file("deploy"))
    reviewer.patch(f"/assets/{asset}", {"visibility": "team"})
    assert compared(teammate, asset) == []
    assert teammate.get(f"/assets/{asset}/compare?from=1", 400)["error"]["field"] == "from"
    assert teammate.get(f"/assets/{asset}/compare?from=2&to=1", 400)["error"]["field"] == "to"
    assert "zanzibar" in compared(reviewer, asset)[0]["before"]["text"]


def test_withdrawn_text_is_for_people_and_purged_text_for_nobody(admin, reviewer, agent, skill):
    notes = write(admin, skill, "notes.md", NOTES + "six\n")["id"]
    admin.delete(f"/memories/{notes}")
    assert compared(admin, skill)[0]["withdrawn"]
    assert compared(agent, skill) == []
    admin.delete(f"/memories/{notes}?purge=true")
    assert compared(admin, skill) == []
    assert notes not in ids(compared(reviewer, skill, "from=0&to=1"))


def test_pages_cover_every_entry_once_in_as_many_queries(owner):
    asset = Asset.objects.get(pk=owner.add_asset())

    def publish(edits):
        steps = store_candidates(owner.actor, asset, edits)
        publish_version(owner.actor, asset, steps)
        return [step.revision for step in steps]

    first = publish([Edit(Draft(f"old{n}")) for n in range(60)])
    changed = [Edit(Draft(f"changed{n}"), base) for n, base in enumerate(first[:30])]
    added = [Edit(Draft(f"new{n}")) for n in range(45)]
    publish(changed + added + [Edit(None, base) for base in first[30:]])
    owner.browser.get(page(owner, asset.pk, "compare"))
    seen, queries = [], []
    for number in (1, 2, 3):
        with CaptureQueriesContext(connection) as captured:
            response = owner.browser.get(page(owner, asset.pk, f"compare?page={number}"))
        seen += [row.entry for row in response.context["differences"]]
        queries.append(len(captured))
    assert len(seen) == len(set(seen)) == 105
    assert max(queries) - min(queries) <= 2  # a page may span groups
    one = owner.get(f"/assets/{asset.pk}/compare")
    two = owner.list(one["next"].partition("/api/v1")[2])
    assert sorted(ids(one["results"] + two)) == sorted(seen)
