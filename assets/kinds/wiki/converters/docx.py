"""A Word document as Markdown."""

import contextlib
import io
import re
import zipfile
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

import mammoth

from assets.kinds.wiki.converters.html import to_markdown
from assets.kinds.wiki.converters.parsing import parse
from assets.kinds.wiki.converters.results import Converted
from hub.isolation.causes import Unreadable
from hub.text.secrets import mask

_COMPOUND = b"\xd0\xcf\x11\xe0"  # the container of .doc files, and of encrypted new ones
_MIN_ROOM, _MAX_RATIO, _MAX_PARTS = 1 << 20, 200, 20_000
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8")
_CHANGES = {"ins", "del", "moveFrom", "moveTo"}
# Word keeps the English names of its own styles in any language. Other programs may not.
_HEADING = re.compile(
    r"(?:heading|标题|標題|見出し|제목"
    r"|überschrift|titre|título|titolo|kop|заголовок|rubrik) ?([1-9])"
)
_TITLES = {"title", "标题", "標題", "表題", "titel", "titre", "título", "titolo", "название"}
_CODE = re.compile(r"(?:source )?code(?: block)?|(?:html )?preformatted(?: text)?|代码")
_STYLES = [
    *(f"p[style-name='hub-h{level}'] => h{level}:fresh" for level in range(1, 7)),
    "p[style-name='hub-title'] => p.MsoTitle:fresh",
    "p[style-name='hub-code'] => pre:separator('\\n')",
    "p[style-name='hub-quote'] => blockquote > p:fresh",
    "p[style-name='hub-contents'] => !",
    # In these styles, Word gives each depth a list of its own.
    *(
        f"p[style-name='List {name} {depth}'] => {'ul|ol > li > ' * (depth - 1)}{tag} > li:fresh"
        for name, tag in (("Bullet", "ul"), ("Number", "ol"))
        for depth in range(2, 6)
    ),
    *(f"r[style-name='{name}'] => code" for name in ("Verbatim Char", "HTML Code", "Source Text")),
]


def _open(data: bytes) -> zipfile.ZipFile:
    if data.startswith(_COMPOUND):
        encrypted = "EncryptedPackage".encode("utf-16-le") in data
        raise Unreadable("password" if encrypted else "old-word")
    if not data.startswith(b"PK"):
        raise Unreadable("old-word" if data.startswith(b"{\\rtf") else "not-docx")
    archive = zipfile.ZipFile(io.BytesIO(data))
    if any(part.flag_bits & 1 for part in archive.infolist()):
        raise Unreadable("password")
    if not any(name.startswith("word/") for name in archive.namelist()):
        raise Unreadable("not-docx")
    return archive


def _refuse_bomb(archive: zipfile.ZipFile, size: int) -> None:
    """No more is ever unpacked of a part than the size that it declares."""
    parts = archive.infolist()
    # A bitmap packs far better than text does, and costs little to read.
    costs = (part.file_size // (20 if "/media/" in part.filename else 1) for part in parts)
    if len(parts) > _MAX_PARTS or sum(costs) > _MIN_ROOM + _MAX_RATIO * size:
        raise Unreadable("bomb")


class _Scan:
    """All the words of a file, shown or not: comments, headers, deleted text, embedded files."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.changed = self.secret = False
        self._words: list[str] = []
        self._values: list[str] = []
        for part in archive.infolist():
            if not (data := archive.read(part)).startswith(b"PK\x03\x04"):
                self._read(data)
                continue
            with contextlib.suppress(zipfile.BadZipFile, RuntimeError):  # a chart's workbook
                embedded = zipfile.ZipFile(io.BytesIO(data))
                _refuse_bomb(embedded, part.compress_size)
                for inner in embedded.infolist():
                    self._read(embedded.read(inner))

    def _read(self, data: bytes) -> None:
        if data.startswith(_PICTURES):
            return
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = self._words.append
        try:
            parser.Parse(data, True)
        except (expat.ExpatError, ValueError, LookupError):  # no XML, but there may be words in it
            self._values.append(data.replace(b"\0", b"").decode(errors="replace"))
        text = "\n".join(["".join(self._words), *self._values])
        self.secret = self.secret or mask(text) != text
        self._words, self._values = [], []

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        prefix, _colon, name = tag.rpartition(":")
        self.changed |= prefix == "w" and name in _CHANGES
        if name in ("p", "br", "tab", "del") or prefix not in ("w", "a"):
            self._words.append("\n")
        self._values += (value for value in attributes.values() if len(value) > 12)


def _tree(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(name) if name in archive.namelist() else "<none/>")


def _attribute(element: ElementTree.Element | None, name: str = "val") -> str:
    found = {} if element is None else element.attrib
    return next((value for key, value in found.items() if key.endswith("}" + name)), "")


def _role(style: ElementTree.Element) -> str | None:
    name = _attribute(style.find("{*}name")).lower()
    level = _attribute(style.find("{*}pPr/{*}outlineLvl"))
    if name in _TITLES:
        return "title"
    if re.fullmatch(r"(?:toc|contents) (?:\d|heading)", name):
        return "contents"
    if heading := _HEADING.fullmatch(name):
        return f"h{min(int(heading[1]), 6)}"
    if level.isdecimal():  # 9 is body text
        return f"h{min(int(level) + 1, 6)}" if int(level) < 9 else ""
    if name in ("quote", "intense quote", "block text", "quotations"):
        return "quote"
    return "code" if _CODE.fullmatch(name) else "" if name == "subtitle" else None


def _roles(archive: zipfile.ZipFile) -> dict[str, str]:
    """What each style is for, by its id. A company's own styles are based on Word's."""
    found = _tree(archive, "word/styles.xml").findall("{*}style")
    styles = {_attribute(style, "styleId"): style for style in found}
    roles = {}
    for name in styles:
        style, role = styles.get(name), None
        for _step in range(10):
            if style is None or (role := _role(style)) is not None:
                break
            style = styles.get(_attribute(style.find("{*}basedOn")) or "/")
        if role:
            roles[name] = f"hub-{role}"
    return roles


def convert(data: bytes) -> Converted:
    archive = _open(data)
    _refuse_bomb(archive, len(data))
    scan = _Scan(archive)
    roles = _roles(archive)

    def restyle(paragraph: Any) -> Any:
        role = roles.get(paragraph.style_id)
        return paragraph.copy(style_id=None, style_name=role) if role else paragraph

    html = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map="\n".join(_STYLES),
        include_embedded_style_map=False,
        external_file_access=False,
        transform_document=mammoth.transforms.paragraph(restyle),
        convert_image=mammoth.images.img_element(lambda image: {}),  # only its description
    ).value
    soup = parse(html)
    if note := soup.find("li", id=re.compile(r"^(?:foot|end)note-")):
        assert note.parent is not None
        note.parent.insert_before(soup.new_tag("hr"))
    converted = to_markdown(soup, _tree(archive, "docProps/core.xml").findtext("{*}title") or "")
    converted.secret |= scan.secret
    converted.notes |= {"changes": ""} if scan.changed else {}
    return converted
