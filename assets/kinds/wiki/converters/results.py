"""What a converter hands back."""

from dataclasses import dataclass, field


@dataclass
class Converted:
    text: str
    title: str = ""
    # The file holds a secret, perhaps in a part that the text leaves out.
    secret: bool = False
    masked_source: str = ""  # of an HTML file in which secrets could be masked
    # What the reader should be told, by cause, with a detail for the message.
    notes: dict[str, str] = field(default_factory=dict)
