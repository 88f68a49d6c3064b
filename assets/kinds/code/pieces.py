"""What the search index holds of a source file."""

from assets.kinds.code.facts import Facts
from assets.kinds.wiki.pieces import Piece


def file_pieces(path: str, text: str, facts: Facts) -> list[tuple[int, Piece]]:
    """Each with the position of the symbol that it stands for."""
    return [
        (
            position,
            Piece(f"{one.signature}\n{one.doc}".strip(), one.qualified, f"L{one.line}", path),
        )
        for position, one in enumerate(facts.definitions)
    ]
