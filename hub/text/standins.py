"""A document that holds a secret is not kept. Its masked text, as Markdown, stands in for it."""

STAND_IN = b"---\noriginal: not kept, because it held a secret\n"


def saved_as(path: str, data: bytes) -> str:
    """The name under which these bytes open: `plan.docx.md` for the stand-in of `plan.docx`."""
    converted = not path.lower().endswith((".md", ".markdown"))
    return f"{path}.md" if converted and data.startswith(STAND_IN) else path
