import unicodedata

import pytest

from assets.kinds.wiki.headings import Anchors, anchors, spelling
from assets.kinds.wiki.links import Link, parse_page
from assets.kinds.wiki.pages import read_page
from assets.kinds.wiki.reading import Contents
from assets.kinds.wiki.resolving import Page, Resolver, link_keys, page_keys


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("[[Note]] and [[dir/Note|this]]", [Link("Note"), Link("dir/Note", "", "this")]),
        ("[[Note#A#B]] [[#Here]]", [Link("Note", "A#B"), Link("", "Here")]),
        (
            "![[Note#^b1]] ![[a.png|200]]",
            [Link("Note", "^b1", "", True), Link("a.png", "", "200", True)],
        ),
        ("| [[Note\\|label]] |", [Link("Note", "", "label")]),
        ("[a](../My%20Note.md#Due%20dates)", [Link("../My Note.md", "Due dates", "a")]),
        (
            '[a](<My Note.md> "title") [b](c(1).md)',
            [Link("My Note.md", "", "a"), Link("c(1).md", "", "b")],
        ),
        (
            "[![x](i.png)](Note.md)",
            [Link("Note.md", "", "![x](i.png)"), Link("i.png", "", "x", True)],
        ),
        ("See [it][1].\n\n[1]: other.md", [Link("other.md")]),
        ('---\nup: "[[Home]]"\n---\nText', [Link("Home")]),
        ("[[Note|`code`]]", [Link("Note", "", "`code`")]),
        ("- a\n\t- b\n\t\t- [[Deep]]", [Link("Deep")]),
        ("a ` tick\n\n[[Note]] ` tick", [Link("Note")]),
        ("[a](https://example.org/a.md) [b](mailto:b@example.org) [[]]", []),
        ("`[[No]]` ``a ` [[No]]`` \\[[No]]", []),
        ("```\n[[No]]\n```\n~~~md\n[a](no.md)\n~~~\n\n    [[No]]", []),
        ("> ```\n> [[No]]\n> ```\n\n- a\n  ```\n  [[No]]\n  ```", []),
        ("````\n```\n[[No]]\n```\n````\n[[Yes]]", [Link("Yes")]),
        ("<!-- [[No]] --> %% [[No]] %%\n\n%%\n\n[[No]]\n\n%%", []),
    ],
)
def test_links(text, links):
    assert parse_page(text).links == links
    assert parse_page(text.replace("\n", "\r\n")).links == links


@pytest.mark.parametrize(
    ("text", "tags", "aliases"),
    [
        ("#One #a/b, #待办/本周。 #one", ["one", "a/b", "待办/本周"], []),
        ("# Title\n#123 C# a.org/#top `#no` [[#No]] [a](#no)", [], []),
        ('<span style="color: #ff0000">red</span>', [], []),
        ("---\ntags: [a, '#b']\naliases: [\"X, Y\", Z]\n---\n", ["a", "b"], ["X, Y", "Z"]),
        ("---\ntags:\n  - a\n- b\naliases:\n  - X, Y\n---\n#c", ["a", "b", "c"], ["X, Y"]),
        ("\ufeff---\r\ntag: a b\r\nalias: X, Y\r\n---\r\n", ["a", "b"], ["X", "Y"]),
        ("---\ntitle: a: b: {{c}}\ntags:\naliases: null\n---\n", [], []),
    ],
)
def test_tags_and_aliases(text, tags, aliases):
    parsed = parse_page(text)
    assert (parsed.tags, parsed.aliases) == (tags, aliases)


def test_plain_text_has_no_markup():
    text = "# not a heading\n[[nor a link]] #nor-a-tag"
    parsed = parse_page(text, "notes.TXT")
    assert (parsed.links, parsed.tags, Contents(text, "notes.TXT").headings) == ([], [], [])


def test_anchors_are_distinct():
    headings = ["Due dates (old)", "**Use** `a_b`", "Notes", "notes", "部署：步骤", "???"]
    expected = ["due-dates-old", "use-a-b", "notes", "notes-1", "部署-步骤", "section"]
    assert anchors(headings) == expected
    fragments = ["Due dates (old)", "use-ab", "Notes", "Notes#Notes", "Notes#Due dates old", "^a"]
    found = [Anchors(expected, [*map(spelling, headings)]).find(one) for one in fragments]
    assert found == ["due-dates-old", "use-a-b", "notes", "notes-1", "", ""]


