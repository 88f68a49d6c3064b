"""Find what must match exactly: error codes, issue ids, symbols, file names and paths."""

import re
import unicodedata
from collections.abc import Iterator

MAX_LENGTH, MAX_JOINTS = 200, 5

_TOKEN = re.compile(r"#?\w+(?:(?:[./\\-]|::)\w+)*", re.ASCII)
_SHAPES = re.compile(
    r"""
    [^\W_]_+[^\W_] | ^__\w+__$            # snake_case, ERR_CODE, __init__
    | [a-z]{2}[A-Z][A-Za-z] | ^[A-Z]{2,}[A-Z][a-z]{3}   # camelCase, IOError
    | ^[A-Za-z]+(?:-[A-Za-z]+)*-\d+$ | ^[A-Za-z]+\d{3} | ^[A-Z]+-\d+-\d+$   # PAY-12, E0382, CVE-…
    | ^(?:E[A-Z]{5,}|[A-Z]{7,})$ | ^SIG[A-Z]{3,4}$ | ^0x[0-9A-Fa-f]{4}
    | ^(?=.*\d)(?=.*[a-f])[0-9a-f][0-9a-f-]{6,}$   # a commit, a UUID
    | ^\#\d+$ | ^(?!(?:19|20)\d\d$)\d{4,}(?<!00)$   # an issue or a port, but no year or amount
    | ^v?\d+\.\d+\.\d+
    | \w\w\.[a-z] | :: | /.*/
    """,
    re.VERBOSE | re.ASCII,
)
# Capitals that shout, or that every project has.
_COMMON = frozenset(
    """EITHER ENABLE ENSURE ERRORS EXISTS EXPORT CRITICAL DEFAULT EXAMPLE FAILURE IMPORTANT LICENSE
    NOTHING REQUIRED SUCCESS WARNING WITHOUT ANYTHING EVERYTHING PRODUCTION""".split()  # noqa: SIM905
)
_JOINT = re.compile(r"[/.]|::")
_PART = re.compile(r"[a-z]+|\d+")
_DIGITS = re.compile(r"\d+")


def _forms(token: str) -> Iterator[str]:
    """`ledger/jobs.settle_all` is also known as `jobs.settle_all` and as `settle_all`."""
    yield token
    if token[0] == "#":
        yield token[1:]
    elif not token.lstrip("v")[:1].isdigit():
        yield from [token[joint.end() :] for joint in _JOINT.finditer(token)][-MAX_JOINTS:]
        yield from _JOINT.split(token)[-MAX_JOINTS:]


def identifiers(text: str) -> list[str]:
    """In lower case, each once, in the order in which they stand."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text))
    forms = (
        form
        for token in dict.fromkeys(tokens)
        if len(token) <= MAX_LENGTH and not (token.isalpha() and token[1:].islower())
        if token not in _COMMON
        for form in _forms(token.replace("\\", "/"))
    )
    return list(dict.fromkeys(form.lower() for form in forms if _SHAPES.search(form)))


def without_identifiers(text: str) -> str:
    return _TOKEN.sub(lambda found: " " if identifiers(found[0]) else found[0], text)


def look_alike(one: str, other: str) -> bool:
    """Whether they differ as little as `PAY-12` and `PAY-21`, or `get_user` and `get_users`."""
    if one.isdigit() or other.isdigit():  # "Is it on 5432?" is answered by "It is on 6543."
        return False
    if one.replace("_", "") == other.replace("_", ""):  # one name, in two languages' styles
        return False
    if _DIGITS.sub("0", one) == _DIGITS.sub("0", other):
        return True
    names = [name.rpartition("/")[2].rsplit(".", 1)[0] for name in (one, other)]
    mine, theirs = (set(_PART.findall(name)) for name in names)
    shared_start = len(names[0]) >= 5 and names[0][:5] == names[1][:5]
    return shared_start or 2 * len(mine & theirs) >= max(len(mine), len(theirs), 1)
