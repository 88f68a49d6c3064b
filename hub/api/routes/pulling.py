"""What `memory-hub skills pull` compares a folder with."""

import sys
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from assets.kinds.skill.finding import BYTES, FILES, list_skills
from assets.models import Revision
from assets.models.entries import is_live
from hub.accounts.actions.agents import find_agent
from hub.accounts.actors import Actor
from hub.api.endpoints import Data, endpoint, operation
from hub.api.shapes.fields import Output
from hub.errors import Forbidden


class HashedFileOut(Output):
    path = serializers.CharField()
    size = serializers.IntegerField(help_text="In bytes")
    sha256 = serializers.CharField()


class BoundSkillOut(Output):
    id = serializers.CharField()
    name = serializers.CharField()
    version = serializers.IntegerField(help_text="The pinned one, or else the newest")
    files = HashedFileOut(many=True)


class BoundSkillsOut(Output):
    results = BoundSkillOut(many=True)
    next = serializers.URLField(allow_null=True)


@operation(returns=BoundSkillsOut)
def list_bound_skills(actor: Actor, data: Data, name: str) -> Data:
    """List the bound skills that an agent reads when it acts for you, with each file's hash."""
    agent = find_agent(actor.team, name)
    if actor.agent not in (None, agent):
        raise Forbidden(_("An agent's key lists only that agent's skills."))
    listed = list_skills(replace(actor, agent=agent), bound=True, max_chars=sys.maxsize).results
    skills = {one.id: {**vars(one), "files": []} for one in listed}
    live = is_live({one.id: one.version for one in listed})
    files = Revision.objects.filter(live, asset__in=skills, entry__kind__in=FILES).exclude(
        data=None
    )
    rows = files.order_by("entry__path").values_list("asset", "entry__path", BYTES, "digest")
    for asset, path, size, sha256 in rows:  # a file's digest is the hash of its bytes
        skills[asset]["files"].append({"path": path, "size": size, "sha256": sha256})
    return {"results": list(skills.values()), "next": None}


ROUTES: dict[str, Any] = {"agents/<str:name>/skills": endpoint(get=list_bound_skills)}
