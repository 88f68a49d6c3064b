import pytest

from tests.formats.documents import (
    MASK,
    TOKEN,
    assert_not_kept,
    docx,
    paragraph,
    read,
    refusal,
    run,
    xml,
    zipped,
)

HELLO = paragraph("Hello there.")
COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)
NUMBERING = xml(
    "numbering",
    "".join(
        f'<w:abstractNum w:abstractNumId="{number}">'
        + "".join(f'<w:lvl w:ilvl="{at}"><w:numFmt w:val="{form}"/></w:lvl>' for at in (0, 1))
        + f'</w:abstractNum><w:num w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
        for number, form in ((1, "bullet"), (2, "decimal"))
    ),
)


def style(key, name, based_on=""):
    inner = f'<w:name w:val="{name}"/><w:basedOn w:val="{based_on}"/>'
    return f'<w:style w:type="paragraph" w:styleId="{key}">{inner}</w:style>'


def item(text, number, depth=0):
    place = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'
    return paragraph(text, properties=place)


def row(*cells):
    return f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"


def test_headings_lists_tables_and_links_survive():
    styles = style("t", "Title") + style("1", "heading 1") + style("2", "标题 2")
    styles += style("own", "Acme Section", "1") + style("c", "toc 1") + style("b", "List Bullet 2")
    data = docx(
        paragraph("Runbook", "t")
        + paragraph("Preparation 1", "c")
        + paragraph("Preparation", "own")
        + paragraph(run("Read the ") + f'<w:hyperlink r:id="link">{run("guide")}</w:hyperlink>')
        + item("Green", 1)
        + item("on main", 1, depth=1)
        + paragraph("on stable", "b")
        + paragraph("步骤", "2")
        + item("Tag", 2)
        + item("Ship", 2)
        + f"<w:tbl>{row('Region', 'Owner')}{row('eu | us', 'Olive')}</w:tbl>",
        styles_xml=xml("styles", styles),
        numbering_xml=NUMBERING,
        logo_svg='<!DOCTYPE svg [<!ENTITY fill "red">]><svg fill="&fill;"/>',
        **{"media/screen_bmp": bytes(6_000_000)},
    )
    page, warnings = read("runbook.docx", data)
    assert (page.title, page.summary, page.data, warnings) == (
        "Runbook",
        "Read the guide",
        data,
        [],
    )
    assert page.text == (
        "# Runbook\n\n## Preparation\n\nRead the [guide](https://example.com/guide)\n\n"
        "- Green\n  - on main\n  - on stable\n\n### 步骤\n\n1. Tag\n2. Ship\n\n"
        "| Region | Owner |\n| --- | --- |\n| eu \\| us | Olive |\n"
    )


def test_tracked_changes_read_as_accepted():
    old = "<w:del><w:r><w:delText>Monday</w:delText></w:r></w:del>"
    data = docx(paragraph(f"{run('Ship on ')}{old}<w:ins>{run('Tuesday')}</w:ins>"))
    page, [warning] = read("a.docx", data)
    assert page.text == "Ship on Tuesday\n"
    assert "tracked changes" in warning


def entities():
    levels = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(10))
    text = xml("document", f"<w:body>{paragraph('&e10;')}</w:body>")
    return zipped({"word/document.xml": f'<!DOCTYPE d [<!ENTITY e0 "ha">{levels}]>{text}'})


UNREADABLE = [
    ("encrypted", lambda: COMPOUND + "EncryptedPackage".encode("utf-16-le")),
    ("old .doc format", lambda: COMPOUND),
    ("not a Word document", lambda: zipped({"xl/workbook.xml": "<a/>"})),
    ("damaged or cut off", lambda: docx(HELLO)[:-40]),
    ("damaged or cut off", lambda: docx("<w:p>")),
    ("damaged or cut off", entities),
    ("unpacks to far more", lambda: docx("<w:p/>" * 1_000_000)),
    ("unpacks to far more", lambda: docx(HELLO, chart_xlsx=zipped({"a": bytes(5_000_000)}))),
    ("nested too deeply", lambda: docx("<w:ins>" * 5000 + "</w:ins>" * 5000)),
]


@pytest.mark.parametrize(("cause", "make"), UNREADABLE)
def test_a_refusal_names_the_cause(cause, make):
    assert cause in refusal("a.docx", make())
    assert read("b.docx", docx(HELLO))[0].text == "Hello there.\n"


def test_a_secret_that_formatting_cuts_up_is_masked_and_the_file_is_not_kept():
    bold = f"<w:r><w:rPr><w:b/></w:rPr><w:t>{TOKEN[20:]}</w:t></w:r>"
    page = assert_not_kept("a.docx", docx(paragraph(run(f"Use {TOKEN[:20]}") + bold)))
    assert page.text == f"Use {MASK}\n"


def test_a_password_is_known_by_the_cell_before_it():
    data = docx(f"<w:tbl>{row('Password:', 'tr0ub4dor!x', 'Olive')}</w:tbl>")
    assert assert_not_kept("a.docx", data).text.startswith(
        "| Password: | [masked:password] | Olive |"
    )


def test_a_private_key_in_many_paragraphs_is_masked_whole():
    lines = ["-----BEGIN PRIVATE KEY-----", *["+Qk9/" + TOKEN[4:]] * 3, "-----END PRIVATE KEY-----"]
    page = assert_not_kept("a.docx", docx("".join(map(paragraph, lines))))
    assert page.text == "[masked:private-key]\n"


HIDDEN = {
    "deleted": docx(f"{HELLO}<w:p><w:del><w:r><w:delText>{TOKEN}</w:delText></w:r></w:del></w:p>"),
    "header": docx(HELLO, header1_xml=xml("hdr", paragraph(TOKEN))),
    "link": docx(HELLO, link=f"https://example.com/?token={TOKEN}"),
    "workbook": docx(HELLO, chart_xlsx=zipped({"xl/strings.xml": f"<t>{TOKEN}</t>"})),
    "object": docx(HELLO, object_bin=COMPOUND + TOKEN.encode("utf-16-le")),
}


@pytest.mark.parametrize("place", HIDDEN)
def test_a_secret_beside_the_text_is_found(place):
    assert assert_not_kept("a.docx", HIDDEN[place]).text == "Hello there.\n"