PAGE = (
    "---\ntitle: T\n---\nIntro ^first\n\n# Linux\na\n## Setup\nb\n```\n# no\n```\n"
    "Mac\n===\n| c |\n\n^table\n## Setup\nd\n"
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("linux", "# Linux\na\n## Setup\nb\n```\n# no\n```\n"),
        ("Setup", "## Setup\nb\n```\n# no\n```\n"),
        ("Mac > Setup", "## Setup\nd\n"),
        ("#Mac#Setup", "## Setup\nd\n"),
        ("setup-1", "## Setup\nd\n"),
        ("^first", "Intro"),
        ("^table", "Mac\n===\n| c |"),
        ("no", None),
        ("???", None),
        ("^none", None),
    ],
)
def test_a_section_is_found_by_any_of_its_names(name, text):
    assert Contents(PAGE, "a.md").section(name) == text


LANGUAGES = "# C++\n## Use\n## Use\n# C#\n## Use 1\n## Lint\n# Go\n## Lint\n## Quit\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("C#", "# C#\n## Use 1\n## Lint\n"),
        ("c", "# C++\n## Use\n## Use\n"),
        ("Use 1", "## Use 1\n"),
        ("use-1", "## Use\n"),
        ("C# > Use 1", "## Use 1\n"),
        ("Go#Quit", "## Quit\n"),
        ("C++ > Quit", None),
    ],
)
def test_a_name_never_gives_another_section(name, text):
    assert Contents(LANGUAGES, "a.md").section(name) == text


@pytest.mark.parametrize("hidden", ["%%\n# Draft\n%%\n", "> # Quoted\nb\n", "```\n# Code\n```\n"])
def test_a_title_is_a_heading_that_the_reader_shows_at_the_top_level(hidden):
    assert read_page("a.md", f"{hidden}# Title\n".encode(), []).title == "Title"


CAFE = unicodedata.normalize("NFD", "Café.md")
ALIASES = {"ops/Deploys.md": ["Shipping", "Home"]}
PATHS = [
    *("Home.md", "a/Home.md", "a/Note.md", "b/Note.md", "c/deep/Note.md", "ops/Deploys.md", CAFE),
    *("guide/README.md", "v1.2.md", "Spec.pdf", "_digest/Deploys.md", "Case.md", "case.md"),
]
PAGES = [Page(path, 0, path, "", "", ALIASES.get(path, []), []) for path in PATHS]
PAGES.append(Page("image", 0, "img/Map.png", "", "", [], [], is_attachment=True))


@pytest.mark.parametrize(
    ("source", "target", "path"),
    [
        ("a/x.md", "Note", "a/Note.md"),
        ("b/sub/x.md", "note", "b/Note.md"),
        ("c/x.md", "Note", "c/deep/Note.md"),
        ("x.md", "Note", "a/Note.md"),
        ("a/x.md", "b/Note", "b/Note.md"),
        ("a/x.md", "deep/Note", "c/deep/Note.md"),
        ("a/x.md", "Home", "Home.md"),
        ("a/x.md", "Home.md", "a/Home.md"),
        ("a/x.md", "../b/Note.md", "b/Note.md"),
        ("a/x.md", "/Home.md", "Home.md"),
        ("a/x.md", "../guide/", "guide/README.md"),
        ("a/x.md", "CAFÉ", CAFE),
        ("a/x.md", "shipping", "ops/Deploys.md"),
        ("a/x.md", "Deploys", "ops/Deploys.md"),
        ("a/x.md", "moved/Deploys", None),
        ("a/x.md", "moved/v1.2", "v1.2.md"),
        ("a/x.md", "Spec.pdf", "Spec.pdf"),
        ("a/x.md", "map.png", "img/Map.png"),
        ("a/x.md", "case", "case.md"),
        ("a/x.md", "Case", "Case.md"),
        ("a/x.md", "Map", None),
        ("a/x.md", "./Deploys.md", None),
        ("a/x.md", "elsewhere/Note", None),
        ("a/x.md", "guide", "guide/README.md"),
        ("x.md", "../Home.md", None),
        ("a/x.md", "../../guide/", None),
    ],
)
def test_where_a_link_leads(source, target, path):
    found = Resolver(PAGES).find(target, source)
    assert (found and found.path) == path
    assert not found or link_keys(source, target) & page_keys(found), "no backlink would show"
