"""Rank turns by what was said around them, by whom and when.

A turn seldom stands alone: "Tuesday, I think" answers the one before it. So the best matches and
their neighbours are scored again, together.
"""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assets.models import Passage
from assets.models.search import NEIGHBOURLY
from assets.search.keywords import sparse
from assets.search.pools import Pool
from assets.search.questions import Question
from assets.search.ranking import best_matches
from assets.search.scoring import CHECKED, IN_POOL, OWN_COSINE, SIGNALS, STAND_IN, Match, Weights
from assets.search.statements import fixed_plans, select
from hub.text.terms import words

Trait = Passage.Trait
Scores = NDArray[np.float64]

WEIGHTS = Weights(keyword=0.06, identifier=0.5, date=1.0, speaker=0.5)
SEEDS = 30  # beyond the limit
# By how many turns earlier the neighbour spoke: the share of a query term that counts if only it
# has the term, and the share of its score that a turn gains.
TERM_FROM = {1: 0.8, 2: 0.6, -1: 0.5, -2: 0.4}
SCORE_FROM = {1: 0.3, 2: 0.17, -1: 0.08, -2: 0.08}
UNRELATED = 0.15  # about what any two texts score
SESSION = 0.6  # the share of its session's best score
# "Thanks!" and a bare question match well, and tell nothing.
LENGTH, FULL_LENGTH, BARE_QUESTION = 0.13, 40, -0.13
OPENING = 0.14  # says what a session is about
TELLS_TIME, TELLS_TIME_IF_ASKED = 0.1, 0.5
TERM_GROUPS = 8
NAMED_LATER = 0.5  # "What did Ada tell Ben?" is mostly about Ada's turns
NAMES_WITHIN, MAX_SPEAKERS = 1000, 2000
# Not anybody's name.
ROLES = frozenset({"user", "assistant", "human", "agent", "bot", "model", "system", "tool", "ai"})

_SPEAKERS = f"""
    SELECT DISTINCT name FROM assets_speaker
    WHERE asset_id = ANY(ARRAY(SELECT id FROM readable))
        AND strpos(lower(%(text)s), lower(split_part(name, ' ', 1))) > 0
    LIMIT {MAX_SPEAKERS}
"""
_AROUND = f"""
    SELECT id, turn_id, asset_id, session, cosine, by_group,
        place, length, traits, keyword, coalesce(cosine, {STAND_IN}), identifier, date, speaker
    FROM (
        SELECT {SIGNALS}, p.session, p.place, p.length, p.traits, {OWN_COSINE} AS cosine,
            CASE WHEN p.weights <#> %(terms)s::sparsevec < 0 THEN
                ARRAY(SELECT -(p.weights <#> one) FROM unnest(%(groups)s::sparsevec[]) one)
            END AS by_group
        FROM assets_passage p, {{checked}}
        WHERE {IN_POOL.format("p")} AND p.id = ANY(%(seeds)s::bigint[] || ARRAY(
            SELECT near.id FROM assets_passage seed, LATERAL (
                SELECT id FROM assets_passage
                WHERE kind = 'turn' AND position < {NEIGHBOURLY}
                    AND session = seed.session AND place BETWEEN seed.place - 2 AND seed.place + 2
                OFFSET 0
            ) near
            WHERE seed.id = ANY(%(seeds)s::bigint[])
        ))
        OFFSET 0
    ) signals
    ORDER BY session, place, coalesce(cosine, {STAND_IN}) + %(keyword_weight)s * keyword DESC
"""


def _mentions(names: Iterable[str], text: str) -> Iterable[tuple[str, re.Match[str]]]:
    """Of a name or its first word. A capital counts: "Mark" is not in "Please mark it done"."""
    for name in names:
        if name.lower() in ROLES or not name.strip():
            continue
        whole, first = re.escape(name), re.escape(name.split()[0])
        # Where one side has no capitals they tell nothing, and a common word is then no name.
        if (text.islower() or name.islower()) and words(name):
            whole = f"(?i:{whole})"
        forms = whole if name.islower() else f"{whole}|{first}"
        pattern = rf"(?<![\w./-])(?:{forms})(?:['’]s)?(?![\w/-]|\.\w)"
        yield from ((name, found) for found in re.finditer(pattern, text, re.ASCII))


