import pytest

from hub.text.prompts import MAX_TOPICS, subject_of, topics_of


@pytest.mark.parametrize("prompt", ["ok, try again", "What?", "はい、お願いします", "好的，谢谢"])
def test_chatter_has_no_subject(prompt):
    assert subject_of(prompt) == ""


@pytest.mark.parametrize("prompt", ["How do retries work?", "Why Go?", "きのうのしょうがい"])
def test_a_question_in_plain_words_has_one(prompt):
    assert subject_of(prompt) == prompt


@pytest.mark.parametrize(
    ("prompt", "topics"),
    [
        ("Thanks! Which port does staging use?", ["Which port does staging use?"]),
        ("What broke on May 8, 2023?", []),
        ("    - deploy billing\n    - ledger owner", ["- deploy billing", "- ledger owner"]),
        ("Deploy billing\n```\nx = load(y)\n```\n  at run (job.js)", ["Deploy billing"]),
    ],
)
def test_topics(prompt, topics):
    assert topics_of(prompt) == topics


def test_many_clauses_are_joined():
    assert len(topics_of("Wash the car. " * 30)) == MAX_TOPICS
