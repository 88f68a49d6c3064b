"""Made-up sentences with topics and Zipf frequencies, and vectors that agree with them.

Embedding a million sentences would take hours. So a sentence is three to five phrases from a pool
that the real model has embedded, and its vector is their sum, plus noise.
"""

import json
import os
import random
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import numpy as np

from hub.llm.downloads import model_files
from hub.llm.embedders import Embedder, Vectors

TOPICS, TOPIC_WORDS, PHRASES = 300, 80, 20_000
TOPICAL = slice(300, 6300)  # the words that topics are made of, by frequency
WORD_ON_TOPIC, PHRASE_ON_TOPIC = 0.55, 0.7
NOISE = 0.25  # its length, beside a vector of length 1
# A team has words that are in a good part of all it writes, and that no stop list holds.
COMMON = ["the", "service", "to", "user", "of", "error", "and", "test", "in", "data", "release"]
QUESTIONS = ["{}", "{}?", "What do we know about {}?", "Why does the service {}?", "Look into {}."]


def _zipf(count: int, exponent: float = 1) -> list[float]:
    return list(accumulate(rank**-exponent for rank in range(1, count + 1)))


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), dtype=np.float32)


def _vocabulary() -> list[str]:
    """The model's whole English words. Its ids run from frequent to rare."""
    ids = json.loads(model_files()[1].read_text())["model"]["vocab"]
    words = [word for word in sorted(ids, key=ids.get) if re.fullmatch("[a-z]{2,}", word)]
    return list(dict.fromkeys(COMMON + words))


def _embed(embedder: Embedder, texts: list[str]) -> Vectors:
    parts = [texts[start : start + 500] for start in range(0, len(texts), 500)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.concatenate(list(pool.map(embedder.embed, parts)))


def _topics(dice: random.Random, embedder: Embedder, words: list[str]) -> list[list[str]]:
    """A topic is a word and its nearest neighbours in meaning."""
    vectors = _embed(embedder, words)
    nearness = vectors[dice.sample(range(len(words)), TOPICS)] @ vectors.T
    return [[words[n] for n in np.argsort(-row)[:TOPIC_WORDS]] for row in nearness]


class Language:
    """The same at every size, so that a large team is a small one that kept on writing."""

    def __init__(self, embedder: Embedder) -> None:
        self._dice, self._noise = random.Random(0), np.random.default_rng(0)
        dice, words = self._dice, _vocabulary()
        topics = _topics(dice, embedder, words[TOPICAL])
        in_topic, in_general = _zipf(TOPIC_WORDS, 0.7), _zipf(len(words))

        def word(topic: int) -> str:
            if dice.random() < WORD_ON_TOPIC:
                return dice.choices(topics[topic], cum_weights=in_topic)[0]
            return dice.choices(words, cum_weights=in_general)[0]

        self._topic_of = dice.choices(range(TOPICS), cum_weights=_zipf(TOPICS, 0.7), k=PHRASES)
        self._phrases = [
            " ".join(word(topic) for _ in range(dice.randint(4, 6))) for topic in self._topic_of
        ]
        self._vectors = _embed(embedder, self._phrases)
        self._of_topic: list[list[int]] = [[] for _ in topics]
        for number, topic in enumerate(self._topic_of):
            self._of_topic[topic].append(number)

    def _choose(self) -> list[int]:
        dice = self._dice
        chosen, count = [dice.randrange(PHRASES)], dice.randint(3, 5)
        related = self._of_topic[self._topic_of[chosen[0]]]
        while len(chosen) < count:
            phrase = dice.choice(related if dice.random() < PHRASE_ON_TOPIC else range(PHRASES))
            if phrase not in chosen:
                chosen.append(phrase)
        return chosen

    def sentences(self, count: int) -> tuple[list[str], Vectors]:
        chosen = [self._choose() for _ in range(count)]
        texts = [" ".join(self._phrases[n] for n in one).capitalize() + "." for one in chosen]
        sums = _unit(np.stack([self._vectors[one].sum(axis=0) for one in chosen]))
        noise = _unit(self._noise.standard_normal(sums.shape, dtype=np.float32))
        return texts, _unit(sums + NOISE * noise)


def reword(dice: random.Random, text: str) -> str:
    """A query for this sentence: some of its words, begun elsewhere, and one that may be new."""
    words = text.lower().rstrip(".").split()
    start, count = dice.randrange(len(words)), round(len(words) * dice.uniform(0.25, 0.8))
    turned = words[start:] + words[:start]
    kept = [turned[n] for n in sorted(dice.sample(range(len(words)), count))]
    kept.insert(dice.randrange(count), dice.choice(COMMON))
    return dice.choice(QUESTIONS).format(" ".join(kept))
