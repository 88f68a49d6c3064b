"""Where a version of a code graph came from.

It is an entry beside the files, so it is reviewed, rolled back and exported with them.
"""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Self

from assets.drafts import Draft
from assets.models import Entry
from assets.scopes import Scope

CHECKOUT_PATH = ".checkout.json"


@dataclass(frozen=True)
class Checkout:
    repo: str = ""  # normalised; empty for a plain folder
    url: str = ""  # without credentials
    branch: str = ""
    commit: str = ""
    dirty: bool = False  # it had changes that were not committed
    default: bool = True  # false only if the repository is known to have another default branch
    skipped: dict[str, int] = field(default_factory=dict)  # files, by `files.Skip`

    @classmethod
    def of(cls, text: str) -> Self:
        known = {one.name for one in fields(cls)}
        return cls(**{name: value for name, value in json.loads(text).items() if name in known})

    @property
    def scope(self) -> Scope:
        """That of its files."""
        return Scope.of({"repo": self.repo, "branch": self.branch})

    def draft(self) -> Draft:
        text = json.dumps(asdict(self), ensure_ascii=False, indent=2, sort_keys=True) + "\n"
        return Draft(text, Entry.Kind.CHECKOUT, path=CHECKOUT_PATH, data=text.encode())
