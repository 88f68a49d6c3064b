"""What the search index holds of a source file: for each symbol, what it says of itself.

Every passage is embedded, so a body is cut down to its telling words.
"""

import re
from collections import Counter
from itertools import islice

from assets.kinds.code.facts import FILE, Definition, Facts
from assets.kinds.code.parsing import lines_of
from assets.kinds.wiki.pieces import Piece
from hub.text.splitting import split

LONGEST_SIGNATURE, LONGEST_PROSE, LONGEST_BODY = 200, 500, 300  # characters
MOST_PIECES = 6  # of a symbol

_WORD = re.compile(r"[^\W\d]\w{2,60}|[^\W\x00-\x7f]{2}")
_JOINT = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_UNTELLING = frozenset(
    """and are args async auto await bool boolean break case catch char class cls const continue def
    default del elif else end enum err except export extends false final finally float for from func
    function has impl import include instanceof int interface isinstance kwargs lambda len let mut
    new nil none not null number package pass private protected pub public raise return self static
    str string struct super switch that the this throw throws true try typeof undefined use using
    var void while with yield""".split()  # noqa: SIM905
)


def line_of(anchor: str) -> int:
    return int(anchor.removeprefix("L"))


def _spaced(name: str) -> str:
    return " ".join(_JOINT.sub(" ", name).split())


def _is_indexed(one: Definition) -> bool:
    """A bare variable is found by its name, and lends its words to what holds it."""
    return one.kind != "variable" or bool(one.doc or one.comments)


def _bodies(lines: list[str], indexed: dict[int, Definition]) -> dict[int, dict[str, None]]:
    """Each one's words, in order. A line belongs to the innermost."""
    owners = [FILE] * len(lines)
    for at, one in sorted(indexed.items(), key=lambda pair: pair[1].first_line - pair[1].last_line):
        span = slice(one.first_line - 1, one.last_line)
        owners[span] = [at] * len(owners[span])
    found: dict[int, dict[str, None]] = {at: {} for at in indexed}
    for at, line in zip(owners, lines, strict=True):
        found[at].update(dict.fromkeys(_WORD.findall(line)))
    return found


def _telling(body: dict[str, None], said: str, spread: Counter[str]) -> str:
    """Where there are too many, those that the fewest of the file's symbols have."""
    known = _UNTELLING.union(_WORD.findall(said.lower()))
    words = [word for word in body if word.lower() not in known]
    kept, room = set(), LONGEST_BODY
    for word in sorted(words, key=spread.__getitem__):
        if (room := room - len(word) - 1) < 0:
            break
        kept.add(word)
    return " ".join(word for word in words if word in kept)


def file_pieces(path: str, text: str, facts: Facts) -> list[tuple[int, Piece]]:
    """At least one. Each with the position of the symbol that it stands for."""
    if not facts.definitions:
        return [(FILE, Piece(path, anchor="L1"))]
    indexed = {at: one for at, one in enumerate(facts.definitions) if _is_indexed(one)}
    bodies = _bodies(lines_of(text), indexed)
    spread = Counter(word for body in bodies.values() for word in body)
    module = _spaced(" ".join(path.rpartition(".")[0].split("/")[-3:]))
    pieces = []
    for at, one in indexed.items():
        name = "" if at == FILE else one.qualified
        heading = (one.signature or name)[:LONGEST_SIGNATURE] if name else path
        prose = " ".join(f"{one.doc} {one.comments}".split())
        first, *rest = list(islice(split(prose, LONGEST_PROSE), MOST_PIECES)) or [""]
        named = f"{_spaced(name)} ({module})".lstrip()
        context = f"{named}\n{_telling(bodies[at], f'{heading} {prose}', spread)}".rstrip()
        opening = Piece(f"{heading}\n{first}".rstrip(), name, f"L{one.line}", context)
        pieces.append((at, opening))
        pieces += [(at, opening._replace(text=more, context=named)) for more in rest]
    return pieces
