import math
from contextlib import closing

import pytest

from assets.models import Corpus, Passage, PassageCount, TermCount
from assets.search import keywords, ranking
from assets.search.pools import Query, visible_pool
from assets.search.questions import read_question
from assets.search.scoring import Weights
from tests.cast import ids, run_jobs, texts

DOCUMENTS = [
    "cat dog",
    "cat cat cat bird",
    "dog fish frog toad newt bird wren lark",
    "cat fish fish",
    "newt",
]


PATHS = ["exact", "scanned", "indexed"]


def take_path(path, monkeypatch):
    if path != "exact":
        monkeypatch.setattr(ranking, "EXACT_UP_TO", 0)
        monkeypatch.setattr(ranking, "CANDIDATES", 2)
        monkeypatch.setattr(ranking, "HNSW_STEP", 0 if path == "indexed" else 10**9)
        monkeypatch.setattr(ranking, "NARROW_SHARE", 0 if path == "indexed" else 10**9)


@pytest.fixture(params=PATHS)
def either_path(request, monkeypatch):
    take_path(request.param, monkeypatch)


@pytest.fixture
def each_path():
    """To loop over, where the rows take longer to make than to search."""

    def paths():
        for path in PATHS:
            with pytest.MonkeyPatch.context() as patch:
                take_path(path, patch)
                yield path

    with closing(paths()) as each:  # which undoes the patch after a failure too
        yield each


def bm25(query, document):
    """The textbook formula, with Lucene's IDF."""
    corpus, words = [text.split() for text in DOCUMENTS], document.split()
    average = sum(map(len, corpus)) / len(corpus)
    score = 0
    for term in query.split():
        holders, count = sum(term in other for other in corpus), words.count(term)
        idf = math.log(1 + (len(corpus) - holders + 0.5) / (holders + 0.5))
        score += idf * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * len(words) / average))
    return score


@pytest.mark.parametrize("query", ["cat", "fish bird", "newt dog cat"])
def test_keyword_scores_are_bm25(agent, outsider, each_path, monkeypatch, query):
    monkeypatch.setattr(keywords, "PRIOR_PASSAGES", 0)
    outsider.say("cat", "fish newt")  # another team's statistics are its own
    agent.say(*DOCUMENTS)
    run_jobs()
    for path in each_path:
        pool = visible_pool(agent.actor, Query(query, ["turn"]))
        question = read_question(agent.team.pk, query, use_vectors=False)
        matches = ranking.rank(pool, question, Weights(keyword=1), 10)
        found = {Passage.objects.get(pk=match.passage_id).text: match.keyword for match in matches}
        expected = {text: score for text in DOCUMENTS if (score := bm25(query, text))}
        assert found == pytest.approx(expected, abs=0.002), path
        assert list(found) == sorted(expected, key=expected.get, reverse=True), path


@pytest.mark.parametrize("jobs_first", [False, True])
def test_statistics_count_what_is_there(agent, admin, jobs_first):
    admin.remember("cat dog", share=True)
    run_jobs()
    rejected, purged = agent.remember("cat bird", share=True), admin.remember("dog fish")
    if jobs_first:
        run_jobs()
    admin.reject(rejected)
    admin.delete(f"/memories/{purged['id']}?purge=true")
    run_jobs()
    assert list(Corpus.objects.values_list("passages", "length")) == [(1, 2)]
    assert sum(PassageCount.objects.values_list("passages", flat=True)) == 1
    assert list(TermCount.objects.values_list("passages", flat=True)) == [1, 1]


def test_the_best_comes_first(agent, each_path):
    best = {
        "退款金额": "退款金额不得超过原始扣款金额。",
        "数据库": "部署之前先备份数据库。",
        "デプロイ": "金曜日にはデプロイしない。",
        "ERR_SETTLE_TIMEOUT": "ERR_SETTLE_TIMEOUT means that the window has closed.",
        "ERR_SETTLE_REFUSED": "ERR_SETTLE_REFUSED means a wrong account.",
        "user profile": "Call getUserProfile once.",
        "deploy/live": "Manifests are in deploy/live/.",
        "retrying webhook": "Webhooks are retried.",
        "automobile": "The car is parked outside.",  # by meaning alone
    }
    agent.say(*best.values(), "A timeout is an error that we settle later.")
    run_jobs()
    for path in each_path:
        assert {query: agent.search(query, limit=2)[0]["text"] for query in best} == best, path
        scores = [hit["score"] for hit in agent.search("settle timeout", limit=4)]
        assert (len(scores), scores) == (4, sorted(scores, reverse=True)), path


