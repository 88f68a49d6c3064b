"""The prompt files, and a team's own texts for them."""

import functools
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from django.utils.translation import gettext as _

from hub.errors import NotFound
from hub.llm.models import Override

FOLDER = Path(__file__).parent / "prompts"
MAX_PROMPT = 8000  # characters


@dataclass(frozen=True)
class Prompt:
    name: str
    default: str
    text: str
    changed_at: datetime | None = None  # None unless the team overrides it

    @property
    def title(self) -> str:
        return self.default.partition("\n")[0].lstrip("# ")


@functools.cache
def _shipped(folder: Path) -> dict[str, str]:
    return {file.stem: file.read_text("utf-8").strip() for file in sorted(folder.glob("*.md"))}


def prompts_of(team_id: int) -> dict[str, Prompt]:
    own = {one.name: (one.text, one.changed_at) for one in Override.objects.filter(team=team_id)}
    return {
        name: Prompt(name, default, *own.get(name, (default, None)))
        for name, default in _shipped(FOLDER).items()
    }


def find_prompt(team_id: int, name: str) -> Prompt:
    if prompt := prompts_of(team_id).get(name):
        return prompt
    raise NotFound(_("No such prompt."))
