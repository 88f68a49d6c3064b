import html
import re
from itertools import combinations

import pytest

from hub.web.markdown import render_markdown
from hub.web.views.wikis import maps, parts
from hub.web.views.wikis.tree import list_folder
from tests.cast import run_jobs
from tests.wiki_panel.steps import PNG, make_wiki

OTHER = "---\naliases: Nick\n---\nTop.\n\n## Due dates\n\nPay *now*. ^pay\n\n## Later\n\nNo.\n"
TO = "?path=a/Other.md"
RENDERED = {
    "[[Other]]": f'<a href="{TO}">Other</a>',
    "[[nick#Due dates|when]]": f'<a href="{TO}#h-due-dates">when</a>',
    "[x](a/Other.md#due-dates)": f'<a href="{TO}#h-due-dates">x</a>',
    "[[Other#^pay|it]]": f'<a href="{TO}#h-block:pay">it</a>',
    "[[Nowhere]]": '<a class="dangling" href="/new-page?to=Nowhere"',
    "![[gone.png]]": '<a class="dangling" title="Not in this wiki">gone.png</a>',
    "![[p.png|A chart|300]]": '<img src="/images/a/p.png" alt="A chart" width="300"',
    "![far](https://example.com/p.png)": '<a href="https://example.com/p.png">far</a>',
    "`[[Other]]`": "<code>[[Other]]</code>",
    "#Ops/db and #12": '<a class="tag" href="/tags?tag=ops/db">#Ops/db</a> and #12',
    "#ops—or #db’s": '?tag=ops">#ops</a>—or <a class="tag" href="/tags?tag=db">#db</a>’s',
    "![[log.txt]]": '<p class="text">---\nkey: v\n---\n# *Plain* &lt;b&gt;</p>',
    "==hot== %%unshown%%.": "<mark>hot</mark> .",
    "> [!warning]- Mind\n> This.": '<details class="callout warn">\n<summary class="title">Mind<',
    "up:: A\ndown:: B": "up:: A<br>\ndown:: B",
    f"{'wrapped ' * 9}at\nthe margin": "at\nthe margin",
    "- [x] Paid": '<span class="box ticked" role="img" aria-label="Done">✓</span>',
    "## Twice\n## Twice": '<h2 id="h-twice">Twice</h2>\n<h2 id="h-twice-1">',
    "See https://example.com/a.": '<a href="https://example.com/a">https://example.com/a</a>.',
    "<script>x</script> <b onclick='x'>b</b>": "&lt;script&gt;x&lt;/script&gt; <b>b</b>",
    "<img src=x onerror=y>": "&lt;img src=x onerror=y&gt;",
    '<img alt="Raw" src="a/p.png" width="9">': '<img src="/images/a/p.png" alt="Raw" width="9"',
    '<img src="https://example.com/q.png" width="9">': ">https://example.com/q.png</a>",
    "[j](javascript:x)": "[j](javascript:x)",
    '[[Other|"><i x>]]': f'<a href="{TO}">"&gt;&lt;i x&gt;</a>',
}


def test_obsidian_syntax(owner):
    files = {"a/Other.md": OTHER, "a/p.png": PNG, "log.txt": "---\nkey: v\n---\n# *Plain* <b>"}
    site = make_wiki(owner, files | {"n.md": "\n\n".join(RENDERED)})
    body = site.body("n.md")
    assert [source for source, shown in RENDERED.items() if shown not in body] == [], body
    assert body.count("<img") == 2


def test_an_embed_shows_its_section_and_does_not_loop(owner):
    files = {"Other.md": OTHER, "s.md": "![[Other#Due dates]]", "b.md": "![[Other#^pay]]"}
    site = make_wiki(owner, files | {"loop.md": "Once. ![[loop]]"})
    for path in ("s.md", "b.md"):
        assert re.findall(r"Top\.|<em>now|No\.", site.body(path)) == ["<em>now"]
    assert site.body("loop.md").count("Once.") == 2


