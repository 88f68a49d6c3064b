"""Where a version of a code graph came from.

It is an entry beside the files, so it is reviewed, rolled back and exported with them.
"""

import json
from dataclasses import KW_ONLY, dataclass, field

from pydantic import TypeAdapter

from assets.drafts import Draft
from assets.models import Entry
from assets.scopes import Scope
from hub.text.secrets import mask

CHECKOUT_PATH = ".checkout.json"
TRUNKS = ("main", "master", "trunk")  # taken for the default branch where git names none


@dataclass(frozen=True)
class Checkout:
    repo: str = ""  # normalised; empty for a plain folder
    _: KW_ONLY
    url: str = ""  # without credentials
    branch: str = ""
    folder: str = ""  # of the repository, if the graph holds only that; paths start at the root
    commit: str = ""
    dirty: bool = False  # it had changes that were not committed
    default: bool = True  # whether this is the repository's default branch
    skipped: dict[str, int] = field(default_factory=dict)  # files, by `files.Skip`
    unread: list[str] = field(default_factory=list)  # source files that are there, but left out

    @classmethod
    def of(cls, text: str) -> "Checkout":
        """Raises ValueError."""
        return _READER.validate_json(text or "{}")  # a purge leaves no text

    @property
    def scope(self) -> Scope:
        """That of its files."""
        return Scope.of({"repo": self.repo, "branch": self.branch})

    def root_names(self, graph: str) -> set[str]:
        """What the folder above all paths may be called. Imports often start with that name."""
        names = graph, self.repo.rpartition("/")[2]
        return {spelt for name in names if name for spelt in (name, name.replace("-", "_"))}

    def draft(self) -> Draft:
        # Each by itself, as a mask in the JSON could take a quote with it.
        values = {name: mask(v) if isinstance(v, str) else v for name, v in vars(self).items()}
        values["unread"] = sorted(map(mask, self.unread))
        text = json.dumps(values, ensure_ascii=False, indent=2, sort_keys=True) + "\n"
        return Draft(text, Entry.Kind.CHECKOUT, path=CHECKOUT_PATH)


_READER = TypeAdapter(Checkout)
