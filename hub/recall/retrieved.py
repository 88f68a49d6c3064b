"""Fill the room that bindings have left with what the query brings."""

from collections import Counter
from dataclasses import replace

from assets.models import Entry
from assets.search.excerpts import load_excerpts
from assets.search.queries import load_revisions
from assets.search.scoring import Match
from hub.recall.assembly import Assembly
from hub.recall.digests import without_retold
from hub.recall.documents import fitted_rows, with_matching_lines, without_doubted
from hub.recall.items import Item
from hub.recall.links import follow_links, labelled, unlinked_rivals
from hub.recall.models import PackItem, Part, Reason
from hub.recall.planning import Plan
from hub.recall.sifting import about_the_query, without_repeats, without_superseded

MAX_ITEMS = 12
MAX_SUMMARIES = 3  # of skills, of pages, and of scenarios


def _why(match: Match) -> str:
    signals = {
        "an exact identifier": Part.IDENTIFIER in match.parts,
        "keywords": match.keyword,
        "meaning": match.cosine is not None,
        "where its card says that it applies": Part.APPLIES in match.parts,
    }
    lead = "Bound on demand, and matches" if Part.BINDING in match.parts else "Matches"
    if Part.TASK_LINK in match.parts:
        if not any(signals.values()):
            return "Learnt in a linked task"
        lead = "Learnt in a linked task, and matches"
    return f"{lead} the query by {' and '.join(name for name, has in signals.items() if has)}"


def _loaded(assembly: Assembly, matches: list[Match]) -> list[Item]:
    revisions, items = load_revisions(match.revision_id for match in matches), []
    pages = [match.passage_id for match in matches if match.kind == Entry.Kind.WIKI]
    excerpts = load_excerpts(pages, assembly.query.text)
    for match in matches:
        revision = revisions[match.revision_id]
        if revision.entry.withdrawn_at is None:  # or it went while the decision was awaited
            item = Item.of(revision, assembly.query.pins, _why(match), match.parts)
            whole = item.kind == Entry.Kind.ATOM or item.is_document
            item = item if whole else item.summarised()
            excerpt = excerpts.get(match.passage_id)
            items.append(item.excerpted(excerpt) if excerpt else item)
    return items


def _within_counts(assembly: Assembly, items: list[Item]) -> list[Item]:
    counts: Counter[str] = Counter()
    kept = []
    for item in items:
        counts[item.kind] += 1
        if item.kind == Entry.Kind.ATOM or counts[item.kind] <= MAX_SUMMARIES:
            kept.append(item)
        else:
            assembly.leave_out(item, Reason.TOO_MANY)
    return kept


def _in_turn(items: list[Item], plan: Plan, cap: int) -> list[Item]:
    """The best match, then always the next of the group that has had the least of its share."""
    spent: Counter[str] = Counter()
    due = {}
    for item in items:
        tokens = min(item.tokens, cap)
        due[item.id] = (spent[item.group] + tokens / 2) / plan.shares[item.group]
        spent[item.group] += tokens
    return items[:1] + sorted(items[1:], key=lambda item: due[item.id])


def retrieved_items(
    assembly: Assembly, matches: list[Match], plan: Plan, given: list[Item], room: int
) -> list[Item]:
    """Best first, each followed by its reasons. `given` is what bindings give, now or earlier."""
    items = follow_links(assembly, about_the_query(assembly, _loaded(assembly, matches)))
    items = without_repeats(assembly, without_superseded(assembly, items, given), given)
    items = without_retold(assembly, items, given)
    items = _within_counts(assembly, with_matching_lines(assembly, items, matches, given))
    reasons = [reason for item in [*items, *given] for reason in item.reasons]
    rivals = unlinked_rivals(assembly, items + reasons, given)
    items = [labelled(item, rivals) for item in without_doubted(items, rivals)]
    cap, matched = assembly.request.item_cap, {item.id: item for item in items}
    # A persona's line has no label, so it does not stand in for an atom in conflict.
    settled = {item.id for item in given}.union(*(item.repeated - rivals.keys() for item in given))
    for document in given:
        for repeated in document.repeated & settled & matched.keys():
            assembly.leave_out(matched[repeated], Reason.DUPLICATE, document)
    placed: dict[str, Item] = {}

    def place(item: Item) -> bool:
        """Whether the session has it once this pack arrives."""
        nonlocal room
        if item.id in settled:
            return True
        fitted = fitted_rows(item, min(room, cap)) if item.rows else item.within(min(room, cap))
        if assembly.received.has(fitted or replace(item, form=PackItem.Form.CUT)):
            assembly.leave_out(item, Reason.ALREADY_SENT)
        elif fitted:
            placed[item.id] = fitted
            room -= fitted.tokens
        else:
            assembly.leave_out(item, Reason.BUDGET)
            return False
        settled.add(item.id)
        return True

    def place_reasons(item: Item) -> None:
        for reason in without_superseded(assembly, item.reasons, [*given, *items]):
            place(matched.get(reason.id) or labelled(reason, rivals))

    if alone := assembly.request.atoms:
        for item in items[: alone.limit]:
            place(item)
        for item in items[alone.limit :]:
            assembly.leave_out(item, Reason.TOO_MANY)
        return list(placed.values())

    # What the session has counts too, or asking again would only dredge up worse matches.
    taken = 0
    for item in _in_turn(items, plan, cap):
        if taken == MAX_ITEMS and item.id not in settled:
            assembly.leave_out(item, Reason.TOO_MANY)
        elif place(item):
            taken = min(taken + 1, MAX_ITEMS)
            place_reasons(item)
    for item in given:
        place_reasons(item)

    order = (one.id for item in [*items, *given] for one in [item, *item.reasons])
    return [placed[one] for one in dict.fromkeys(order) if one in placed]