def test_the_reader_has_properties_outline_and_backlinks(owner):
    front = '---\ntags: [ops]\nowner team: Ledger\nup: "[[b]]"\n---\n'
    site = make_wiki(owner, {"a.md": f"{front}# A\n## One\n## Two", "b.md": "First read [[a|it]]."})
    page = site.get(path="a.md")
    assert "<dt>owner team</dt><dd><span>Ledger</span>" in page
    assert f'<dt>up</dt><dd><span><a href="{site.front}?path=b.md"' in page
    assert '<a href="#h-two">Two</a>' in page
    assert "First read <mark>it</mark>." in page
    assert "?path=a.md" in site.get("/tags", tag="#OPS")
    assert "?path=b.md" not in site.get("/tags", tag="ops")


def test_a_backlink_quotes_a_real_link_and_no_comment(owner):
    text = "%% Unsaid [[a]] %%\n\n``[[a]]``\n\nRead [this](a.md 'A') first. %% Unsaid\n%%"
    page = make_wiki(owner, {"a.md": "A.", "b.md": text}).get(path="a.md")
    assert '">Read <mark>this</mark> first.</span>' in page
    assert "Unsaid" not in page


@pytest.mark.parametrize(
    "text",
    [
        "> # a\nb\n" * 200,
        ("|a" * 100 + "\n" + "|-" * 100 + "\n" + "x\n" * 100 + "\n") * 3,
        "[a]: https://example.org/" + "x" * 2000 + "\n\n" + "[a] " * 200,
    ],
    ids=["quotes", "tables", "references"],
)
def test_markdown_that_grows_out_of_all_proportion_shows_as_typed(text):
    assert html.unescape(re.sub("</?(pre|code)[^>]*>", "", render_markdown(text))) == f"{text}\n"


def test_only_real_pictures_are_served(owner):
    svg = "<svg xmlns='http://www.w3.org/2000/svg'><script>x</script></svg>"
    site = make_wiki(owner, {"a.md": "![[p.png]] ![[f.png]]", "p.png": PNG, "f.png": svg})
    response = owner.browser.get(f"{site.front}/images/p.png")
    assert (response["Content-Type"], response.content) == ("image/png", PNG)
    site.get("/images/f.png", 404)


def test_an_older_version_links_within_itself(owner):
    site = make_wiki(owner, {"a.md": "[[b]]", "b.md": "The canary."})
    site.post("/remove/pages/b.md")
    assert site.body("a.md", version=1) == '<p><a href="?path=b.md&amp;version=1">b</a></p>'
    assert "dangling" in site.body("a.md")
    assert "path=b.md&amp;version=1" in site.get("/search", q="canary", version=1)
    assert "path=b.md" not in site.get("/search", q="canary")


def test_a_withdrawn_page_is_not_shown_or_embedded(owner):
    site = make_wiki(owner, {"a.md": "![[b]]", "b.md": "The canary."})
    [entry] = [hit["id"] for hit in owner.search("canary") if hit["title"] == "b"]
    owner.delete(f"/memories/{entry}")
    assert "canary" not in site.get(path="a.md")
    assert f"/memories/{entry}" in site.get()
    assert owner.browser.get(site.front, {"path": "b.md"}).url.endswith(entry)


def test_a_hit_opens_at_its_section_in_its_own_wiki(owner):
    text = f"# Guide\n\n{'Filler words. ' * 80}\n\n## Rolling back\n\n"
    text += "So. " * 60 + "Stop the <canary> first."
    site = make_wiki(owner, {"g.md": text})
    make_wiki(owner, {"elsewhere.md": "A canary."}, name="Other")
    page = site.get("/search", q="canary")
    assert "?path=g.md#h-rolling-back" in page
    assert "Stop the &lt;<mark>canary</mark>&gt; first." in page
    assert "elsewhere" not in page


def test_a_hit_without_the_words_says_so_and_rows_read_as_text(owner):
    site = make_wiki(owner, {"pets.md": "| Dogs | Cats |\n| Puppies | Kittens |\n"})
    run_jobs()
    for get in (
        lambda q: site.get("/search", q=q),
        lambda q: owner.browser.get("/t/acme/library", {"q": q}).text,
    ):
        near, exact = get("animals"), get("kittens")
        assert "Dogs · Cats; Puppies" in near and "only near in meaning" in near
        assert "In the text" not in near
        assert "<mark>Kittens</mark>" in exact and "near in meaning" not in exact.lower()


