"""Reduce an error message to what stays the same each time that it happens."""

import re
from collections.abc import Iterator

MAX_WORDS, FEWEST_WORDS = 12, 3

_ERROR = re.compile(
    r"""(?<![A-Za-z0-9_])(
        [A-Z][A-Za-z]{0,60}(?:Error|Exception|Violation|Timeout|Denied|Refused|NotFound|Exist)
        |error(?:\[E\d{4}\]|\ [A-Z]{2}\d{4})|(?i:error|exception|fatal|panic)
    )(?:\ \[\w{1,60}\])?:[ \t]+(?=([^\n]{1,300}))""",
    re.VERBOSE,
)
_CODE = re.compile(
    r"""\b(?:(?:ERR|E)_[A-Z0-9]++(?>(?:_[A-Z0-9]++)+)|ORA-\d{5}
    |(?:ECONNREFUSED|ECONNRESET|EADDRINUSE|ETIMEDOUT|ENOTFOUND)\ [\w.:-]{3,100}(?<![.:]))""",
    re.VERBOSE | re.ASCII,
)
_EVERYDAY_CODES = ("ERR_MODULE_NOT_FOUND", "ERR_INVALID_ARG_TYPE", "ERR_CONNECTION_REFUSED")
_TYPES = ("string", "number", "boolean", "any", "void", "never", "str", "int")
# Where the message ends and the sentence around it goes on.
_END = re.compile(
    r"""[.!?;,](?:\s|$)|[`"”](?:\s|$)(?<![\w/]["`]\s)|[\u3000-\u9fff\uff00-\uffef]|\s[-–—]\s
    |\s(?:when|whenever|while|after|again|since|and|but|so|in|on|at|from|during|every|if)\b""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"""(?<!\w)(['"`])[^'"`\s]{1,100}\1""")
_VARYING = re.compile(
    r"""\b0x[0-9a-f]+\b|\b(?=[a-f-]{0,40}\d)[0-9a-f-]{8,}\b
    |(?<![\w./])(?:[a-z]:)?(?>(?:[/\\][\w.-]++)+)
    |(?<![\w:])(?![45]\d\d\b)\d++(?>(?:[.:-]\d++)*)[a-z]{0,2}\b""",
    re.VERBOSE,
)
_WORD = re.compile(r"[a-z0-9_]+")
_VAGUE = frozenset(
    """a an the is was be been has have not no to of for with by or failed failure fail error errors
    unknown unexpected invalid something went wrong occurred exit exited code status command process
    completed test tests assert expected true false none null undefined cannot could found such file
    directory internal server request object value returned non zero errno""".split()  # noqa: SIM905
)


def _message(rest: str) -> str:
    if end := _END.search(rest):
        # A quotation mark closes a name in the message, or else the message itself.
        closes = end[0][0] in '"`' and rest.count(end[0][0], 0, end.start()) % 2
        rest = rest[: end.start() + bool(closes)]
    rest = " ".join(rest.split()[:MAX_WORDS])
    quoted = list(_QUOTED.finditer(rest))
    # It ends with the name that it quotes, unless it opens with one and goes on about that.
    if quoted and quoted[-1].start():
        return rest[: quoted[-1].end() + rest.startswith(")", quoted[-1].end())]
    return rest


def _closed(message: str) -> str:
    """It may have been cut within a quotation."""
    return message + "".join(f"…{mark}" for mark in '"`' if message.count(mark) % 2)


def error_signatures(text: str) -> Iterator[tuple[str, str]]:
    """Each as it was written, and in its normal form. One that could be any error is left out."""
    for code in _CODE.findall(text):
        if code not in _EVERYDAY_CODES:
            yield code, code.replace("localhost", "127.0.0.1")
    for name, rest in _ERROR.findall(text):
        key = _QUOTED.match(rest) if name == "KeyError" else None
        message = key[0] if key else _message(rest)
        if name == "AssertionError" or _CODE.search(message) or _ERROR.search(message):
            continue
        words = _WORD.findall(_VARYING.sub(" ", message.lower()))
        telling = [word for word in words if word not in _VAGUE]
        # A compiler has few messages, so only a name tells one case from the next.
        if name.startswith(("error[", "error ")):
            quoted = " ".join(one[0] for one in _QUOTED.finditer(message)).lower()
            if _VAGUE.union(_TYPES).issuperset(_WORD.findall(quoted)):
                continue
        typed = name.lower() not in ("error", "exception", "fatal", "panic")
        named = typed and any(len(one[0]) > 5 for one in _QUOTED.finditer(message))
        if len(telling) >= FEWEST_WORDS - typed or (named and telling):
            yield f"{name}: {_closed(message)}", " ".join([name.lower(), *words])