def test_hidden_rows_never_crowd_out(agent, other_agent, reviewer, each_path):
    other_agent.say(*["The offer ceiling."] * 30)
    for number in range(6):
        agent.remember(f"The offer ceiling {'!' * number}", share=True)
        agent.remember("The offer ceiling.", scope={"repo": f"other{number}"})
    mine = agent.remember("A long note that mentions an offer once, among many other things.")
    run_jobs()
    for path in each_path:
        found = agent.search("offer ceiling", limit=1, scope={"repo": "mine"})
        assert ids(found) == [mine["id"]], path


def test_a_rare_word_in_hidden_rows_does_not_hide_the_common_one(
    agent, other_agent, either_path, monkeypatch, use_embedder
):
    use_embedder("none")
    monkeypatch.setattr(ranking, "MOST_FOUND", 2)
    monkeypatch.setattr(ranking, "MORE_IF_NARROW", 1)
    other_agent.say("zebra")
    agent.say("deploy one", "deploy two", "deploy three")
    run_jobs()
    assert len(agent.search("zebra deploy")) == 3


def test_kinds_and_asset_narrow_it(owner, each_path):
    owner.say("Deploy on Monday.")
    memory = owner.remember("Deploy from main.", asset=owner.add_asset())
    owner.add_skill("ship", "Deploy the shop.", "Deploy slowly. " * 300)

    def kinds(**fields):
        return sorted(hit["kind"] for hit in owner.search("deploy", **fields))

    for path in each_path:
        assert kinds() == kinds(kinds=[]) == ["atom", "skill", "turn"], path
        assert kinds(kinds=["turn", "skill"]) == ["skill", "turn"], path
        assert kinds(kinds=["wiki"]) == [], path
        assert kinds(asset=memory["asset"]) == ["atom"], path
        assert owner.search("deploy", kinds=["skill"])[0]["title"] == "ship", path


@pytest.mark.parametrize(
    "text", ["?!", "the of and", "'; -- %s {0} \\", "word " * 19_999], ids=range(4)
)
def test_any_text_can_be_stored_and_asked_for(agent, each_path, text):
    agent.say(text)
    run_jobs()
    for path in each_path:
        assert len(agent.search(text)) == 1, path


def test_without_an_embedder_keywords_carry_on(agent, client, either_path, use_embedder):
    assert client.get("/health").json()["status"] == "ok"
    use_embedder("none")
    agent.remember("Staging uses port 6543.")
    run_jobs()
    assert texts(agent.recall("Which port does staging use?")["items"]) == [
        "Staging uses port 6543."
    ]
    assert agent.search("automobile") == []
    assert agent.get("/status")["embedding_model"] is None
    assert client.get("/health").json()["status"] == "degraded"


def test_a_long_text_does_not_crowd_out_a_short_one(owner, each_path):
    owner.add_skill("notes", "Some notes.", "Rotate the signing keys. " * 3000)
    atom = owner.remember("The signing keys are rotated by the security team in spring.")
    run_jobs()
    for path in each_path:
        assert atom["id"] in ids(owner.search("rotate signing keys", limit=2)), path
        assert atom["id"] in ids(owner.recall("rotate signing keys")["items"]), path


def test_an_identifier_is_a_candidate_however_many_share_the_other_words(agent, each_path):
    wordy = "the nightly ledger export stops halfway through its customer rows"
    agent.say(*(f"{wordy} {'!' * number}" for number in range(80)))
    agent.say("ERR_SETTLE_TIMEOUT", session="two")
    for path in each_path:
        pool = visible_pool(agent.actor, Query("", ["turn"]))
        question = read_question(agent.team.pk, f"{wordy} ERR_SETTLE_TIMEOUT", use_vectors=False)
        [best] = ranking.rank(pool, question, Weights(keyword=0.001, identifier=1), 1)
        assert "identifier" in best.parts, path