def test_a_long_page_opens_at_the_part_with_the_section(owner, monkeypatch):
    monkeypatch.setattr(parts, "PART", 100)
    site = make_wiki(owner, {"a.md": "".join(f"## Step\n\n{n} {'x' * 70}\n\n" for n in range(3))})
    assert site.body("a.md", section="step-2").startswith('<h2 id="h-step-2">Step</h2>\n<p>2 x')
    assert "Part 2 of 3" in site.get(path="a.md", part=2)


def test_dangling_links_are_listed_apart_from_missing_files(owner):
    site = make_wiki(owner, {"a/x.md": "[[Plan]] ![[p.png]] [[y]]", "y.md": "[[plan]]"})
    page = site.get("/dangling")
    assert re.findall(r'grow"><b>(.*?)</b>', page) == ["Plan"]
    assert "Linked from 2 pages" in page
    assert "/new-page?to=a/Plan" in page
    assert "<b>p.png</b>" in site.get("/dangling", show="files")
    assert "?path=y.md" in site.get("/dangling", target="Plan")


def test_the_tree_holds_only_the_way_to_the_page():
    paths = [f"{folder}/Note {n}.md" for folder in "ab" for n in range(2000)] + ["Top.md"]
    a, b, top = list_folder(paths, "", "b/Note 1234.md").rows
    assert (a.count, a.inside, top.name) == (2000, None, "Top")
    assert [row.name for row in b.inside.rows] == [f"Note {n}" for n in range(1200, 1300)]
    assert (b.inside.earlier, b.inside.later) == (1100, 700)


def test_a_folder_comes_as_rows_or_as_a_page(owner):
    site = make_wiki(owner, {"a & b/#1?.md": "One.", "c.md": "Two."})
    rows = site.get("/folder", path="a & b/", headers={"HX-Request": "true"})
    [address] = re.findall(r'href="(.*?)"', rows)
    assert "<p>One.</p>" in owner.browser.get(html.unescape(address)).content.decode()
    assert address in site.get("/folder", path="a & b")
    site.get("/folder", 404, path="nothing")


def test_no_label_of_a_graph_touches_another():
    titles = {
        f"{n}": ("一个很长的标题" if n % 3 else "A long title ") * (n % 5 + 1) for n in range(300)
    }
    edges = [(f"{n}", f"{other}") for n in range(1, 300) for other in (0, n // 2, n * 7 % 300)]
    for drawn, dots in ((maps.overview(edges, titles), 60), (maps.around("0", edges, titles), 41)):
        assert (len(drawn.dots), drawn.linked) == (dots, 300)
        boxes = [dot.box for dot in drawn.dots]
        for (l1, t1, r1, b1), (l2, t2, r2, b2) in combinations(boxes, 2):
            assert r1 <= l2 or r2 <= l1 or b1 <= t2 or b2 <= t1
        assert all(
            b[0] >= 0 <= b[1] and b[2] <= drawn.width and b[3] <= drawn.height for b in boxes
        )


def test_the_graph_says_in_words_which_way_links_go(owner):
    files = {"a.md": "[[b]] [[c]]", "b.md": "[[a]]", "c.md": "C.", "d.md": "[[a]]", "e.md": "E."}
    site = make_wiki(owner, files)
    listed = re.findall(r'>(\w)</a>\s*<span class="chip">(.*?)<', site.get("/links", path="a.md"))
    assert listed == [("d", "Links here"), ("b", "Both ways"), ("c", "Linked from here")]
    assert sorted(re.findall(r"<text.*?>(.*?)<", site.get("/links"))) == list("abcd")
    assert "No links to draw" in site.get("/links", path="e.md")


def test_a_running_import_shows_until_its_version_is_there(owner):
    site = make_wiki(owner, {"a.md": "A."})
    run = owner.upload({"vault/b.md": "B."}, kind="wiki", asset=site.id, more=True)
    assert "An import is running. Files read: 1 of 1." in site.get()
    owner.upload({"vault/c.md": "C."}, **{"import": run["id"]})
    polled = site.get(seen=1, headers={"HX-Request": "true"})
    assert "The wiki has a new version." in polled
    assert "An import is running" not in polled
