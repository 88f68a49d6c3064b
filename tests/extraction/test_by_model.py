import json

import pytest

from assets.models import EntryLink, Revision, Session
from hub.jobs.models import Job
from hub.jobs.runner import claim
from hub.llm.asking import room
from hub.pipeline.capture import share_session
from hub.pipeline.extraction import extract_session
from hub.text.tokens import estimate_tokens
from tests.cast import Caller, run_job, run_jobs, texts
from tests.extraction.talking import (
    assistant,
    atom,
    causes,
    live,
    live_texts,
    send,
    talk,
    waiting,
)
from tests.mcp.steps import Model
from tests.scripted import refused, said, skip_waits

SAID = "not redis, ours evicts keys under load. dedupe webhooks with a unique index on event_id"
QUOTE = "dedupe webhooks with a unique index on event_id"
CLAIM = "Webhooks are deduped with a unique index on event_id."


def attempt():
    skip_waits()
    run_job(Job.objects.get(kind="extract").pk)
    return Job.objects.get(kind="extract")


def test_a_claim_comes_with_its_quote_scope_and_reason(agent, model):
    reason = atom("not redis, ours evicts keys under load", "Redis evicts keys under load.")
    model.answer("atoms", {"atoms": [atom(QUOTE.upper(), CLAIM, turn=7, because=2), reason]})
    talk(agent, SAID, scope={"repo": "example.com/shop", "branch": "fix"})
    why, decision = live()
    assert (decision.text, decision.scope.stated()) == (CLAIM, {"repo": "example.com/shop"})
    assert decision.evidence.get().quote == QUOTE
    because = EntryLink.objects.get(kind="because_of")
    assert (because.source, because.target) == (decision.entry, why.entry)


@pytest.mark.parametrize(
    ("invented", "cause"),
    [
        (atom("We use Kafka for everything."), "false_quote"),
        (atom("", "We use Kafka for everything."), "no_quote"),
        (atom(QUOTE, "The company was founded in Paris by two brothers."), "unsupported"),
        (
            atom(QUOTE, "Dedupe webhooks with a unique index on event_id for 30 days."),
            "unsupported",
        ),
        (atom(QUOTE, "Dedupe webhooks with a unique index on order_id."), "unsupported"),
        (atom(QUOTE, f"Never {QUOTE}."), "unsupported"),
        (atom(QUOTE, "Dedupe webhooks with a unique index in Oracle."), "unsupported"),
        (atom(QUOTE, f"Since yesterday, {QUOTE}."), "low_confidence"),
        (atom(QUOTE, f"Since 2019-03-04, {QUOTE}."), "low_confidence"),
        (atom(QUOTE, CLAIM, confidence=0.3), "low_confidence"),
    ],
)
def test_what_the_turn_does_not_bear_out_waits_for_its_owner_alone(
    agent, owner, reviewer, model, invented, cause
):
    model.answer("atoms", {"atoms": [invented]})
    talk(agent, SAID)
    share_session(owner.actor, Session.objects.get())
    run_jobs()
    assert [causes(one) for one in waiting(owner)] == [[cause]]
    assert live() == waiting(reviewer) == []


def test_a_babbling_model_cannot_bury_the_queue(agent, owner, model):
    model.answer("atoms", {"atoms": [atom(f"Invented claim number {n}.") for n in range(60)]})
    talk(agent, SAID)
    assert len(waiting(owner)) == 2


YES = ["yes, go ahead", "好的。不要忘了测试。"]
NO = ["hmm, what else?", "ok but no, don't do that", "好像不行", "行不通"]


@pytest.mark.parametrize("reply", YES + NO)
def test_a_suggestion_goes_live_only_if_it_was_accepted(agent, model, reply):
    model.answer("atoms", {"atoms": [atom(QUOTE, CLAIM, turn=1)]})
    talk(agent, "Webhooks come twice.", assistant(f"I could {QUOTE}."), reply)
    assert live_texts() == [CLAIM] * (reply in YES)


def test_a_quote_is_judged_with_the_clause_that_it_was_cut_from(agent, owner, model):
    cut_from = {
        "maybe the pool is too small": "maybe the pool is too small",
        "the disk is full": "I guess the disk is full.",
        "we shard by tenant": "Should we shard by tenant?",
        "use Redis for sessions": "Do not use Redis for sessions.",
        "log card numbers": "We don't ever log card numbers.",
        "在周五部署": "不要在周五部署",
        "invoices are immutable": "Maybe, or not. Don't forget that invoices are immutable, ok?",
        "prefer short names": "I prefer short names.",
    }
    model.answer("atoms", {"atoms": [atom(quote, confidence=1) for quote in cut_from]})
    talk(agent, *cut_from.values())
    assert live_texts() == ["invoices are immutable", "prefer short names"]
    assert texts(owner.list("/offers")) == ["invoices are immutable"]


