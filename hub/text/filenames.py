"""File names that Windows, macOS, Linux and git all take, and tell apart."""

import hashlib
import re
import unicodedata
from itertools import count

MAX_BYTES = 240  # of one name; file systems allow 255
MAX_LABEL = 60  # characters: on Windows, a whole path has 260

# Also what turns the text around, and what HFS+ ignores when it compares names.
_FORBIDDEN = re.compile(
    r'[\x00-\x1f\x7f-\x9f<>:"\\|?*\u200c\u200e\u200f\u202a-\u202e\u206a-\u206f\ufeff]|[. ]\Z'
)
_RESERVED = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³]) *(\..*)?"
    r"|\.git|git~1|\._.*|__macosx|\.ds_store|thumbs\.db|desktop\.ini",
    re.IGNORECASE | re.DOTALL,
)
_NOT_IN_LABELS = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*#^\[\]]')  # or in Obsidian's links


def _escaped(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode())


def _with_tail(name: str, tail: str) -> str:
    stem, dot, ending = name.rpartition(".")
    if not stem or len(ending) > 10:
        stem, dot, ending = name, "", ""
    room = MAX_BYTES - len(f"{tail}{dot}{ending}".encode())
    return f"{stem.encode()[:room].decode(errors='ignore')}{tail}{dot}{ending}"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def _visible(text: str) -> str:
    """Some disks ignore the other characters when they compare names."""
    return "".join(char for char in text if unicodedata.category(char) != "Cf")


def safe_name(given: str) -> str:
    name = unicodedata.normalize("NFC", given) or "_"
    name = _FORBIDDEN.sub(lambda found: _escaped(found[0]), name)
    if not _visible(name).strip(".") or _RESERVED.fullmatch(_visible(name)):
        name = _escaped(name[0]) + name[1:]
    return _with_tail(name, f"~{_short_hash(given)}") if len(name.encode()) > MAX_BYTES else name


def label(text: str) -> str:
    """A name of the export's own choosing, for something that is called this."""
    words = " ".join(_NOT_IN_LABELS.sub(" ", text).split())
    return safe_name(words[:MAX_LABEL].strip(". ") or "Untitled")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFD", _visible(path).upper().casefold())


class Names:
    """Hands out the names of one folder tree. Who asks first gets the plain one."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._folders = {"": ""}

    def _take(self, above: str, name: str, endings: tuple[str, ...] = ("",)) -> str:
        for number in count(1):
            path = above + (name if number == 1 else _with_tail(name, f"~{number}"))
            wanted = {_folded(path + ending) for ending in endings}
            if self._taken.isdisjoint(wanted):
                self._taken |= wanted
                break
        return path

    def note(self, folder: str, name: str) -> str:
        """For NAME.md, and a folder NAME beside it."""
        return self._take(f"{folder}/", label(name), ("", ".md"))

    def file(self, path: str) -> str:
        *folders, name = path.split("/")
        above = ""
        for folder in folders:
            inner = f"{above}{folder}/"
            if inner not in self._folders:
                self._folders[inner] = self._take(self._folders[above], safe_name(folder)) + "/"
            above = inner
        return self._take(self._folders[above], safe_name(name))
