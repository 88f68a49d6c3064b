"""Adapters show a model an atom's text alone, so the text has to say where the atom applies."""

from collections.abc import Iterable

from assets.models import Entry, Revision

UNVERIFIED = "unverified"


def limits_of(atom: Revision) -> list[str]:
    """Without these, its words would say more than it does, or the opposite."""
    found = ["rejected approach"] * (atom.type == Revision.Type.REJECTED_APPROACH)
    found += [f"{name} {value}" for name, value in atom.scope.stated().items()]
    return found + ([f"until {atom.valid_to:%Y-%m-%d}"] if atom.valid_to else [])


def labels_of(atoms: Iterable[Revision]) -> list[str]:
    """For a prompt."""
    found = []
    for atom in atoms:
        found += limits_of(atom) + [UNVERIFIED] * (atom.entry.tier == Entry.Tier.HINT)
    return list(dict.fromkeys(found))


def labelled(text: str, labels: list[str]) -> str:
    return f"{text} ({'; '.join(labels)})" if labels else text


def unlabelled(text: str, atom: Revision) -> str:
    """A correction may start from what was read, and must not store its labels as words."""
    start, bracket, last = text.rpartition(" (")
    own = {*limits_of(atom), UNVERIFIED, "possibly stale"}
    labels = last.removesuffix(")").split("; ")
    ours = all(label in own or label.startswith("conflicts with mem_") for label in labels)
    return start if bracket and ours else text