def test_an_atom_that_is_given_as_its_own_reason_does_not_fail_the_job(agent, model):
    twice = [atom(QUOTE, CLAIM, confidence=0), atom(QUOTE, CLAIM, because=1)]
    model.answer("atoms", {"atoms": twice})
    talk(agent, SAID)
    assert live_texts() == [CLAIM]


def test_a_shared_session_proposes_memories_whose_quotes_overlap(agent, owner, reviewer, model):
    model.answer("atoms", {"atoms": [atom(SAID, CLAIM), atom("ours evicts keys under load")]})
    talk(agent, SAID)
    for _ in range(2):
        share_session(owner.actor, Session.objects.get())
        run_jobs()
        assert len(waiting(reviewer)) == 2


def test_two_jobs_do_not_pay_for_the_same_turns(agent, owner, reviewer, model):
    model.answer("atoms", {"atoms": [atom(QUOTE, CLAIM)]})
    send(agent, SAID)
    first = claim(Job.objects.get(kind="extract").pk)
    commit = extract_session(first)
    share_session(owner.actor, Session.objects.get())
    run_jobs()
    Job.objects.filter(pk=first.pk).update(state="done")
    commit()
    run_jobs()
    assert (len(model.asked("atoms")), live_texts(), len(waiting(reviewer))) == (1, [CLAIM], 1)


def test_a_memory_stays_in_its_language(agent, model):
    model.answer("atoms", {"atoms": [atom("全文搜索走 pg_bigm", "Search uses pg_bigm.")]})
    talk(agent, "够快了，全文搜索走 pg_bigm")
    assert live_texts() == ["全文搜索走 pg_bigm"]


def test_a_translation_between_other_languages_is_held(agent, owner, model):
    german = "Rechnungen werden immer zehn Jahre aufbewahrt"
    model.answer("atoms", {"atoms": [atom(german, "Invoices are always kept for ten years.")]})
    talk(agent, german)
    assert ([causes(one) for one in waiting(owner)], live_texts()) == ([["unsupported"]], [])


def test_the_speaker_is_the_account_and_never_the_models_guess(agent, other_agent, model):
    def find(question):
        words = question["new"][0]["user"]
        return {"atoms": [atom(words, type="fact", author="Mallory", speaker="Mallory")]}

    model.answer("atoms", find)
    for caller, service in ((agent, "billing"), (other_agent, "search")):
        talk(caller, f"I own the {service} service")
        [found] = caller.search("Who owns the service?", kinds=["atom"])
        memory = caller.get(f"/memories/{found['id']}")
        assert (memory["author"], service in memory["text"]) == (caller.user.username, True)

    guess = atom("I run the mail relay", "The mail relay is run by Mallory.", type="fact")
    model.answer("atoms", {"atoms": [guess]})
    talk(agent, "I run the mail relay", session="two")
    assert [causes(one) for one in waiting(Caller(agent.membership))] == [["unsupported"]]
    assert "Mallory" not in str(live_texts())


def test_a_model_that_refuses_everything_only_delays_extraction(agent, owner, model):
    model.objects_to = lambda body: refused(400)
    written = ["The logo is teal.", "Lunch is at noon.", "The pager rotates on Mondays."]
    for text in written:
        Model(agent).remember(text=text)
    send(agent, SAID, [{"role": "tool", "content": "log " * 250_000}])
    while attempt().state == "waiting":
        pass
    status = agent.get("/status")
    assert (status["jobs"]["failed"], status["model"]["state"]) == (1, "failing")
    assert live_texts() == written and SAID in texts(agent.search("webhooks", kinds=["turn"]))
    # Five attempts in a few dialects each, and none with the tool's megabyte.
    assert len(model.calls) <= 25 and max(len(str(call.body)) for call in model.calls) < 10_000
    assert owner.get("/model/spend")["total"]["failed"] > 0

    model.objects_to = lambda body: None
    model.answer("atoms", {"atoms": [atom(QUOTE, CLAIM)]})
    assert owner.post("/jobs/retry")["retried"] == 1
    run_jobs()
    assert live_texts() == [*written, CLAIM]


