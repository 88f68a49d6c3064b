"""Turn the bytes of a file into text, whichever common encoding it was saved in."""

import codecs
import re
from collections.abc import Iterable, Iterator

from charset_normalizer import from_bytes
from django.utils.translation import gettext as _

from hub.errors import Invalid
from hub.text.cleaning import clean

# Characters. A line that holds a pasted screenshot runs to several million.
MAX_LINE = 64_000_000

_CHUNK = 64 * 1024

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
    ("\ufeff".encode("gb18030"), "gb18030"),
)
# Binary formats whose first bytes can pass for text.
_SIGNATURES = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04")
# Leaves out what terminals and old editors put in text: bell, backspace, form feed, escape.
_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_NON_ASCII = re.compile("[^\x00-\x7f]")
_NON_ASCII_RUN = re.compile("[^\x00-\x7f]+")
_EAST_ASIAN = ["gb18030", "big5", "cp932", "cp949", "euc_jp"]


def decode(data: bytes) -> str:
    """The text of a file, with its line endings, without a byte-order mark or a stray NUL."""
    encoding = _evident_encoding(data[:_CHUNK])
    if data.startswith(_SIGNATURES) or _is_binary(data.decode(encoding or "latin-1", "replace")):
        raise Invalid(_("The file is binary, not text."))
    encoding = encoding or _guess_encoding(data)
    try:
        return clean(data.decode(encoding)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        reason = _("The file is %(encoding)s, but line %(line)s is damaged.")
        raise Invalid(reason % {"encoding": encoding.upper(), "line": line}) from None


def is_text(data: bytes) -> bool:
    """Whether `decode` can read these bytes, which must be a whole file."""
    try:
        decode(data)
    except Invalid:
        return False
    return True


def encoding_warnings(path: str, data: bytes) -> list[str]:
    """For a file that `decode` reads: a warning if another encoding could have given its bytes."""
    if _evident_encoding(data[:_CHUNK]) or (encoding := _guess_encoding(data)) == "utf-8":
        return []
    if encoding == "gb18030" and _is_clearly_chinese(data.decode(encoding)):
        return []
    warning = _(
        "%(path)s is not UTF-8, and was read as %(encoding)s, which is a guess. If its text looks "
        "wrong, save it as UTF-8 and import it again."
    )
    name = "GB18030" if encoding == "gb18030" else "Windows-1252"
    return [warning % {"path": path, "encoding": name}]


def is_unicode(data: bytes) -> bool:
    """Whether the bytes themselves show that they are UTF-8, or have a byte-order mark."""
    return bool(_evident_encoding(data[:_CHUNK])) or _is_utf8(data + b" ")


def read_lines(chunks: Iterable[str]) -> Iterator[tuple[int, str | None]]:
    """Each line that is not blank, stripped, with its number, from the text of `read_chunks`.

    A line that cannot be decoded or is longer than MAX_LINE comes as None, so that one damaged
    line does not cost the rest of the file.
    """
    for number, line in enumerate(_split(chunks), 1):
        if line is not None and _is_damaged(line):
            line = _decode_again(line.encode("utf-8", "surrogateescape"))
        if line is None:
            yield number, None
        # Joined files have a mark in the middle, and a crash leaves runs of NUL.
        elif line := line.strip("\ufeff\x00\x1a \t\r\n"):
            yield number, line


def read_chunks(blocks: Iterator[bytes]) -> Iterator[str]:
    """The text of a file in pieces, with bytes that are not UTF-8 escaped."""
    data = next(blocks, b"")
    encoding = _evident_encoding(data[:_CHUNK]) or "utf-8"
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    yield decoder.decode(data).removeprefix("\ufeff")
    yield from map(decoder.decode, blocks)
    yield decoder.decode(b"", final=True)


def read_utf8(chunks: Iterator[str]) -> Iterator[bytes]:
    """The text of `read_chunks` as UTF-8, for a file that cannot be read line by line."""
    for chunk in chunks:
        if _is_damaged(chunk):
            rest = bytearray(chunk.encode("utf-8", "surrogateescape"))
            while len(rest) <= MAX_LINE and (more := next(chunks, None)) is not None:
                rest += more.encode("utf-8", "surrogateescape")
            if len(rest) > MAX_LINE or (text := _decode_again(bytes(rest))) is None:
                yield _ESCAPED_BYTE.split(chunk, 1)[0].encode()
                raise Invalid(_("Part of the file is not UTF-8. Save it as UTF-8."))
            chunk = text
        yield chunk.encode()


def _is_damaged(text: str) -> bool:
    return not text.isascii() and bool(_ESCAPED_BYTE.search(text))


def _split(chunks: Iterable[str]) -> Iterator[str | None]:
    """Not `splitlines`, which also breaks at U+2028: JSON allows that inside a string."""
    ending = ""
    parts: list[str] = []
    length = 0
    for chunk in chunks:
        if not ending:
            ending = "\n" if "\n" in chunk else "\r" if "\r" in chunk[:-1] else ""
        *complete, rest = chunk.split(ending or "\n")
        for piece in complete:
            yield "".join([*parts, piece]) if length + len(piece) <= MAX_LINE else None
            parts, length = [], 0
        length += len(rest)
        if length <= MAX_LINE:
            parts.append(rest)
    yield "".join(parts) if length <= MAX_LINE else None


def _decode_again(data: bytes) -> str | None:
    try:
        return decode(data)
    except Invalid:
        return None


def _evident_encoding(head: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    orders = ["utf-16-le", "utf-16-be"]
    if 0 in head:
        if head[::2].count(0) > head[1::2].count(0):
            orders.reverse()
        if found := next((encoding for encoding in orders if _is_utf16(head, encoding)), None):
            return found
    if _is_utf8(head):
        return None
    return next((encoding for encoding in orders if _is_chinese_utf16(head, encoding)), None)


def _is_chinese_utf16(head: bytes, encoding: str) -> bool:
    """One line of it may have no zero byte. Other bytes make an everyday character 1 time in 5."""
    text = head[:1000].decode(encoding, "replace")
    codes = [char.encode("gb18030") for char in _NON_ASCII.findall(text)]
    everyday = sum(len(code) == 2 and 0xA0 < code[0] < 0xD8 and code[1] > 0xA0 for code in codes)
    return len(head) % 2 == 0 and everyday >= 4 and everyday * 8 >= len(codes) * 7


def _is_utf16(head: bytes, encoding: str) -> bool:
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(head)
    except UnicodeDecodeError:
        return False
    plain = len(re.findall("[\t\n\r -~]", text))
    if plain >= 2 and plain * 2 >= len(text):
        return True
    # Chinese has few zero bytes. Unlike 8-bit text with a stray NUL, it is not valid UTF-8.
    has_lines = "\n" in text or "\r" in text
    return has_lines and "".join(text.split()).isprintable() and not _is_utf8(head)


def _is_utf8(head: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def _is_binary(text: str) -> bool:
    sample = text[:_CHUNK]
    controls = len(_CONTROL.findall(sample))
    return controls > 2 + len(sample) // 100 or controls * 4 > len(sample)


def _guess_encoding(data: bytes) -> str:
    text = data.decode("utf-8", "surrogateescape")
    damaged = _ESCAPED_BYTE.subn("", text)[1]
    # Other encodings seldom form UTF-8 by chance, so this is UTF-8 even if some of it is damaged.
    if not damaged or _NON_ASCII.subn("", text)[1] - damaged >= 2 * damaged:
        return "utf-8"
    if not _CONTROL.search(text):
        chinese, western = _try(data, "gb18030"), _try(data, "cp1252")
        if chinese and _reads_as_chinese(chinese):
            return "gb18030"
        if western and _reads_as_western(western):
            return "cp1252"
    raise Invalid(
        _("The file's encoding is not UTF-8, UTF-16, GB18030 or Windows-1252. Save it as UTF-8.")
    )


def _try(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _reads_as_chinese(text: str) -> bool:
    runs = _NON_ASCII_RUN.findall(text)
    sample = "".join(runs)[:4000]
    codes = [char.encode("gb18030") for char in sample]
    if sum(map(_is_gb_symbol, codes)) * 3 >= len(sample) * 2:
        return True
    # The accented letters of "Größe" also form a Chinese character, but a rare and lone one.
    everyday = sum(len(code) == 4 or (0xA0 < code[0] < 0xD8 and code[1] > 0xA0) for code in codes)
    if max(map(len, runs)) == 1:
        return everyday == len(sample) and not re.search("[A-Za-z][\u4e00-\u9fff]", text)
    if len(sample) < 30:  # too little for statistics
        return everyday * 3 >= len(sample) * 2
    # Japanese, Korean and Big5 text is often valid GB18030 too.
    best = from_bytes(sample.encode("gb18030"), cp_isolation=_EAST_ASIAN).best()
    return everyday * 2 >= len(sample) and (best is None or best.encoding == "gb18030")


def _is_clearly_chinese(text: str) -> bool:
    """Korean makes everyday characters too, but none of the last third of them, from row C9 on."""
    codes = [char.encode("gb18030") for char in "".join(_NON_ASCII_RUN.findall(text))[:4000]]
    letters = [code for code in codes if not _is_gb_symbol(code) and code[0] != 0xA3]
    rows = [code[0] for code in letters if 0xB0 <= code[0] < 0xD8 and code[1] > 0xA0]
    late = sum(row >= 0xC9 for row in rows)
    return not letters or (len(rows) * 10 >= len(letters) * 9 and late >= max(2, len(rows) / 8))


def _is_gb_symbol(code: bytes) -> bool:
    """Dashes, arrows, box lines and emoji have codes that other encodings hardly produce."""
    return len(code) == 4 or code[0] == 0xA8 or (code[0] in b"\xa1\xa9" and code[1] > 0xA0)


def _reads_as_western(text: str) -> bool:
    """Accents come one or two at a time; another alphabet, misread, makes whole words of them."""
    runs = _NON_ASCII_RUN.findall(text)
    in_long_runs = sum(len(run) for run in runs if len(run) > 3 and any(map(str.isalpha, run)))
    return in_long_runs * 4 < sum(map(len, runs))
