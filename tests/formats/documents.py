"""Small PDF and Word files, made to order."""

import io
import zipfile

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from assets.kinds.wiki.pages import read_page
from hub.errors import Invalid

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
MASK = "[masked:github-token]"

_FONTS = {"/Text": "/Helvetica", "/Code": "/Courier"}
_OFFICE = "http://schemas.openxmlformats.org"
_SPACES = (
    f'xmlns:w="{_OFFICE}/wordprocessingml/2006/main" '
    f'xmlns:r="{_OFFICE}/officeDocument/2006/relationships"'
)


def read(path, data):
    """The page, and the warnings."""
    warnings = []
    return read_page(path, data.encode() if isinstance(data, str) else data, warnings), warnings


def refusal(path, data):
    with pytest.raises(Invalid) as refused:
        read(path, data)
    return refused.value.message


def assert_not_kept(path, data):
    """The file gives way to its masked text, which reads the same when it comes back."""
    page, warnings = read(path, data)
    assert warnings[-1].startswith(f"{path} holds a secret")
    assert page.data.decode().endswith(page.text)
    assert TOKEN[-12:] not in page.data.decode() + page.title + page.summary
    assert read(path, page.data) == (page, [])
    return page


def at(x, y, text, size=10, font="Text"):
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def _names(fields):
    return DictionaryObject(
        {
            NameObject(key): _names(value) if isinstance(value, dict) else NameObject(value)
            for key, value in fields.items()
        }
    )


def draw(page, drawing):
    stream = DecodedStreamObject()
    stream.set_data(drawing.encode("cp1252"))
    page.replace_contents(stream.flate_encode())


def pdf(*drawings):
    writer = PdfWriter()
    fonts = {
        name: {"/Subtype": "/Type1", "/BaseFont": base, "/Encoding": "/WinAnsiEncoding"}
        for name, base in _FONTS.items()
    }
    for drawing in drawings:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = _names({"/Font": fonts})
        draw(page, drawing)
    return writer


def saved(writer):
    writer.write(file := io.BytesIO())
    return file.getvalue()


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()


def xml(root, inner):
    return f"<w:{root} {_SPACES}>{inner}</w:{root}>"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, style="", properties=""):
    properties += f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p><w:pPr>{properties}</w:pPr>{text if '<w:' in text else run(text)}</w:p>"


def docx(body, link="https://example.com/guide", **parts):
    """`parts` go into the folder `word`, with a dot for each underscore in their names."""
    links = (
        f'<Relationships xmlns="{_OFFICE}/package/2006/relationships"><Relationship Id="link" '
        f'Type="{_OFFICE}/officeDocument/2006/relationships/hyperlink" Target="{link}"/>'
        "</Relationships>"
    )
    return zipped(
        {
            "word/document.xml": xml("document", f"<w:body>{body}</w:body>"),
            "word/_rels/document.xml.rels": links,
            **{f"word/{name.replace('_', '.')}": data for name, data in parts.items()},
        }
    )
