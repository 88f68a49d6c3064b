"""Keep an asset's scenarios and persona up with its atoms.

Grouping needs no model: each document is worded in a job of its own.
"""

from collections import defaultdict
from datetime import timedelta

from django.utils import timezone

from assets.actions.permissions import lock_asset
from assets.kinds.chat.documents import live_atoms, scenarios_of
from assets.kinds.chat.placements import AT_ONCE, schedule
from assets.kinds.chat.wording import stamp_of
from assets.models import Asset, Placement, Revision
from hub.accounts.actors import Actor
from hub.decisions.models import Decision
from hub.decisions.rewrites import Verdict, decide_rewrite
from hub.jobs.models import Job
from hub.jobs.runner import Commit
from hub.pipeline.layers.documents import keeper
from hub.pipeline.layers.grouping import group
from hub.pipeline.layers.persona import URGENCY, Rules, rewrite
from hub.pipeline.layers.proposing import schedule_wording

BATCH = 500  # atoms a job: the asset's writers wait while they are grouped
LATER = timedelta(hours=6)

Stage = Placement.Stage


def _at(asset: Asset, stage: str) -> list[Placement]:
    found = Placement.objects.filter(asset=asset, stage=stage)
    return list(found.order_by("changed_at", "pk")[:BATCH])


def _group_changes(asset: Asset) -> None:
    lock_asset(asset)
    if not (ids := [one.pk for one in _at(asset, Stage.CHANGED)]):
        return
    group(asset, ids)
    Placement.objects.filter(pk__in=ids).update(stage=Stage.GROUPED)
    if len(ids) == BATCH:
        schedule("scenarios", asset)
    schedule("persona", asset)
    schedule_wording(asset, set(scenarios_of(ids).values()))


def write_scenarios(job: Job) -> Commit:
    asset = Asset.objects.filter(pk=job.arguments["asset"]).first()
    return lambda: _group_changes(asset) if asset else None


def _judge(
    actor: Actor, rules: Rules, scenario: str, changed: list[Placement], atoms: dict[str, Revision]
) -> Decision | None:
    """None if nothing that they say has changed."""
    real = [one for one in changed if _stamp(atoms.get(one.pk)) != one.stamp]
    if not real:
        return None
    verdicts = {one.pk: rules.verdict(one.pk, atoms.get(one.pk), one.stamp) for one in real}
    ids = sorted(verdicts, key=lambda one: URGENCY.index(verdicts[one]))
    texts = [atoms[one].text for one in ids if one in atoms]
    told = [_told(atoms.get(one), one in rules.cited) for one in ids]
    near = [_told(rule, False) for rule in rules.near(texts)]
    return decide_rewrite(actor, scenario, told, near, verdicts[ids[0]])


def _stamp(atom: Revision | None) -> str:
    return stamp_of(atom) if atom else ""


def _told(atom: Revision | None, is_rule: bool) -> str:
    """Nothing of what was withdrawn is sent anywhere."""
    if atom is None:
        return "A rule was taken back." if is_rule else "A note that is no rule was taken back."
    labels = [atom.type, *(f"{name} {value}" for name, value in atom.scope.stated().items())]
    return f"{'A rule now reads: ' * is_rule}({'; '.join(labels)}) {atom.text}"


def _rewrite_persona(asset: Asset) -> None:
    deferred = Placement.objects.filter(asset=asset, stage=Stage.DEFERRED)
    persona = rewrite(asset, list(deferred.values_list("pk", flat=True)))
    deferred.update(stage=Stage.SETTLED)
    if persona:
        schedule_wording(asset, {persona.pk})


def _rewrite_at_once(asset: Asset) -> None:
    lock_asset(asset)
    _rewrite_persona(asset)


def _catch_up(asset: Asset) -> None:
    """What was put off, unless a rewrite has taken it along since."""
    lock_asset(asset)
    if Placement.objects.filter(asset=asset, stage=Stage.DEFERRED).exists():
        put_off = Decision.objects.filter(asset=asset.pk, verdict=Verdict.LATER)
        last = put_off.order_by("-created_at").values("pk")[:1]
        Decision.objects.filter(pk__in=last).update(rewritten=True)
        _rewrite_persona(asset)


def _judge_changes(asset: Asset, actor: Actor) -> Commit:
    started, changed = timezone.now(), _at(asset, Stage.GROUPED)
    ids = [one.pk for one in changed]
    atoms, homes, rules = live_atoms(ids), scenarios_of(ids), Rules.of(asset)
    by_scenario = defaultdict(list)
    for one in changed:
        by_scenario[homes.get(one.pk, "")].append(one)
    decisions = []
    for scenario, same in by_scenario.items():
        decision = _judge(actor, rules, scenario, same, atoms) if scenario else None
        if decision:
            decision.asset = asset.pk
            decisions.append(decision)
        waits = decision is not None and decision.verdict != Verdict.NEVER
        for one in same:
            one.stage, one.stamp = (
                Stage.DEFERRED if waits else Stage.SETTLED,
                _stamp(atoms.get(one.pk)),
            )

    def store() -> None:
        # One that changed again meanwhile is judged again, and so is not judged by two jobs.
        unjudged = Placement.objects.filter(pk__in=ids, stage=Stage.GROUPED, changed_at__lt=started)
        if not (ours := set(unjudged.values_list("pk", flat=True))):
            return
        Placement.objects.bulk_update(
            [one for one in changed if one.pk in ours], ["stage", "stamp"]
        )
        Decision.objects.bulk_create(decisions)
        verdicts = {decision.verdict for decision in decisions}
        if Verdict.NOW in verdicts:
            _rewrite_persona(asset)
        elif Verdict.LATER in verdicts:
            schedule("persona", asset, LATER, due="later")

    def commit() -> None:
        lock_asset(asset)
        store()
        # The next batch, or what was being grouped as this job began, and so queued no other.
        if Placement.objects.filter(asset=asset, stage=Stage.GROUPED).exists():
            schedule("persona", asset)

    return commit


def write_persona(job: Job) -> Commit:
    asset = Asset.objects.filter(pk=job.arguments["asset"]).first()
    actor = keeper(asset) if asset else None
    if asset is None or actor is None:
        return lambda: None
    if job.arguments.get("due") == AT_ONCE:
        return lambda: _rewrite_at_once(asset)
    return (lambda: _catch_up(asset)) if "due" in job.arguments else _judge_changes(asset, actor)
