"""Cut a text into pieces short enough to embed."""

from collections.abc import Iterator

PASSAGE_LENGTH = 1000  # characters: about what the embedder reads


def split(text: str, length: int = PASSAGE_LENGTH) -> Iterator[str]:
    """Break at the last paragraph, line, sentence or word that fits."""
    start = 0
    while start < len(text):
        end = start + length
        if end < len(text):
            for joint in ("\n\n", "\n", "。", ". ", " "):
                if (at := text.rfind(joint, start + length // 2, end)) >= 0:
                    end = at + len(joint)
                    break
        if piece := text[start:end].strip():
            yield piece
        start = end
