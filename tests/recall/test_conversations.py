"""A turn is found by what was said around it, by whom and when."""

import pytest

from tests.cast import run_jobs, texts


def talk(caller, session, *turns, day="2025-03-03"):
    messages = [
        {"role": "user", "name": name, "content": text, "timestamp": f"{day}T10:{minute:02}:00Z"}
        for minute, (name, text) in enumerate(turns)
    ]
    caller.post("/capture", {"session": session, "messages": messages})
    run_jobs()


ASKED, ANSWER = "Which queue did you pick for the exports?", "RabbitMQ in the end, it was there."


@pytest.mark.parametrize("model", ["default", "none"])
def test_an_answer_is_found_by_the_question_before_it(agent, use_embedder, model):
    if model == "none":
        use_embedder(model)
    talk(agent, "one", ("Ada", "Morning."), ("Ada", ASKED), ("Ben", ANSWER))
    talk(agent, "two", ("Ada", "Morning!"), ("Ben", "Kafka in the end, it was there."))
    assert set(texts(agent.search("queue for exports", limit=2))) == {ASKED, ANSWER}


def test_a_neighbour_from_later_neither_shows_nor_counts(agent):
    talk(agent, "one", ("Ada", "Morning."), ("Ada", ASKED))
    before = agent.search("RabbitMQ", as_of="2025-03-04")
    talk(agent, "one", ("Ben", ANSWER), day="2025-03-09")
    assert agent.search("RabbitMQ", as_of="2025-03-04") == before


def test_a_name_asks_for_that_speaker(agent):
    said = {"Ada Obi": "I prefer tabs for indenting.", "Mark": "I prefer spaces for indenting."}
    for name, text in said.items():
        talk(agent, name, (name, text))
    for query, name in [
        ("What does Ada prefer for indenting?", "Ada Obi"),
        ("what is mark's preference for indenting", "Mark"),
        ("Ada Obi", "Ada Obi"),
        ("Ada喜欢什么 indenting", "Ada Obi"),
        ("Please mark the tabs for indenting", "Ada Obi"),
    ]:
        assert agent.search(query)[0]["name"] == name, query


def test_a_hidden_speaker_does_not_change_a_search(agent, other_agent):
    agent.say("Morning.", "Zelda owns the billing service.", "Who owns the mail service?")
    run_jobs()
    talk(other_agent, "theirs", ("Zelda", "Hello."))
    assert agent.search("Zelda owns service")[0]["text"] == "Zelda owns the billing service."


@pytest.mark.parametrize(
    ("when", "day"),
    [
        ("on 3 March 2025", "2025-03-03"),
        ("on June 9th, 2025", "2025-06-09"),
        ("in September", "2025-09-20"),
        ("2025年6月", "2025-06-09"),
        ("2025-09-20", "2025-09-20"),
    ],
)
def test_a_date_asks_for_what_was_said_then(agent, when, day):
    for one in ("2025-03-03", "2025-06-09", "2025-09-20"):
        talk(agent, one, ("Ada", "The importer crashed again."), day=one)
    assert agent.search(f"What crashed {when}?")[0]["session"] == day


def test_a_turn_does_not_outrank_the_memory_made_of_it(agent):
    fact = "Exports go through RabbitMQ because the cluster was already there."
    agent.say("Morning.", fact)
    agent.remember(fact)
    run_jobs()
    scores = {hit["kind"]: hit["score"] for hit in agent.search("exports RabbitMQ", limit=2)}
    assert scores["atom"] >= scores["turn"] > 0.8 * scores["atom"]


def test_a_speaker_named_after_a_word_leaves_that_word_in_the_query(agent):
    talk(agent, "bot", ("deploy bot", "Done."))
    talk(agent, "one", ("Ada", "The maintenance window is Sunday."))
    talk(agent, "two", ("Ada", "Our deploy window is Tuesday."))
    assert agent.search("deploy window")[0]["session"] == "two"
