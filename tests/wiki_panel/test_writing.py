import pytest

from hub.web.views.wikis import editing
from tests.wiki_panel.steps import PNG, Site, make_wiki, typed

HTMX = {"HX-Request": "true", "HX-Boosted": "true"}


def test_a_page_is_added_changed_and_removed(owner):
    site = make_wiki(owner, {"On-call.md": "Old."})
    made = site.put("ops/On call", text="# Paging\n\nRing the ledger team.")
    assert (made["state"], made["version"], made["path"]) == ("live", 2, "ops/On call.md")
    assert made["similar"] == ["On-call.md"]
    assert owner.search("ledger")[0]["title"] == "Paging"
    assert site.put("ops/On call.md", text="# Paging\n\nRing the ledger team.")["version"] == 2
    assert site.put("ops/On call", text="New.", version=2)["version"] == 3
    assert site.put("ops/On call", 409, text="Late.", version=2)["error"]["field"] == "version"
    owner.delete(f"/assets/{site.id}/pages/ops/On call")
    assert site.file("ops/On call.md") is None
    assert site.body("ops/On call.md", version=3) == "<p>New.</p>"
    owner.delete(f"/assets/{site.id}/pages/ops/On call", 404)


def test_bad_writes_name_their_field_and_store_nothing(owner):
    site = make_wiki(owner, {"a/b.md": "B.", "c.md": "[[b]]", "p.png": PNG, "d.html": "<p>D.</p>"})
    for path, body, status, field in [
        ("a\\b", {"text": "x"}, 400, "path"),
        ("c.md/d", {"text": "x"}, 400, "path"),
        ("new.pdf", {"text": "x"}, 400, "path"),
        ("C.md", {"text": "x"}, 409, "path"),
        ("c.md", {}, 400, "text"),
        ("p.png", {"text": "x"}, 400, "text"),
        ("d.html", {"text": "x"}, 400, "text"),
        ("d.html", {"move_to": "d.md"}, 400, "move_to"),
        ("c.md", {"move_to": "../c"}, 400, "move_to"),
        ("c.md", {"move_to": "a/b"}, 409, "move_to"),
        ("a/b.md", {"move_to": "C# notes"}, 400, "move_to"),
        ("gone.md", {"move_to": "e"}, 404, None),
    ]:
        assert site.put(path, status, **body)["error"]["field"] == field, (path, body)
    assert owner.get(f"/assets/{site.id}")["version"] == 1
    owner.put(f"/assets/{owner.add_asset()}/pages/a.md", {"text": "x"}, 400)


def test_a_move_takes_its_links_along_in_one_version(owner):
    linking = "[[Old#Steps|how]] ![[a/Old]] [x](a/Old.md#steps) `[[Old]]` [[Nick]] [[Older]]\r\n"
    old = "---\naliases: Nick\n---\n[up](../Index.md) ![](p.png) [[Index]]\n"
    site = make_wiki(owner, {"Index.md": linking, "a/Old.md": old, "a/p.png": PNG})
    moved = site.put("a/Old", move_to="b/c/New name")
    assert (moved["version"], moved["relinked"]) == (2, ["Index.md"])
    assert site.file("Index.md") == (
        b"[[New name#Steps|how]] ![[New name]] [x](b/c/New%20name.md#steps) `[[Old]]` [[Nick]]"
        b" [[Older]]\r\n"
    )
    assert site.file("b/c/New name.md").endswith(
        b"[up](../../Index.md) ![](../../a/p.png) [[Index]]\n"
    )
    assert site.file("a/Old.md") is None
    assert site.put("a/p.png", move_to="q")["relinked"] == ["b/c/New name.md"]
    assert site.file("q.png") == PNG
    assert site.put("b/c/New name", move_to="Other", relink=False)["relinked"] == []


def test_a_move_writes_no_link_that_cannot_be_read(owner):
    site = make_wiki(owner, {"a.md": "# Top\n[[a#Top]]"})
    assert site.put("a", 400, move_to="C# notes")["error"]["field"] == "move_to"
    assert site.put("a", move_to="C# notes", text="# Top")["path"] == "C# notes.md"


def test_a_page_may_change_only_its_case(owner):
    site = make_wiki(owner, {"readme.md": "Text."})
    site.put("readme.md", move_to="README.md")
    assert (site.file("readme.md"), site.file("README.md")) == (None, b"Text.")


