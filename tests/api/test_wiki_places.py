"""Syncing a wiki from several places, and after its pages or its folder have changed shape."""

import hashlib
import json

import pytest

from assets.models import Asset
from hub import cli
from hub.client.report import Report
from tests.cast import skill_file
from tests.exports.steps import another_hub, export, people, restore, zipped

KB = {f"kb/{name}.md": f"# {name}\n" for name in "abcd"}


def sync(caller, files, source="here", **options):
    """As the command does it. Gives the last answer, with what changed by path."""
    files = {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
    manifest = json.dumps({path: hashlib.sha256(data).hexdigest() for path, data in files.items()})
    first = caller.upload({}, manifest=manifest, more=True, source=source, **options)
    last = caller.upload({path: files[path] for path in first["needed"]}, **{"import": first["id"]})
    results = {one["path"]: one["result"] for one in last["files"]}
    return last | {"changed": {path: to for path, to in results.items() if to != "unchanged"}}


def pages(wiki):
    return dict(Asset.objects.get(pk=wiki).revisions.live().values_list("entry__path", "text"))


def exported(caller, wiki):
    files = export(caller, asset=wiki).items()
    return {path.removeprefix("wikis/"): data for path, data in files if path[:9] == "wikis/kb/"}


def test_an_untouched_folder_does_not_undo_the_import_of_an_export(admin):
    wiki = sync(admin, KB, share=True)["wiki"]
    admin.put(f"/assets/{wiki}/pages/a.md", {"text": "In the hub."})
    admin.put(f"/assets/{wiki}/pages/new.md", {"text": "New."})
    copy = exported(admin, wiki) | {"kb/b.md": "Edited.", "kb/e.md": "Added."}
    back = sync(admin, copy, "export", name="kb", share=True)
    assert back["changed"] == {"kb/b.md": "updated", "kb/e.md": "added"}
    before = pages(wiki)

    for files, source in ((KB, "here"), (copy, "export"), (KB, "here")):
        again = sync(admin, files, source, share=True, prune=True)
        assert (again["changed"], again["missing"], pages(wiki)) == ({}, 0, before)

    later = {"kb/a.md": "At the source.", "kb/b.md": KB["kb/b.md"], "kb/d.md": "More."}
    assert sync(admin, later, share=True, prune=True)["changed"] == {
        "kb/a.md": "proposed",
        "kb/c.md": "removed",
        "kb/d.md": "updated",
    }
    assert sync(admin, copy, "export", share=True, prune=True)["changed"] == {}
    assert sync(admin, later | {"kb/c.md": KB["kb/c.md"]}, share=True)["changed"] == {
        "kb/a.md": "proposed",
        "kb/c.md": "added",
    }


def test_a_folder_syncs_on_after_a_restore(db):
    with another_hub():
        adam = people(adam="admin").adam
        wiki = sync(adam, KB, share=True)["wiki"]
        adam.delete(f"/assets/{wiki}/pages/b.md")
        files = export(adam)
    adam = people(adam="admin").adam
    restore(adam, files)
    vault = {path: text for path, text in KB.items() if path != "kb/c.md"} | {"kb/d.md": "More."}

    answer = sync(adam, vault, share=True, prune=True)

    assert answer["changed"] == {"kb/c.md": "removed", "kb/d.md": "updated"}
    assert set(pages(answer["wiki"])) == {"a.md", "d.md"}


@pytest.mark.parametrize("source", ["here", ""])
def test_forgetting_to_share_makes_no_twin_and_publishes_nothing(admin, source):
    wiki = sync(admin, KB, source, share=True)["wiki"]
    before, changed = pages(wiki), KB | {"kb/a.md": "Changed."}
    del changed["kb/b.md"]

    assert sync(admin, KB, source)["changed"] == {}
    refused = sync(admin, changed, source, prune=True)
    assert refused["changed"] == {"kb/a.md": "failed", "kb/b.md": "failed"}
    assert "--share" in refused["files"][0]["detail"]
    assert (Asset.objects.get(kind="wiki").pk, pages(wiki)) == (wiki, before)

    assert sync(admin, changed, source, share=True)["changed"] == {"kb/a.md": "updated"}
    assert sync(admin, changed, source, name="Mine")["wiki_name"] == "Mine"


def test_two_lone_files_of_one_name_are_both_kept(owner):
    wiki = sync(owner, {"notes.md": "One."}, "a")["wiki"]
    assert sync(owner, {"notes.md": "Two."}, "b")["changed"] == {"notes.md": "added"}
    assert sync(owner, {"notes.md": "Two."}, "b")["changed"] == {}
    assert sync(owner, {"notes.md": "Three."}, "b")["changed"] == {"notes.md": "updated"}
    assert sync(owner, {"notes.md": "One."}, "moved")["changed"] == {}
    assert sync(owner, {"notes.md": "Four."}, "moved")["changed"] == {"notes.md": "updated"}
    assert pages(wiki) == {"notes.md": "Four.", "notes (2).md": "Three."}


def test_a_page_that_an_export_saves_under_another_name_is_the_same_page(owner):
    paths = ["Why? 100% C#.md", "A.md", "a.md", "So: far/aux.md", "50%3F.md"]
    wiki = sync(owner, {f"kb/{path}": path for path in paths})["wiki"]
    copy = exported(owner, wiki)

    assert sync(owner, copy, "export", name="kb", prune=True)["changed"] == {}
    edited = sync(owner, copy | {"kb/Why%3F 100% C#.md": "Because."}, "export")
    assert edited["changed"] == {"kb/Why%3F 100% C#.md": "updated"}
    assert pages(wiki) == {path: path for path in paths} | {paths[0]: "Because."}


def test_a_page_that_was_moved_in_the_hub_does_not_come_back(owner):
    wiki = sync(owner, KB)["wiki"]
    for old, new in (("a.md", "x.md"), ("x.md", "ops/a.md")):
        owner.put(f"/assets/{wiki}/pages/{old}", {"move_to": new})

    [row] = sync(owner, KB)["files"]
    assert (row["result"], row["detail"]) == ("unchanged", "It was moved to ops/a.md in the hub.")
    assert sync(owner, KB | {"kb/a.md": "More."}, prune=True)["changed"] == {"kb/a.md": "skipped"}
    assert set(pages(wiki)) == {"ops/a.md", "b.md", "c.md", "d.md"}
    followed = {path.replace("/a", "/ops/a"): text for path, text in KB.items()}
    assert sync(owner, followed | {"kb/ops/a.md": "More."})["changed"] == {
        "kb/ops/a.md": "proposed"
    }


@pytest.mark.parametrize("start", [0, 1])
def test_pages_keep_their_paths_when_an_archive_gains_or_loses_a_folder(owner, start):
    ops = {"Ops/a.md": "A.", "Ops/b.md": "B."}
    states = [ops, ops | {"HR/c.md": "C."}] * 2
    sync(owner, {"team.zip": zipped(states[start])})
    for files in states[start + 1 :]:
        changed = sync(owner, {"team.zip": zipped(files)}, prune=True)["changed"]
        assert [*changed.values()] == ["added" if "HR/c.md" in files else "removed"]
    assert Asset.objects.filter(kind="wiki").count() == 1


def test_a_sync_names_what_it_changed_and_what_it_kept(owner):
    wiki = sync(owner, KB)["wiki"]
    answer = sync(owner, {"kb/a.md": "More.", "kb/b.md": KB["kb/b.md"]})
    assert answer["missing_paths"] == ["kb/c.md", "kb/d.md"]
    sync(owner, {"kb/a.md": "Yet more.", "kb/e.md": "E."}, prune=True)
    assert [one.note for one in Asset.objects.get(pk=wiki).versions.order_by("number")] == [
        "Import pages",
        "Sync a.md",
        "Sync a.md, b.md, c.md and 2 more",
    ]


def test_what_the_panel_cannot_send_fails_alone(owner):
    files = KB | {
        "kb/deploy/SKILL.md": skill_file("deploy"),
        "kb/deploy/run.sh": "",
        "kb/x.pdf": "",
    }
    manifest = dict.fromkeys(files, "") | {"kb/deploy/SKILL.md": None, "kb/x.pdf": None}
    answer = owner.browser.post(
        f"/t/{owner.actor.team.slug}/imports",
        {"manifest": json.dumps(manifest), "more": "true"},
        headers={"Accept": "application/json"},
    ).json()

    assert answer["needed"] == list(KB)
    rows = owner.get(f"/imports/{answer['id']}")["files"]
    assert [(one["path"], one["result"], "HUB_MAX_UPLOAD_MB" in one["detail"]) for one in rows] == [
        ("kb/deploy/SKILL.md", "failed", True),
        ("kb/x.pdf", "failed", True),
    ]


def test_the_command_says_that_it_takes_one_path(capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["import", "x.pdf", "y.md", "--share"])
    assert "takes one path, and was given 2" in capsys.readouterr().err


def test_a_countdown_takes_one_line_of_a_log(capsys):
    report = Report(dry_run=False)
    for left in (3, 2, 1):
        report.countdown(f"{left} to go")
    assert capsys.readouterr().err == "3 to go\n"