def named_speakers(pool: Pool, text: str) -> tuple[dict[str, float], str]:
    """Whose turns the text asks about, and the text without them: people seldom say their name."""
    start = text[:NAMES_WITHIN]
    names = [name for (name,) in select(pool, _SPEAKERS, {"text": start})]
    mentions = sorted(_mentions(names, start), key=lambda mention: -mention[1].start())
    weights, rest = {}, list(text)
    for name, found in mentions:
        weights[name] = 1 if found.start() == mentions[-1][1].start() else NAMED_LATER
        if not found[0].islower():  # or it may be meant as a word after all
            rest[found.start() : found.end()] = " " * len(found[0])
    without = " ".join("".join(rest).split())
    return weights, without if weights and words(without[:NAMES_WITHIN]) else text


def _term_groups(question: Question) -> list[str]:
    """Each term alone, if there are few enough."""
    by_weight = sorted(question.terms.idf.items(), key=lambda term: -term[1])
    groups = (dict(by_weight[start::TERM_GROUPS]) for start in range(TERM_GROUPS))
    return [sparse(group) for group in groups if group]


def _neighbours(sessions: Scores, places: Scores, earlier: int) -> NDArray[np.intp]:
    """For each turn, the row of the one so many before it; or one past the last row."""
    keys = sessions * 2**32 + places
    rows = np.searchsorted(keys, keys - earlier).clip(max=len(keys) - 1)
    return np.where(keys[rows] == keys - earlier, rows, len(keys))


def _in_context(rows: list[Any], groups: int, asks_when: bool) -> tuple[dict[str, Scores], Scores]:
    """The parts of each row's score, and whether the turn before it asked something."""
    place, length, traits, keyword, meaning, identifier, date, speaker = np.array(
        [row[6:] for row in rows], dtype=np.float64
    ).T
    sessions = np.cumsum([0, *(one[3] != other[3] for one, other in pairwise(rows))])

    def has(trait: int) -> Scores:
        return np.array((traits.astype(np.int64) & trait) > 0, dtype=np.float64)

    nothing = [0.0] * groups
    by_group = np.array([*(row[5] or nothing for row in rows), nothing])
    own = meaning + WEIGHTS.keyword * keyword
    lent = np.append(own - UNRELATED, 0)
    window, neighbours = by_group[:-1], np.zeros(len(rows))
    answers = np.append(has(Trait.ASKS), 0)[_neighbours(sessions, place, 1)]
    for earlier, share in SCORE_FROM.items():
        near = _neighbours(sessions, place, earlier)
        window = np.maximum(window, TERM_FROM[earlier] * by_group[near])
        neighbours += share * lent[near] * (answers if earlier == 1 else 1)
    best = np.full(sessions[-1] + 1, -np.inf)
    np.maximum.at(best, sessions, own)
    substance = LENGTH * np.log((1 + length.clip(max=FULL_LENGTH)) / (1 + FULL_LENGTH))
    parts = {
        "meaning": meaning,
        "keywords": WEIGHTS.keyword * window.sum(axis=1),
        "identifier": identifier,
        "conversation": neighbours + SESSION * best[sessions],
        "speaker": speaker,
        "date": date + has(Trait.TELLS_TIME) * (TELLS_TIME_IF_ASKED if asks_when else TELLS_TIME),
        "substance": substance + BARE_QUESTION * has(Trait.ENDS_ASKING) + OPENING * (place == 0),
    }
    # So that a turn with nothing around it scores as an entry with its text would.
    return {name: part / (1 + SESSION) for name, part in parts.items()}, answers


def rank_turns(pool: Pool, question: Question, asks_when: bool, limit: int) -> list[Match]:
    groups = _term_groups(question)
    with fixed_plans():
        seeds = best_matches(pool, question, WEIGHTS, limit + SEEDS)
        params = {"seeds": [seed.passage_id for seed in seeds], "groups": groups}
        statement = _AROUND.format(checked=CHECKED.format(check=pool.check, id="p.id"))
        found = seeds and select(pool, statement, question.params | WEIGHTS.params() | params)
    # Of a long turn's passages, the best comes first.
    rows = [next(passages) for _turn, passages in groupby(found, key=lambda row: row[1])]
    if not rows:
        return []
    parts, answers = _in_context(rows, len(groups), asks_when)
    matches = []
    for at in np.argsort(-sum(parts.values()), kind="stable").tolist():
        passage, turn, asset, _session, cosine, by_group, *_signals = rows[at]
        if by_group or cosine is not None or answers[at]:
            own = {name: float(part[at]) for name, part in parts.items()}
            matches.append(
                Match(passage, None, turn, "", asset, "turn", sum(by_group or []), cosine, own)
            )
        if len(matches) == limit:
            break
    return matches
