"""Keep a document's words from reading as Markdown, with as few backslashes as will do.

Agents read the Markdown itself, and search for `max_size` as it is written.
"""

import re

from hub.text.secrets import mask

_INLINE = re.compile(
    r"""[`*] | \\(?=[!-/:-@\[-`{-~]|$) | (?<![^\W_])_ | _(?![^\W_]) | ~(?=~) | &(?=\#?\w{1,32};)
    | <(?=[A-Za-z/!?]) | \[(?=\[) | (?<=\[)\[ | (?<=\])\( | (?<!\S)\#(?=[^\W\d])""",
    re.VERBOSE,
)
_OPENING = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=\#+(?:\s|$)|[-+](?:\s|$)|>|[-=]+\s*$|\[.*\]:)")
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\xad\u200b\ufeff]")


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text).replace("\xa0", " ")


def escape(text: str) -> str:
    """Masks first, as a backslash in a secret would hide it from a later look."""
    escaped = _INLINE.sub(r"\\\g<0>", text)
    return text if escaped == text else _INLINE.sub(r"\\\g<0>", mask(text))


def escape_opening(line: str) -> str:
    """For the start of a line, where more characters have a meaning."""
    found = _OPENING.match(line)
    return f"{found[0]}\\{line[found.end() :]}" if found else line


def link_target(url: str) -> str:
    return re.sub(r"[\x00-\x20()<>|\\]", lambda found: f"%{ord(found[0]):02X}", url.strip())


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def table(rows: list[list[str]]) -> str:
    """The first row is the header, as Markdown has no table without one."""
    width = max(map(len, rows))
    cells = [[" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows]
    cells[0] += [""] * (width - len(cells[0]))
    cells.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
