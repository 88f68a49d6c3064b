from urllib.parse import quote

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from assets.actions.versions import store_candidates
from assets.drafts import Edit
from assets.kinds.wiki.pages import read_page
from assets.kinds.wiki.pieces import without_markup
from assets.kinds.wiki.structure import open_wiki
from assets.models import Asset
from assets.models.wikis import Outline
from tests.cast import run_jobs
from tests.wiki.handbook import DEPLOYS, add_wiki


def paths(rows):
    return [row["path"] for row in rows]


def test_pages_are_listed_by_path_and_by_tag(owner):
    wiki = add_wiki(owner)
    first = owner.get(f"/assets/{wiki}/pages?limit=2")
    rest = owner.list(first["next"].partition("/api/v1")[2])
    assert sorted(paths(first["results"] + rest)) == ["Home.md", "ops/Deploys.md", "ops/On call.md"]
    [row] = owner.list(f"/assets/{wiki}/pages?tag=%23OPS/release")
    assert (row["title"], row["aliases"], row["tags"]) == ("Deploys", ["Liftoff"], ["ops/release"])
    assert len(owner.list(f"/assets/{wiki}/pages?tag=ops")) == 2
    tags = [(row["tag"], row["pages"]) for row in owner.list(f"/assets/{wiki}/tags")]
    assert tags == [("ops", 2), ("ops/release", 1)]


def test_a_page_comes_with_sections_links_and_backlinks(owner):
    wiki = add_wiki(owner)
    page = owner.get(f"/assets/{wiki}/pages/ops/deploys")
    assert (page["path"], page["text"], page["version"]) == ("ops/Deploys.md", DEPLOYS, 1)
    assert page["sections"][2] == {
        "section": "Deploys > Going back",
        "anchor": "going-back",
        "level": 2,
    }
    assert paths(page["backlinks"]) == ["Home.md", "ops/On call.md"]
    links = owner.get(f"/assets/{wiki}/pages/Home.md")["links"]
    assert [(link["target"], link["path"], link["anchor"]) for link in links] == [
        ("Liftoff", "ops/Deploys.md", "going-back"),
        ("Budget", None, ""),
    ]
    section = owner.get(f"/assets/{wiki}/pages/ops/Deploys.md?section=going-back")
    assert section["text"] == "## Going back\n\nRestore the snapshot, then tell [[On call]].\n"
    refusal = owner.get(f"/assets/{wiki}/pages/ops/Deploys.md?section=Nowhere", 404)
    assert refusal["error"]["field"] == "section"
    owner.get(f"/assets/{wiki}/pages/Deploys.md", 404)
    owner.get(f"/assets/{owner.add_asset()}/pages", 404)


def test_links_lead_where_they_do_in_the_version_that_is_read(owner, agent):
    wiki = add_wiki(owner)
    owner.put(f"/assets/{wiki}/pages/money/Budget.md", {"text": "Spend little."})

    def dangling(caller, query=""):
        rows = caller.list(f"/assets/{wiki}/dangling-links{query}")
        return [(row["target"], paths(row["pages"])) for row in rows]

    before = [("Budget", ["Home.md", "ops/On call.md"])]
    assert (dangling(owner), dangling(owner, "?version=1")) == ([], before)
    assert paths(owner.get(f"/assets/{wiki}/pages/money/Budget")["backlinks"]) == before[0][1]
    owner.get(f"/assets/{wiki}/pages/money/Budget?version=1", 404)
    owner.get(f"/assets/{wiki}/tags?version=3", 400)
    owner.put(f"/agents/Builder/bindings/{wiki}", {"version": 1})
    assert dangling(agent) == before
    owner.post(f"/assets/{wiki}/rollback", {"version": 1})
    assert dangling(owner) == before


def test_tags_and_dangling_links_come_in_pages(owner):
    wiki = add_wiki(owner, {"a.md": "[[x]] [[y]] [[z]] #x #y #z"})
    for route, key in (("tags", "tag"), ("dangling-links", "target")):
        first = owner.get(f"/assets/{wiki}/{route}?limit=2")
        assert [row[key] for row in first["results"]] == ["x", "y"]
        rest = owner.get(first["next"].partition("/api/v1")[2])
        assert ([row[key] for row in rest["results"]], rest["next"]) == (["z"], None)
        assert owner.get(f"/assets/{wiki}/{route}?cursor=-1", 400)["error"]["field"] == "cursor"


