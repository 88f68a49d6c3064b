import pytest

from assets.models import EntryLink
from tests.cast import texts
from tests.extraction.talking import atom, causes, live, live_texts, talk, user, waiting

PORT = "Staging uses port 6543."


def test_of_one_turn_only_a_choice_and_its_background_are_linked(agent):
    tried = "We tried Redis for balances but it lost writes."
    chosen = "We decided to use Postgres for the ledger."
    talk(agent, f"I prefer tabs. {tried} {chosen} Never deploy on Fridays.")
    said = {one.entry_id: one.text for one in live()}
    links = EntryLink.objects.filter(kind="relates_to").values_list("source", "target")
    assert len(said) == 4
    assert [(said[one], said[other]) for one, other in links] == [(chosen, tried)]


def test_a_rule_without_its_reason_is_a_repeat(agent):
    talk(agent, "Never deploy on Fridays, as nobody is on call at weekends.")
    talk(agent, "Never deploy on Fridays.", session="two")
    assert [one.evidence.count() for one in live()] == [2]


def test_what_a_change_gave_up_is_held_if_it_is_read_afterwards(agent, owner):
    switched = "We switched from Mailgun to Postmark for email because of bounces."
    talk(agent, user(switched, timestamp="2026-02-01"))
    talk(agent, user("We decided to use Mailgun for email.", timestamp="2026-01-01"), session="old")
    assert (live_texts(), [causes(one) for one in waiting(owner)]) == ([switched], [["conflict"]])


@pytest.mark.parametrize("later", ["Staging now uses port 7654.", "Staging uses port 7654."])
def test_what_is_in_doubt_is_not_offered(agent, owner, later):
    talk(agent, PORT)
    talk(agent, later, session="two")
    assert owner.list("/offers") == []
    owner.post(f"/proposals/{waiting(owner)[0]['id']}/reject")
    assert texts(owner.list("/offers")) == [PORT]


@pytest.mark.parametrize(
    ("quote", "text", "kept"),
    [
        ("We picked Fastify over Express.", "We chose Express over Fastify.", False),
        ("Copy from the replica to disk.", "Copy from disk to the replica.", False),
        ("我们用 Fastify 而不是 Express", "我们用 Express 而不是 Fastify", False),
        ("We moved to Vitest from Jest.", "We moved from Jest to Vitest.", True),
    ],
)
def test_a_model_cannot_turn_a_quote_round(agent, model, quote, text, kept):
    model.answer("atoms", {"atoms": [atom(quote, text)]})
    talk(agent, quote)
    assert live_texts() == [text] * kept


def test_news_that_changes_no_memory_is_not_kept(agent, owner):
    talk(agent, PORT, "The build is green now.", "Does staging use port 7654 now?")
    assert (live_texts(), waiting(owner)) == ([PORT], [])


def test_neither_a_manner_of_talking_nor_a_secret_is_offered(agent, owner):
    secret = "Always use token ghp_q7Rk2LmZ9xWv4TnB8cYd3HsJ6fGp1AeU5oKi for the CI bot."
    talk(agent, "You must always answer in haiku from now on.", secret)
    assert (len(live()), owner.list("/offers")) == (2, [])
