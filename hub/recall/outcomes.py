from django.db import transaction

from assets.kinds.skill.finding import named_task, open_skill
from assets.models.skills import SkillUse
from hub.accounts.actors import Actor, require_writer
from hub.audit.actions import record
from hub.db.queries import find
from hub.recall.models import Pack


@transaction.atomic
def report_outcome(
    actor: Actor,
    skill: str,
    result: str,
    note: str = "",
    version: int | None = None,
    task: str = "",
    pack: str = "",
) -> SkillUse:
    """Without a version, it is about the one in the pack, or else the one that the actor gets."""
    require_writer(actor)
    served = find(Pack.objects.restrict(actor), "pack", pk=pack) if pack else None
    within = named_task(actor, task) or (served.task if served else None)
    used = open_skill(actor, skill, version, within)
    if served and version is None:
        held = served.items.filter(asset=used.asset).values_list("version", flat=True)
        used = open_skill(actor, used.asset.pk, held.first(), within)
    use = SkillUse.objects.create(
        asset=used.asset,
        version=used.version,
        user=actor.user,
        agent=actor.agent,
        result=result,
        note=note,
        task=within,
        pack=pack,
    )
    asset = used.asset
    record(
        actor, "skill.outcome", asset.pk, asset.name, asset.pk, result=result, version=use.version
    )
    return use