def test_a_version_that_is_published_during_a_read_does_not_empty_the_page(owner):
    id = add_wiki(owner)
    wiki = open_wiki(owner.actor, Asset.objects.get(pk=id))
    page = wiki.page("ops/Deploys")
    owner.put(f"/assets/{id}/pages/ops/Deploys", {"text": "New."})
    assert (wiki.version, wiki.text(page)) == (1, DEPLOYS)


def test_a_page_that_waits_or_is_gone_leaves_no_trace(reviewer, teammate, admin):
    wiki = add_wiki(reviewer, share=True)
    teammate.put(f"/assets/{wiki}/pages/Draft.md", {"text": "[[Home]] [[Unheard]] #draft"})
    on_call = teammate.get(f"/assets/{wiki}/pages/ops/On call")["id"]
    reviewer.delete(f"/memories/{on_call}")
    assert teammate.get(f"/assets/{wiki}/pages/Home")["backlinks"] == []
    assert [row["pages"] for row in teammate.list(f"/assets/{wiki}/tags")] == [1, 1]
    targets = [row["target"] for row in teammate.list(f"/assets/{wiki}/dangling-links")]
    assert targets == ["Budget", "On call"]
    admin.delete(f"/memories/{on_call}?purge=true")
    assert not Outline.objects.filter(revision__entry=on_call).exists()


def test_a_hit_names_page_and_section_within_one_wiki(owner):
    wiki = add_wiki(owner)
    other = add_wiki(owner, {"Photos.md": "Take a snapshot."}, "hobbies")
    assert {hit["asset"] for hit in owner.search("snapshot")} == {wiki, other}
    [hit] = owner.search("snapshot", asset=wiki)
    assert (hit["title"], hit["path"], hit["section"], hit["anchor"]) == (
        *("Deploys", "ops/Deploys.md"),
        *("Deploys > Going back", "going-back"),
    )
    assert hit["text"] == "## Going back\n\nRestore the snapshot, then tell [[On call]]."
    assert paths(owner.search("snapshot", tag="ops")) == ["ops/Deploys.md"]
    assert "ops/Deploys.md" in paths(owner.search("liftoff"))
    run_jobs()
    assert owner.search("recover from a backup", tag="ops/release")[0]["anchor"] == "going-back"


def test_a_hit_among_many_short_sections_names_its_own(owner):
    glossary = "".join(f"## Term {n}\n\nIt means word{n}x.\n\n" for n in range(60))
    add_wiki(owner, {"Glossary.md": glossary, "Empty page.md": ""})
    [hit] = owner.search("word37x")
    assert (hit["section"], hit["text"]) == ("Term 37", "## Term 37\n\nIt means word37x.")
    assert paths(owner.search("empty")) == ["Empty page.md"]


def test_a_match_by_the_heading_gives_the_start_of_its_section_without_markup(owner):
    rows = "".join(
        f"<tr>\n<td>day{n}</td>\n<td><code>0.{n}</code></td>\n</tr>\n" for n in range(42)
    )
    opening = "## How it is scored\n\nIt sums <b>four</b> parts of a `<b>` or List<Task>."
    text = f"# Urgency\n\n{opening} <!-- generated -->\n\n<table>\n{rows}</table>\n"
    add_wiki(owner, {"Urgency.md": text})
    run_jobs()
    assert owner.search("How is urgency scored?")[0]["text"].startswith(opening)
    assert "day41" in owner.search("urgency of day41")[0]["text"]
    assert (
        "(wiki Urgency; section How it is scored) "
        "## How it is scored It sums four parts of a `<b>` or List<Task>. day0 0.0 day1"
    ) in owner.recall("How is urgency scored?")["context"]
    page = owner.browser.get(f"/t/{owner.team.slug}/library", {"q": "sums"}).content.decode()
    assert ">Urgency › How it is scored</a>" in page
    assert "It <mark>sums</mark> four parts" in page


