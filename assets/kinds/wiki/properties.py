"""A page's front matter. It is read line by line, as much of it is not quite YAML."""

import re

_FRONT = re.compile(
    r"\ufeff?\s*+---[ \t]*+\r?\n((?:.*+\n)*?)(?:---|\.\.\.)[ \t]*+(?:\r?\n|\Z)",
)
_KEY = re.compile(r"""["']?([^\s#:"'-][^:"'\n]*+)["']?:(?:[ \t]++|$)""")
_ITEM = re.compile(r"""\s*+(?:"((?>(?:[^"\\]|\\.)*))"|'((?>(?:[^']|'')*))'|([^,，]*+))""")
_COMMENT = re.compile(r"(?:^|\s)#\s.*")
MAX_FRONT = 64_000  # characters


def split_front(text: str) -> tuple[str, str]:
    """The front matter without its fences, and the rest. A page may also open with a rule."""
    found = _FRONT.match(text, 0, MAX_FRONT)
    if found:
        lines = [line.strip() for line in found[1].splitlines() if line.strip()]
        first = next((line for line in lines if not line.startswith("#")), "")
        if not lines or _KEY.match(first):
            return found[1], text[found.end() :]
    return "", text.removeprefix("\ufeff")


def _items(value: str, commas: bool) -> list[str]:
    value = value.strip()
    if not value.startswith(("'", '"')):
        value = _COMMENT.sub("", value).strip()
        if not commas:
            return [value]
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    return [
        re.sub(r"\\(.)", r"\1", double) or single.replace("''", "'") or _COMMENT.sub("", bare)
        for double, single, bare in _ITEM.findall(value)
    ]


def listed(front: str, *names: str) -> list[str]:
    """The values of these keys, whether written as a list, in brackets or with commas."""
    values: list[list[str]] = []
    wanted = False
    for line in front.splitlines():
        if key := _KEY.match(line):
            if wanted := key[1].strip().lower() in names:
                values.append([line[key.end() :]])
        elif wanted and line.strip() and not line.lstrip().startswith("# "):
            values[-1].append(line.strip())
    found: list[str] = []
    for first, *below in values:
        if below and all(line.startswith("-") for line in below):
            found += [item for line in below for item in _items(line[1:], commas=False)]
        else:
            found += _items(" ".join([first, *below]), commas=True)
    return [item for one in found if (item := one.strip()) not in ("", "null", "~")]
