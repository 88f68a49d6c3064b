"""What the format keeps beside a file and the hub has no field for: metadata, a type, a mode.

Each is a note in the revision's evidence, so it is reviewed, versioned and purged with it.
"""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from assets.drafts import Citation
from assets.models import Evidence
from hub.compat.skills.codes import TOO_LARGE
from hub.compat.wire import Data, Refusal
from hub.errors import Invalid
from hub.text.secrets import mask

METADATA, ATTRIBUTES = "metadata", "attributes"
LONGEST, DEEPEST = 16_000, 20


def _masked(value: Any, depth: int = 0) -> Any:
    if depth > DEEPEST or (isinstance(value, float) and not math.isfinite(value)):
        raise Invalid(_("metadata must be plain JSON, up to %s levels deep.") % DEEPEST)
    if isinstance(value, dict):
        return {mask(key): _masked(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, depth + 1) for item in value]
    return mask(value) if isinstance(value, str) else value


def as_note(name: str, values: Data) -> tuple[Citation, ...]:
    text = json.dumps(_masked(values), ensure_ascii=False)
    if len(text) > LONGEST:
        raise Refusal(TOO_LARGE, _("metadata takes up to %s characters.") % f"{LONGEST:,}")
    return (Citation(Evidence.Kind.NOTE, name, mask(text)),) if values else ()


def noted(name: str, evidence: Iterable[Evidence]) -> Data:
    for row in evidence:
        if (row.kind, row.ref) == (Evidence.Kind.NOTE, name):
            with suppress(ValueError, RecursionError):
                if isinstance(values := json.loads(row.quote), dict):
                    return values
    return {}
