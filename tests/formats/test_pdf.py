import io

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Link, Text

from tests.formats.documents import (
    MASK,
    TOKEN,
    assert_not_kept,
    at,
    draw,
    pdf,
    read,
    refusal,
    saved,
)

HELLO = at(50, 700, "Hello there.")
PICTURE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"


def row(y, *cells):
    return "".join(at(x, y, cell) for x, cell in zip((50, 200, 350), cells, strict=True))


def test_headings_lists_tables_code_and_links_survive():
    writer = pdf(
        at(50, 750, "Release runbook", 24)
        + at(50, 710, "Preparation", 16)
        + at(50, 690, "Every release of the billing service needs a database migra-")
        + at(50, 678, "tion, and a second person who has read the style guide first.")
        + at(50, 650, "• The build is green")
        + at(70, 638, "• on the caf\xe9 branch")
        + at(50, 626, "1. Tag *the* release")
        + row(590, "Region", "Replicas", "Owner")
        + row(578, "eu-west", "3", "Olive"),
        at(50, 750, "Rollback", 16)
        + at(50, 720, "if broken:", font="Code")
        + at(74, 708, "roll_back", font="Code"),
    )
    writer.add_annotation(0, Link(rect=(250, 676, 300, 686), url="https://example.com/guide"))
    writer.add_outline_item(title="Preparation", page_number=0)
    writer.add_outline_item(title="Rollback", page_number=1)
    page, warnings = read("runbook.PDF", data := saved(writer))
    assert (page.title, page.data, warnings) == ("Release runbook", data, [])
    assert page.text == (
        "# Release runbook\n\n## Preparation\n\n"
        "Every release of the billing service needs a database migration, and a second person "
        "who has read the style guide first. <https://example.com/guide>\n\n"
        "- The build is green\n    - on the caf\xe9 branch\n1. Tag \\*the\\* release\n\n"
        "| Region | Replicas | Owner |\n| --- | --- | --- |\n| eu-west | 3 | Olive |\n\n"
        "## Rollback\n\n```\nif broken:\n    roll_back\n```\n"
    )


def test_without_bookmarks_sections_are_pages_less_their_running_heads():
    bodies = enumerate(["Apples.", "Pears.", "Plums."], 1)
    pages = [at(50, 780, "Acme") + at(50, 700, text) + at(300, 20, n) for n, text in bodies]
    writer = pdf(*pages)
    writer.add_metadata({"/Title": "Microsoft Word - fruit.docx"})
    page, _ = read("notes/fruit.pdf", saved(writer))
    assert page.title == "fruit"
    assert page.text == "## Page 1\n\nApples.\n\n## Page 2\n\nPears.\n\n## Page 3\n\nPlums.\n"


def test_scanned_pages_among_others_are_named_and_blank_ones_are_not():
    writer = pdf(HELLO, PICTURE)
    writer.add_blank_page()
    page, warnings = read("a.pdf", saved(writer))
    assert page.text == "## Page 1\n\nHello there.\n"
    assert warnings == ["Pages without readable text, perhaps scans, are left out: 2."]


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128"])
def test_a_password_stops_reading_only_if_it_is_needed_to_open(algorithm):
    locked, restricted = pdf(HELLO), pdf(HELLO)
    locked.encrypt("open", algorithm=algorithm)
    restricted.encrypt("", "edit", algorithm=algorithm)
    assert "encrypted" in refusal("a.pdf", saved(locked))
    assert read("a.pdf", saved(restricted))[0].text.endswith("Hello there.\n")


UNREADABLE = {
    "probably a scan": lambda: saved(pdf(PICTURE)),
    "which letters": lambda: saved(pdf(at(50, 700, "\1\2\3\4\5\6"))),
    "damaged or cut off": lambda: saved(pdf(HELLO))[:200],
    "is not a PDF": lambda: b"<html>Sign in to download</html>",
    "empty": bytes,
    "unpacks to far more": lambda: saved(pdf(HELLO * 100_000)),
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_a_refusal_names_the_cause(cause):
    assert cause in refusal("a.pdf", UNREADABLE[cause]())
    assert read("b.pdf", saved(pdf(HELLO)))[0].summary == "Hello there."


def test_a_secret_on_a_page_is_masked_and_the_file_is_not_kept():
    page = assert_not_kept("a.pdf", saved(pdf(at(50, 700, f"Use {TOKEN} to push."))))
    assert page.text == f"## Page 1\n\nUse {MASK} to push.\n"


@pytest.mark.parametrize("opening", ["Use", "*Use*"])
def test_a_secret_that_runs_over_two_lines_is_found(opening):
    lines = at(50, 700, f"{opening} this one: {TOKEN[:24]}") + at(50, 688, f"{TOKEN[24:]} to push.")
    assert assert_not_kept("a.pdf", saved(pdf(lines))).text.endswith(f"{MASK} to push.\n")


HIDDEN = {
    "property": lambda writer: writer.add_metadata({"/Subject": TOKEN}),
    "bookmark": lambda writer: writer.add_outline_item(title=f"* {TOKEN}", page_number=0),
    "comment": lambda writer: writer.add_annotation(0, Text(rect=(0, 0, 9, 9), text=TOKEN)),
    "attachment": lambda writer: writer.add_attachment("a.env", TOKEN.encode("utf-16")),
}


@pytest.mark.parametrize("place", HIDDEN)
def test_a_secret_beside_the_pages_is_found(place):
    HIDDEN[place](writer := pdf(HELLO))
    assert "Hello there." in assert_not_kept("a.pdf", saved(writer)).text


def test_a_secret_that_an_editor_only_wrote_over_is_found():
    first = saved(pdf(at(50, 700, TOKEN)))
    writer = PdfWriter(io.BytesIO(first), incremental=True)
    draw(writer.pages[0], HELLO)
    assert (data := saved(writer)).startswith(first)
    assert assert_not_kept("a.pdf", data).text == "## Page 1\n\nHello there.\n"


def test_columns_that_nearly_touch_are_a_table_and_like_labels_are_not():
    def text(*rows):
        lines = (
            at(left, 700 - 18 * n, first) + at(right, 700 - 18 * n, second)
            for n, (left, first, right, second) in enumerate(rows)
        )
        return read("a.pdf", saved(pdf("".join(lines))))[0].text

    table = text((55, "City", 84, "Per diem"), (50, "Zurich", 88, "120"), (50, "Oslo", 88, "900"))
    assert "| City | Per diem |\n| --- | --- |\n| Zurich | 120 |\n| Oslo | 900 |" in table
    assert "|" not in text(*((50, f"Step {n}:", 92, "Do it.") for n in (1, 2, 3)))
