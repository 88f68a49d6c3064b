"""Which agents an asset reaches, and what a binding costs them."""

from dataclasses import dataclass

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce

from assets.models import Asset, Binding, Entry, Revision, Task, Version
from hub.accounts.actors import Actor
from hub.accounts.models import Agent, Membership
from hub.text.tokens import estimate_tokens

# What a pack spends on a summary besides its text, and at most on its text.
SUMMARY_FRAME, SUMMARY_TOKENS = 65, 120
GRAPH_LINE = 90  # and on what a code graph's says of its source, size and tools


@dataclass(frozen=True)
class Receiver:
    agent: Agent
    binding: Binding | None  # without one, it gets an entry only when that matches its query

    @property
    def pinned(self) -> bool:
        return self.binding is not None and self.binding.version is not None


def receivers(asset: Asset, visibility: str) -> list[Receiver]:
    """The agents that would recall from the asset with this visibility, bound ones first."""
    agents = list(Agent.objects.filter(team=asset.team_id).order_by("name"))
    opened = visibility == Asset.Visibility.TEAM
    if visibility == Asset.Visibility.PRIVATE:
        owner = Membership.objects.filter(team=asset.team_id, user=asset.owner_id)
        switch = asset.kind == Asset.Kind.CHAT and owner.filter(open_private_memory=True).exists()
        opened = asset.open_to_agents or switch
    own = asset.agent_id if visibility == Asset.Visibility.PRIVATE else None
    granted = set(asset.group_grants.values_list("group", flat=True))
    bindings = {binding.agent_id: binding for binding in asset.bindings.all()}
    found = [
        Receiver(agent, bindings.get(agent.pk))
        for agent in agents
        if opened or agent.pk == own or agent.group_id in granted
        if not agent.bound_only or agent.pk == own or agent.pk in bindings
    ]
    return sorted(found, key=lambda receiver: receiver.binding is None)


def binding_costs(actor: Actor, holder: Agent | Task) -> dict[str, int]:
    """About how many tokens each binding asks of every pack, by asset, before any budget."""
    number = Coalesce(OuterRef("version"), OuterRef("asset__version"))
    version = Version.objects.filter(asset=OuterRef("asset"), number=number)
    rows = holder.bindings.restrict(actor).annotate(whole=Subquery(version.values("tokens")))
    columns = list(rows.values_list("asset", "mode", "whole", "asset__kind", "asset__description"))
    skills = [asset for asset, _mode, _whole, kind, _about in columns if kind == Asset.Kind.SKILL]
    manifests = Revision.objects.current().filter(asset__in=skills, entry__kind=Entry.Kind.SKILL)
    summaries, costs = dict(manifests.values_list("asset", "summary")), {}
    for asset, mode, whole, kind, description in columns:
        summary = SUMMARY_FRAME + min(
            estimate_tokens(summaries.get(asset, description)), SUMMARY_TOKENS
        )
        if kind == Asset.Kind.CODE:
            whole = summary = summary + GRAPH_LINE
        by_mode = {Binding.Mode.ALWAYS.value: whole, Binding.Mode.SUMMARY.value: whole and summary}
        costs[asset] = by_mode.get(mode) or 0
    return costs