def test_failures_lose_nothing_and_give_one_memory_in_the_end(agent, model):
    good = {"atoms": [atom(QUOTE, CLAIM)]}
    cut_off = said(json.dumps(good)[:30], finish_reason="length")
    send(agent, SAID)
    for failure in (refused(429, headers={"Retry-After": "30"}), cut_off, "No idea.", refused(400)):
        model.answer("atoms", failure)
        assert attempt().state != "done"
        assert (Session.objects.get().extracted_count, Revision.objects.count()) == (0, 0)
    while (job := attempt()).state == "waiting":
        pass
    assert agent.get("/status")["jobs"]["failed"] == 1
    model.answer("atoms", f"<think>{{oops</think>```json\n{json.dumps(good)}\n``` Hope so [1]")
    talk(agent, "Thanks for that, now add a test.")
    job.refresh_from_db()
    assert (live_texts(), job.state) == ([CLAIM], "done")


def test_long_input_is_split_and_all_of_it_is_read(agent, team, model):
    def find(question):
        return {"atoms": [atom(QUOTE, CLAIM)] * (QUOTE in json.dumps(question["new"]))}

    model.answer("atoms", find)
    filler = [f"Rename widget {n} and tidy its imports. " * 40 for n in range(20)]
    long_turn = "".join(f"Line {n} of a long specification.\n" for n in range(1200)) + SAID
    talk(agent, *filler, [{"role": "tool", "content": "log " * 250_000}], long_turn)
    questions = model.asked("atoms")
    sent = [item["user"] for question in questions for item in question["new"]]
    assert "".join(sent) == "".join(text.strip() for text in [*filler, long_turn])
    sizes = [estimate_tokens(json.dumps(one, ensure_ascii=False)) for one in questions]
    assert len(sizes) > 2 and max(sizes) <= room(team.pk)
    assert live_texts() == [CLAIM]


def test_a_reply_that_is_cut_off_is_asked_for_in_halves(agent, model):
    def find(question):
        if len(question["new"]) > 1:
            return said('{"atoms": [{"tu', finish_reason="length")
        return {"atoms": [atom(question["new"][0]["user"])]}

    model.answer("atoms", find)
    talk(agent, "Invoices are immutable.", "Refunds go through the ledger.")
    assert live_texts() == ["Invoices are immutable.", "Refunds go through the ledger."]


def judged(agent, model, old, new, relation):
    agent.remember(old)
    run_jobs()
    model.answer("atoms", {"atoms": [atom(new, type="fact")]})
    model.answer("compare", {"verdicts": [{"pair": n, "relation": relation} for n in (1, 9)]})
    talk(agent, new)
    assert model.asked("compare") == [{"pairs": [{"pair": 1, "new": new, "stored": old}]}]


OLD, NEW = "Ann is the CTO at Acme.", "Ann administers the Acme source-control organisation."


def test_a_models_contradiction_only_holds_the_new_memory(agent, owner, model):
    judged(agent, model, OLD, NEW, "contradicts")
    [proposal] = waiting(owner)
    assert (causes(proposal), live_texts()) == (["conflict"], [OLD])
    assert "conflicts with" not in agent.recall("Who is the CTO at Acme?")["context"]
    [rival] = owner.get(f"/proposals/{proposal['id']}/context")["conflicts"]
    assert rival["text"] == OLD
    owner.post(f"/proposals/{proposal['id']}/approve")
    assert live_texts() == [OLD, NEW]
    assert "conflicts with" in agent.recall("Who is the CTO at Acme?")["context"]


def test_a_models_change_only_proposes(agent, owner, model):
    judged(agent, model, OLD, NEW, "changes")
    assert ([causes(one) for one in waiting(owner)], live_texts()) == ([["supersedes"]], [OLD])


@pytest.mark.parametrize(
    ("new", "repeats"),
    [("Acme's technology chief is Ann.", True), ("Ann is CTO since 2019.", False)],
)
def test_a_models_repeat_adds_evidence_unless_it_would_lose_a_value(agent, model, new, repeats):
    judged(agent, model, OLD, new, "repeats")
    assert live_texts() == ([OLD] if repeats else [OLD, new])
    assert live()[0].evidence.count() == repeats


def test_a_comparison_that_is_cut_off_is_asked_for_in_halves(agent, model):
    def judge(question):
        return said("{", "length") if len(question["pairs"]) > 1 else {"verdicts": []}

    agent.remember(OLD)
    run_jobs()
    new = [NEW, "Ann signs the contracts at Acme."]
    model.answer("atoms", {"atoms": [atom(one, type="fact") for one in new]})
    model.answer("compare", judge)
    talk(agent, *new)
    assert [len(question["pairs"]) for question in model.asked("compare")] == [2, 1, 1]


def test_nothing_but_the_conversation_is_sent_and_no_secret(agent, model):
    secret = "ghp_" + "a1B2" * 9
    talk(
        agent, [{"role": "system", "content": "You are a pirate."}], f"The deploy token is {secret}"
    )
    sent = json.dumps([call.body for call in model.calls])
    assert "deploy token" in sent and secret not in sent and "pirate" not in sent
