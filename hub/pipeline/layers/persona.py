"""Which atoms are the persona's rules, and what a change to an atom means for them."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Case, Count, Max, When

from assets.actions.entries import link
from assets.kinds.chat.documents import CITES, live_atoms, scenarios_of
from assets.kinds.chat.headings import language_of, word_for
from assets.kinds.chat.layout import same_claim
from assets.kinds.chat.placements import RULE_TYPES
from assets.kinds.chat.wording import Wording, stamp_of
from assets.models import Asset, Document, Entry, Revision
from hub.decisions.rewrites import Verdict
from hub.pipeline.layers.documents import current_revision, start_document, uncite
from hub.text.terms import words
from reviews.likeness import contradict

MAX_RULES = 40
MAX_FORMER = 40  # replaced rules that stay cited, for the versions that still have them
# What is limited to a branch, to an issue or in time is not stable.
_STABLE = {"branch": "", "issue": "", "valid_to": None}
URGENCY = [Verdict.NOW, Verdict.LATER, Verdict.NEVER]


def persona_of(asset: Asset) -> Document | None:
    found = asset.documents.filter(entry__kind=Entry.Kind.PERSONA, entry__purged_at=None)
    return found.select_related("entry").first()


def cited_by(persona: Document | None) -> set[str]:
    links = persona.entry.links.filter(kind=CITES) if persona else None
    return set() if links is None else set(links.values_list("target", flat=True))


def _is_rule(atom: Revision) -> bool:
    stable = all(getattr(atom, name) == value for name, value in _STABLE.items())
    return stable and atom.type in RULE_TYPES and atom.entry.tier != Entry.Tier.BACKGROUND


@dataclass(frozen=True)
class Rules:
    """The persona as it stands."""

    cited: set[str]
    live: list[tuple[Revision, set[str]]]  # each with its words

    @classmethod
    def of(cls, asset: Asset) -> "Rules":
        cited = cited_by(persona_of(asset))
        return cls(cited, [(one, set(words(one.text))) for one in live_atoms(cited).values()])

    def near(self, texts: Collection[str]) -> list[Revision]:
        """Those that share a word with the texts, the closest first."""
        said = {word for text in texts for word in words(text)}
        ranked = sorted(self.live, key=lambda rule: -len(rule[1] & said))
        return [rule for rule, own in ranked if own & said]

    def has_room_for(self, atom: Revision) -> bool:
        """Not if it is full of rules of weightier types."""
        weightier = RULE_TYPES[: RULE_TYPES.index(Revision.Type(atom.type))]
        return sum(_is_rule(one) and one.type in weightier for one, _own in self.live) < MAX_RULES

    def verdict(self, entry_id: str, atom: Revision | None, stamp: str) -> Verdict:
        """The built-in scorer. `atom` is None if it has gone; `stamp` is what it was before."""
        if (stamp_of(atom) if atom else "") == stamp:
            return Verdict.NEVER
        if entry_id in self.cited:  # a rule has gone, says something else or applies elsewhere
            return Verdict.NOW
        if atom is None:
            return Verdict.NEVER
        near, adds = self.near([atom.text])[:5], _is_rule(atom) and self.has_room_for(atom)
        if same := [rule for rule in near if same_claim(atom, rule)]:
            if any(rule.scope == atom.scope for rule in same):
                return Verdict.LATER
            return Verdict.NOW if adds else Verdict.NEVER
        urgent = adds or any(contradict(atom, rule) for rule in near)
        return Verdict.NOW if urgent else Verdict.NEVER


def _chosen(asset: Asset, besides: Collection[str]) -> list[Revision]:
    """By type, then what a person vouched for, what was said most often, and the newest."""
    found = asset.revisions.live().filter(type__in=RULE_TYPES, **_STABLE)
    found = found.exclude(entry__tier=Entry.Tier.BACKGROUND).exclude(entry__in=besides)
    weight = Case(*(When(type=one, then=at) for at, one in enumerate(RULE_TYPES)))
    order = (weight, "-entry__tier", "-said", "-occurred_at", "pk")
    return list(found.annotate(said=Count("evidence")).order_by(*order)[:MAX_RULES])


def _deleted_from_scenarios(asset: Asset) -> set[str]:
    """Not an atom that has since moved to another scenario, where it has a line again."""
    worded = asset.revisions.current().filter(entry__kind=Entry.Kind.SCENARIO, data__isnull=False)
    stored = worded.values_list("entry", "data").iterator(200)
    deleted = {(atom, scenario) for scenario, data in stored for atom in Wording.of(data).dropped}
    homes = scenarios_of([atom for atom, _scenario in deleted])
    return {atom for atom, scenario in deleted if homes.get(atom) == scenario}


def _former(asset: Asset, gone: Collection[str]) -> list[str]:
    """The last to go. One that was withdrawn or purged is in no version."""
    found = asset.entries.filter(
        pk__in=gone, kind=Entry.Kind.ATOM, withdrawn_at=None, purged_at=None
    )
    latest = found.alias(left=Max("revisions__removed_in", default=0)).order_by("-left", "pk")
    return list(latest.values_list("pk", flat=True)[:MAX_FORMER])


def rewrite(asset: Asset, confirming: Collection[str]) -> Document | None:
    """Choose its atoms afresh. Those whose lines a person has arranged stay."""
    persona = persona_of(asset)
    wording = Wording.of(current_revision(persona).data) if persona else Wording()
    deleted = _deleted_from_scenarios(asset)
    rules, before = _chosen(asset, deleted.union(wording.dropped)), cited_by(persona)
    if persona is None:
        if not rules:
            return None
        title = word_for("persona", language_of(rule.text for rule in rules))
        persona = start_document(asset, Entry.Kind.PERSONA, title, rules[0])
    others = live_atoms({*before, *confirming})
    atoms = {rule.entry_id for rule in rules}
    atoms.update(
        one
        for one, atom in others.items()
        if one not in atoms and any(r.scope == atom.scope and same_claim(atom, r) for r in rules)
    )
    atoms -= deleted
    atoms.update(set(wording.settled) - set(wording.dropped))
    wanted = atoms.union(scenarios_of(atoms).values(), _former(asset, before - others.keys()))
    uncite(persona, before - wanted)
    link(persona.entry, CITES, wanted - before)
    return persona