@pytest.mark.parametrize("name", ["Rotating keys", "本库常用的快捷键"])
def test_a_name_finds_its_page_before_the_lists_that_link_to_it(owner, name):
    filler = "Several other matters are settled here at some length. " * 12
    pages = {f"{name}.md": f"# Procedure\n{filler}", "Index.md": f"[[{name}]]\n[[{name}#Top]]"}
    add_wiki(owner, pages | {"Manual.md": f"# Manual\n{filler}\n## Lost badge\n{filler}"})
    add_wiki(owner, {"Contents.md": f"[[Manual#Lost badge]] {filler[:200]}"}, "other")
    assert paths(owner.search(name)) == [f"{name}.md", "Index.md"]
    assert paths(owner.search("lost badge")) == ["Manual.md", "Contents.md"]


def test_markup_is_not_embedded():
    text = "## C# **tips**\n<!-- x -->\n| [a](https://b.example/c) | <b>[[d]]</b> |\n| --- | --- |"
    assert without_markup(text) == "C# tips a d"


def test_more_pages_take_no_more_queries(owner):
    def queries(count):
        notes = {f"n{n}.md": f"# N{n}\n[[n0#N0]] [[n{n + 1}#Top]] #all" for n in range(count)}
        index = "".join(f"[[n{n}#N{n}]] ![[n0#N0]]\n\n" for n in range(count))
        wiki = add_wiki(owner, notes | {"Index.md": index}, f"wiki{count}")
        edits = [Edit(read_page(f"new/{path}", text.encode(), [])) for path, text in notes.items()]
        with CaptureQueriesContext(connection) as made:
            for route in ("pages", "pages/n0", "tags", "dangling-links"):
                owner.get(f"/assets/{wiki}/{route}")
            for tool in ("search", "list_pages", "get_graph", "list_raw"):
                owner.post(f"/tools/{tool}", {"asset": wiki, "params": {"query": "all"}})
            owner.browser.get(f"/t/{owner.team.slug}/assets/{wiki}?path=Index.md")
            store_candidates(owner.actor, Asset.objects.get(pk=wiki), edits)
        return len(made)

    owner.browser.get(f"/t/{owner.team.slug}/library")  # signing in takes queries of its own
    assert queries(12) <= queries(2)


def test_a_real_vault(owner, samples):
    vault, page, section = (
        "tasks-docs",
        "Queries/Limiting.md",
        "Limit number of tasks in each group",
    )
    root = samples / "obsidian" / vault
    files = {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*.md")}
    wiki = add_wiki(owner, files, vault)
    targets = [row["target"] for row in owner.list(f"/assets/{wiki}/dangling-links")]
    # The sample lacks two of the vault's notes, and all of its pictures.
    assert [one for one in targets if "." not in one] == ["Placeholders", "Comments"]
    hit = owner.search("limit groups to 3 tasks", asset=wiki)[0]
    assert (hit["path"], hit["section"].rpartition(" > ")[2]) == (page, section)
    read = owner.get(f"/assets/{wiki}/pages/{quote(page)}?section={hit['anchor']}")
    assert hit["text"] in read["text"]


def test_a_link_tells_headings_apart_by_their_punctuation(owner):
    page = "# Languages\n## C++\na\n### Setup\nb\n## C#\nc\n### Setup\nd\n## C\ne\n"
    fragments = {"C#": "c-1", "C++": "c", "C": "c-2", "c-1": "c-1", "Languages#C#": "c-1"}
    fragments |= {"C##Setup": "setup-1", "C++#Setup": "setup"}
    wiki = add_wiki(owner, {"L.md": page, "Home.md": " ".join(f"[[L#{one}]]" for one in fragments)})
    links = owner.get(f"/assets/{wiki}/pages/Home.md")["links"]
    assert {link["fragment"]: link["anchor"] for link in links} == fragments
    read = owner.get(f"/assets/{wiki}/pages/L.md?section=Languages%23C%23")
    assert read["text"] == "## C#\nc\n### Setup\nd\n"
