"""Ask a team's model a question, and get an answer of a known shape."""

import json
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from pydantic import BaseModel, ValidationError

from hub.jobs.models import Job
from hub.llm.calls import CallFailed
from hub.llm.chat import complete

M = TypeVar("M", bound=BaseModel)


class ModelFailed(Exception):
    pass


class TooLong(ModelFailed):
    """The reply was cut off, or the input refused as too long."""


def has_model(team_id: int) -> bool:
    return bool(settings.HUB_LLM_URL and settings.HUB_LLM_MODEL)


def room(team_id: int) -> int:
    """Estimated tokens that one question may have."""
    return 4000


def ask(job: Job, prompt: str, question: dict[str, Any], shape: type[M]) -> M:
    system = (Path(__file__).parent / "prompts" / f"{prompt}.md").read_text(encoding="utf-8")
    user = json.dumps(question, ensure_ascii=False)
    url, key, model = settings.HUB_LLM_URL, settings.HUB_LLM_KEY, settings.HUB_LLM_MODEL
    try:
        return shape.model_validate_json(complete(url, key, model, system, user, 300, prompt).text)
    except (CallFailed, ValidationError) as error:
        raise ModelFailed(str(error)) from None
