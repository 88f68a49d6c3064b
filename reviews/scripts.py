"""The scripts, programs and binary files that a proposal would add to a skill, or change."""

from dataclasses import dataclass

from assets.kinds.skill.resources import File, describe_files
from assets.models import Asset, Revision
from reviews.actions.proposals import offered_revisions
from reviews.models import Proposal


@dataclass(frozen=True)
class Script:
    file: File
    change: str


def scripts_in(proposal: Proposal) -> list[Script]:
    if proposal.asset.kind != Asset.Kind.SKILL:
        return []
    if proposal.kind == Proposal.Kind.SHARE:
        revisions, changed = offered_revisions(proposal).prefetch_related(None), set()
    else:
        revisions = Revision.objects.filter(changes__proposal=proposal)
        changed = {change.entry_id for change in proposal.changes.all() if change.base_id}
    return [
        Script(file, "changed" if file.entry in changed else "added")
        for file in describe_files(revisions)
        if file.hazard
    ]
