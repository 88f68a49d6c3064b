"""A restored asset carries on as the exported one would have."""

from assets.models import Entry
from tests.cast import skill_file
from tests.digests.steps import ALL, INDEX, LEDGER, OF_BACKUPS, OF_OFFICE, Wiki, noting
from tests.exports.steps import (
    FROZEN,
    acme,
    another_hub,
    export,
    frozen,
    item,
    people,
    read_folder,
    restore,
    results,
    within,
)
from tests.layers.steps import FRIDAYS

STATE = ("entries.jsonl", "imported.jsonl")


def test_the_next_import_goes_on_from_the_last_one(db):
    vault = {f"vault/{name}.md": f"# {name}\n" for name in ("Edited", "Removed", "Next", "Gone")}
    skill = {"deploy/SKILL.md": skill_file("deploy"), "deploy/run.sh": "echo one\n"}
    with another_hub():
        old = people(adam="admin")
        wiki = old.adam.upload(vault, kind="wiki")["files"][0]["asset"]
        old.adam.upload({"more/Other.md": "# Other\n"}, kind="wiki", name="vault")
        old.adam.put(f"/assets/{wiki}/pages/Edited.md", {"text": "In the hub."})
        old.adam.delete(f"/assets/{wiki}/pages/Removed.md")
        deploy = old.adam.upload(skill)["files"][0]["asset"]
        old.adam.put(f"/assets/{deploy}/files/run.sh", {"text": "echo two\n"})
        files = export(old.adam)
    adam = people(adam="admin").adam
    restore(adam, files)

    def synced(given, **options):
        return {one["path"]: one["result"] for one in adam.upload(given, **options)["files"]}

    assert {*synced(vault, kind="wiki").values(), *synced(skill).values()} == {"unchanged"}
    assert export(adam) == files
    del vault["vault/Gone.md"]
    assert synced(vault | {"vault/Next.md": "# Next\n\nMore.\n"}, kind="wiki", prune=True) == {
        "vault/Edited.md": "unchanged",
        "vault/Gone.md": "removed",
        "vault/Next.md": "updated",
        "vault/Removed.md": "unchanged",
    }


def test_what_was_imported_in_private_is_not_told_of(owner, admin):
    given = within("zanzibar", {"Zanzibar.md": "# Away\n", "Home.md": "# Home\n"})
    wiki = owner.upload(given, kind="wiki", name="Trips", note="First")["files"][0]["asset"]
    owner.delete(f"/assets/{wiki}/pages/Zanzibar.md")
    admin.approve(owner.patch(f"/assets/{wiki}", {"visibility": "team"}))

    files = export(admin)

    assert b"zanzibar" not in b"".join(files.values()).lower()
    assert b'"path": "Home.md"' in files["history/wikis/Trips/imported.jsonl"]


def test_a_wiki_of_format_1_keeps_its_documents_and_its_digest(owner):
    """The folder is frozen. In it, Backups.md is withdrawn and Office.md was edited."""
    files = read_folder(FROZEN.with_name("format-1-wiki"))
    wiki = Wiki(owner, {})
    wiki.id = item(restore(owner, files), "wikis/Handbook")["asset"]

    again = export(owner, asset=wiki.id)
    kept = [name for name in files if "/files/" in name or name.endswith(STATE)]
    assert {name: again[name] for name in kept} == {name: files[name] for name in kept}
    for word, title in (("wombat", "Plan"), ("numbat", "Audit")):
        assert [hit["title"] for hit in owner.search(word)] == [title]
    withdrawn, changed = ("Backups.md", "withdrawn"), ("Office.md", "changed")
    assert wiki.stale() == {
        OF_BACKUPS: [withdrawn],
        LEDGER: [withdrawn],
        OF_OFFICE: [changed],
        INDEX: [withdrawn, changed],
    }
    assert not any(page["edited"] for page in wiki.status()["stale"])
    owner.post(f"/memories/{Entry.objects.get(path='Backups.md').pk}/restore")
    assert set(wiki.live()) >= ALL


def test_what_a_request_to_share_leaves_out_is_no_divergence(db, model):
    model.answer("digest", noting)
    with another_hub():
        wiki = Wiki(acme().adam, visibility="team").digested()
        wiki.write("Office.md", "# Office\n\nLunch is at one.\n")
        files = export(wiki.caller, asset=wiki.id)
    wiki.caller = acme().olive

    assert results(restore(wiki.caller, files)) == {"wikis/Handbook": "proposed"}
    assert OF_OFFICE not in wiki.live()
    assert results(restore(wiki.caller, files)) == {"wikis/Handbook": "unchanged"}
    wiki.remove("Office.md")
    assert results(restore(wiki.caller, files)) == {"wikis/Handbook": "diverged"}


def test_a_purge_leaves_a_team_equal_to_its_own_export(db):
    adam = acme().adam
    restore(adam, frozen())
    [rule] = adam.search(FRIDAYS, kinds=["atom"], limit=1)
    adam.delete(f"/memories/{rule['id']}?purge=true")

    assert set(results(restore(adam, export(adam))).values()) == {"unchanged"}
