"""Decide whether a changed scenario is worth rewriting the persona."""

from collections.abc import Sequence
from itertools import accumulate

from hub.accounts.actors import Actor
from hub.decisions.deciding import Candidate, decide
from hub.decisions.models import Decision

Verdict = Decision.Verdict

_MEANINGS = {
    Verdict.NOW: "Rewrite at once: a change contradicts a rule, moves where one applies, "
    "or adds a rule.",
    Verdict.LATER: "Rewrite later: the changes only confirm rules that are there.",
    Verdict.NEVER: "Do not rewrite: the changes add nothing to the rules.",
}
_TASK = "Choose the one candidate that says when to rewrite a persona, which lists stable rules."
LINE, PART = 200, 900  # characters: both parts fit a query


def _listed(lines: Sequence[str]) -> str:
    items = [f"\n- {' '.join(line.split())[:LINE]}" for line in lines]
    ends = accumulate(map(len, items))
    return "".join(item for item, end in zip(items, ends, strict=True) if end <= PART) or " none"


def decide_rewrite(
    actor: Actor, scenario: str, changes: Sequence[str], rules: Sequence[str], scored: str
) -> Decision:
    """Unsaved. `scored` is the built-in scorer's verdict; the lists have the weightiest first."""
    query = f"{_TASK}\nChanges:{_listed(changes)}\nRules:{_listed(rules)}"
    candidates = [
        Candidate(verdict.value, "verdict", meaning, float(verdict == scored))
        for verdict, meaning in _MEANINGS.items()
    ]
    decision = decide(actor, query, candidates, purpose=Decision.Purpose.PERSONA)
    picks = decision.picks
    # With no pick, the change is neither paid for at once nor lost.
    decision.verdict = max(picks, key=picks.__getitem__, default=Verdict.LATER)
    decision.rewritten = decision.verdict == Verdict.NOW
    decision.offered = [scenario]
    decision.picks = {scenario: picks[decision.verdict]} if picks else {}
    return decision