@pytest.mark.parametrize("who", ["teammate", "other_agent"])
def test_a_change_of_a_shared_wiki_waits_for_review(request, admin, who):
    site = make_wiki(admin, {"a.md": "One.", "b.md": "[[a]]"}, share=True)
    writer = Site(request.getfixturevalue(who), site.id)
    first, second = writer.put("a", text="Two."), writer.put("a", text="Three.")
    assert site.file("a.md") == b"One."
    admin.approve(first, 409)
    admin.approve(second)
    move = writer.put("a", move_to="c")
    assert (site.file("a.md"), site.file("b.md")) == (b"Three.", b"[[a]]")
    admin.approve(move)
    assert [site.file(f"{name}.md") for name in "abc"] == [None, b"[[c]]", b"Three."]


def test_the_editor_keeps_line_endings_and_the_byte_order_mark(owner):
    original = "\ufeff\r\nOne.\r\nTwo.\r\n".encode()
    mixed = b"One.\r\nTwo.\nThree.\n"
    site = make_wiki(owner, {"a.md": original, "b.md": mixed})

    def save(path, more):
        text = typed(site.get(f"/edit/pages/{path}")) + more
        site.post(f"/edit/pages/{path}", text=text.replace("\n", "\r\n"), move_to=path)

    save("a.md", "")
    save("b.md", "")
    assert owner.get(f"/assets/{site.id}")["version"] == 1
    save("a.md", "Three.\n")
    assert site.file("a.md") == original + b"Three.\r\n"


@pytest.mark.parametrize(("headers", "status"), [(None, 409), (HTMX, 200)])
def test_a_stale_edit_comes_back_with_the_other_change(owner, headers, status):
    site = make_wiki(owner, {"a.md": "Deploy on Monday."})
    site.put("a", text="Deploy on Friday.")
    form = {"text": "Mine <b>.", "move_to": "a.md", "note": "Why"}
    page = site.post("/edit/pages/a.md", status, headers, version=1, **form)
    assert typed(page) == "Mine <b>."
    assert "<ins>Friday" in page
    assert 'name="version" value="2"' in page
    assert 'value="Why"' in page
    assert site.file("a.md") == b"Deploy on Friday."
    site.post("/edit/pages/a.md", version=2, **form)
    assert site.file("a.md") == b"Mine <b>."


def test_a_refused_edit_keeps_its_text(owner):
    site = make_wiki(owner, {"a.md": "A.", "b.md": "B."})
    assert typed(site.post("/new-page", 409, path="a", text="Mine.")) == "Mine."
    page = site.post("/edit/pages/a.md", 400, text="Mine.", move_to="../x", version=1)
    assert typed(page) == "Mine."
    site.post("/remove/pages/a.md", version=1)
    page = site.post("/edit/pages/a.md", 409, text="Mine.", move_to="a.md", version=1)
    assert typed(page) == "Mine."
    assert f'action="{site.front}/new-page"' in page


def test_a_stale_edit_of_a_page_that_has_outgrown_the_editor_keeps_its_text(owner, monkeypatch):
    monkeypatch.setattr(editing, "MAX_FILE_TEXT", 10)
    site = make_wiki(owner, {"a.md": "A."})
    site.put("a", text="Far too long by now.")
    assert typed(site.post("/edit/pages/a.md", 409, text="Mine.", version=1)) == "Mine."
    assert "<textarea" not in site.post("/edit/pages/a.md", 409, move_to="b", version=1)


def test_the_preview_of_a_renamed_text_page_is_text(owner):
    site = make_wiki(owner, {"a.txt": "A."})
    assert (
        "*B*"
        in site.post("/preview-page", 200, editing="a.txt", move_to="b", text="*B*").split(
            "note-text"
        )[1]
    )


def test_the_editor_previews_and_proposes(admin, teammate):
    site = Site(teammate, make_wiki(admin, {"On-call.md": "A."}, share=True).id)
    text = "See [[On-call]]. ghp_" + "a1B2c3" * 6
    preview = site.post("/preview-page", 200, path="on call", text=text)
    assert f'href="{site.front}?path=On-call.md"' in preview
    assert "nearly this name" in preview
    assert "will be masked" in preview
    assert "a1B2c3" not in preview
    assert "/review/" in site.post("/new-page", path="Fresh", text="Draft.")
    assert site.file("Fresh.md") is None
    assert typed(site.get("/edit/pages/Fresh.md")) == "Draft."
