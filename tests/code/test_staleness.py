"""A memory goes back to review when the code that it names is gone."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from assets.kinds.code.graphs import open_graph
from assets.kinds.code.renames import renamed_to
from assets.models import Entry
from hub.jobs.lanes import lane_of
from reviews.actions import stale_code
from reviews.actions.rechecks import queue_due_entries
from reviews.actions.stale_code import tidy_queue
from tests.code.steps import SHOP, make_graph, publish

CART = """
    class Cart:
        def total(self): pass
        def save(self): pass
    def apply_discount(cart): pass
"""
EMPTIED = {"shop/cart.py": "class Cart: pass\n"}
FILES = {
    "shop/cart.py": CART,
    "shop/invoice.py": "class Invoice:\n    def total(self): pass\n",
    "shop/legacy/tax.py": "def tax_rate(): pass\n",
}
RULE = "Call apply_discount only once for each order."
NEXT = replace(SHOP, commit="2" * 40)
FEATURE = replace(SHOP, branch="feature/x", default=False)


def pending(caller):
    return caller.list("/proposals?state=pending&origin=code")


def asked(caller):
    """By the memory's text, what is gone and where to."""
    return {
        one["changes"][0]["before"]["text"]: [(g["name"], g["moved_to"]) for g in one["gone"]]
        for one in pending(caller)
    }


@pytest.fixture
def graph(reviewer):
    return make_graph(reviewer, FILES)


@pytest.fixture
def proposal(reviewer, graph):
    reviewer.remember(RULE, share=True, type="constraint")
    publish(reviewer, graph, EMPTIED, NEXT)
    [found] = pending(reviewer)
    return found | {"proposal": found["id"], "memory": found["changes"][0]["id"]}


def test_a_graph_of_a_package_knows_names_that_start_with_it(reviewer):
    files = {"__init__.py": "x = 1", "db/rows.py": "def fetch(): pass", "db/old.py": "y = 1"}
    graph = make_graph(reviewer, files, name="orm")
    texts = ["Cache orm.db.fetch.", "Leave orm/db/old.py alone.", "Retry other.db.fetch."]
    named, _file, _other = (reviewer.remember(text, type="constraint")["id"] for text in texts)
    answer = reviewer.post("/tools/node", {"asset": graph.pk, "params": {"symbol": "fetch"}})
    assert answer["result"]["memories"] == [named]
    publish(reviewer, graph, {"db/rows.py": "z = 1", "db/old.py": None}, NEXT)
    assert asked(reviewer) == {texts[0]: [("orm.db.fetch", "")], texts[1]: [("orm/db/old.py", "")]}
    assert lane_of("stale", "an import") == lane_of("link", "an import")


def test_it_is_served_with_a_label_until_it_is_kept(reviewer, agent, graph, proposal):
    assert (proposal["kind"], proposal["gone"]) == (
        "recheck",
        [
            {"kind": "symbol", "name": "apply_discount", "path": "shop/cart.py", "moved_to": ""}
            | {"graph": graph.pk, "version": 2, "branch": "main", "commit": "2" * 40}
        ],
    )
    page = reviewer.browser.get(f"/t/{reviewer.team.slug}/review/{proposal['id']}").text
    assert "<code>apply_discount</code> is no longer defined" in page
    queue_due_entries()
    tidy_queue()
    pack = agent.recall("apply_discount", session="one")
    assert f"; possibly stale) {RULE}" in pack["context"]
    assert pack["items"][0]["possibly_stale"] is True

    reviewer.approve(proposal)
    [item] = agent.recall("apply_discount", session="one")["items"]
    assert item["possibly_stale"] is False
    publish(reviewer, graph, FILES)
    publish(reviewer, graph, EMPTIED)
    assert pending(reviewer) == []


def test_a_reviewer_corrects_or_withdraws_it(reviewer, agent, proposal):
    reviewer.approve(proposal, text="Discount each order only once.")
    [item] = agent.recall("discount each order once")["items"]
    assert (item["text"], item["possibly_stale"]) == ("Discount each order only once.", False)
    reviewer.post(f"/proposals/{proposal['id']}/undo")
    reviewer.reject(proposal)
    assert reviewer.get(f"/memories/{proposal['memory']}")["state"] == "withdrawn"


@pytest.mark.parametrize("cause", ["returns", "edited", "vouched"])
def test_it_is_cancelled(reviewer, graph, proposal, cause):
    if cause == "returns":
        publish(reviewer, graph, {"shop/prices.py": "def apply_discount(cart): pass\n"})
    elif cause == "edited":
        reviewer.patch(f"/memories/{proposal['memory']}", {"text": "Discount an order once."})
        assert reviewer.recall("discount an order")["items"][0]["possibly_stale"] is False
    else:
        reviewer.post(f"/memories/{proposal['memory']}/trust", {"tier": "strong"})
    tidy_queue()
    assert reviewer.get(f"/proposals/{proposal['id']}")["state"] == "cancelled"


def test_only_what_names_lost_code_is_asked_about(reviewer, graph):
    stale = {
        "Cart.total rounds half up.": [("Cart.total", "")],
        "Never call `save` in a loop.": [("save", "")],
        "apply_discount is not idempotent.": [("apply_discount", "shop/cart.py:reduce_price")],
        "Rates are in shop/legacy/tax.py.": [("shop/legacy/tax.py", "shop/rates.py")],
        "Import from shop.legacy.tax lazily.": [("shop.legacy", "shop/rates.py")],
    }
    sound = [
        "Save the total before you leave.",
        "`total` is a method on several models.",
        "tax_rate answers in percent.",
        "The ORM's session.save() flushes.",
        "never_defined is a name from elsewhere.",
    ]
    for text in [*stale, *sound]:
        reviewer.remember(text)
    reviewer.remember("Touch nothing here.", scope={"path": "shop/legacy/**"})
    reviewer.remember("Annotate everything.", scope={"path": "shop/**"})
    reviewer.remember("The blog has apply_discount.", scope={"repo": "example.com/acme/blog"})
    reviewer.remember("1.4 has apply_discount.", scope={"release": "1.4"})
    reviewer.remember("We wrote apply_discount today.", type="event")
    reviewer.remember("apply_discount was slow.", valid_to="2020-01-01T00:00:00Z")

    changes = {
        "shop/cart.py": "class Cart: pass\ndef reduce_price(cart): pass\n",
        "shop/legacy/tax.py": None,
        "shop/rates.py": FILES["shop/legacy/tax.py"],
    }
    publish(reviewer, graph, changes)
    stale["Touch nothing here."] = [("shop/legacy/**", "shop/rates.py")]
    assert asked(reviewer) == stale


def test_an_inherited_method_is_not_gone(owner):
    files = {"a.py": "class Base:\n def total(s): pass\nclass Cart(Base):\n def total(s): pass\n"}
    graph = make_graph(owner, files)
    owner.remember("Cart.total rounds half up.")
    publish(owner, graph, {"a.py": "class Base:\n def total(s): pass\nclass Cart(Base): pass\n"})
    assert asked(owner) == {}


def test_a_file_that_cannot_be_read_is_not_gone_until_it_is(reviewer, graph):
    text = "apply_discount in shop/cart.py is slow."
    reviewer.remember(text)
    publish(reviewer, graph, {"shop/cart.py": None}, replace(SHOP, unread=["shop/cart.py"]))
    assert asked(reviewer) == {}
    publish(reviewer, graph, EMPTIED)
    assert asked(reviewer) == {text: [("apply_discount", "")]}
    publish(reviewer, graph, {"shop/cart.py": None})
    assert asked(reviewer) == {text: [("apply_discount", ""), ("shop/cart.py", "")]}


def test_a_skill_is_asked_about_but_not_for_its_own_files(reviewer, graph):
    body = "---\nname: prices\ndescription: Change prices.\n---\nRun tax.py, then apply_discount.\n"
    reviewer.upload({"prices/SKILL.md": body, "prices/scripts/tax.py": "print(1)\n"})
    publish(reviewer, graph, EMPTIED | {"shop/legacy/tax.py": None})
    assert list(asked(reviewer).values()) == [[("apply_discount", "")]]
    assert "possibly stale" in reviewer.recall("Change prices")["context"]


@pytest.mark.parametrize("only_graph", [True, False])
def test_a_feature_branch_speaks_for_itself_unless_it_is_the_only_graph(owner, only_graph):
    if not only_graph:
        make_graph(owner, FILES)
    graph = make_graph(owner, FILES, FEATURE, "feature")
    owner.remember(RULE)
    owner.remember("apply_discount is being split.", scope={"branch": "feature/*"})
    owner.remember("apply_discount is frozen.", scope={"branch": "main"})
    publish(owner, graph, EMPTIED, FEATURE)
    assert set(asked(owner)) == {"apply_discount is being split.", *[RULE] * only_graph}


def test_a_memory_of_no_repository_may_be_about_another(reviewer, graph):
    make_graph(reviewer, FILES, replace(SHOP, repo="example.com/acme/blog"), "blog")
    reviewer.remember(RULE)
    reviewer.remember("Our apply_discount is slow.", scope={"repo": SHOP.url})
    publish(reviewer, graph, EMPTIED)
    assert list(asked(reviewer)) == ["Our apply_discount is slow."]


def test_a_private_graph_shows_a_reviewer_nothing(owner, teammate, reviewer, admin, outsider):
    graph = make_graph(owner, FILES, name="skunkworks")
    reviewer.remember(RULE, share=True)
    teammate.remember("I distrust apply_discount.")
    outsider.remember(RULE)
    admin.remember("Audit apply_discount.", asset=admin.add_asset("restricted"))
    publish(owner, graph, {"shop/cart.py": CART.replace("apply_discount", "secret_name")}, NEXT)

    assert asked(reviewer) == asked(admin) == {RULE: []}
    assert asked(teammate) == asked(outsider) == {}
    [proposal] = pending(reviewer)
    page = reviewer.browser.get(f"/t/{reviewer.team.slug}/review/{proposal['id']}").text
    assert "a code graph that you cannot read" in page
    assert [one for one in ("skunkworks", graph.pk, "secret_name", "2" * 12) if one in page] == []


def test_private_memory_goes_to_its_owner_and_moves_when_shared(owner, reviewer, graph):
    reviewer.patch(f"/assets/{graph.pk}", {"visibility": "team"})
    notes = owner.add_asset()
    owner.remember(RULE, asset=notes)
    publish(reviewer, graph, EMPTIED)
    assert (asked(owner), asked(reviewer)) == ({RULE: [("apply_discount", "")]}, {})

    share = owner.patch(f"/assets/{notes}", {"visibility": "team"})
    reviewer.approve(share)
    tidy_queue()
    assert asked(reviewer) == {RULE: [("apply_discount", "")]}


def test_one_proposal_a_memory_and_no_flood(reviewer, graph, monkeypatch):
    monkeypatch.setattr(stale_code, "MOST_ASKED", 1)
    reviewer.remember("My apply_discount is slow.")
    memory = reviewer.remember(RULE, share=True)
    Entry.objects.filter(pk=memory["id"]).update(review_by=timezone.now() - timedelta(days=1))
    queue_due_entries()
    publish(reviewer, graph, EMPTIED)
    assert len(reviewer.list("/proposals?state=pending")) == 1
    assert list(asked(reviewer)) == [RULE]


def test_a_base_without_the_method_does_not_stand_in_for_it(owner):
    text = "class Root:\n def save(s): pass\nclass Base(Root): pass\nclass Cart(Base):\n{}\n"
    files = {"a.py": text.format(" def total(s): pass\n def save(s): pass")}
    graph = make_graph(owner, FILES | files | {"shop/cart.py": "x = 1"})
    owner.remember("Cart.total rounds half up.")
    owner.remember("Cart.save is slow.")
    publish(owner, graph, {"a.py": text.format(" pass")})
    assert list(asked(owner)) == ["Cart.total rounds half up."]


def test_a_scope_may_start_with_the_package(owner):
    files = {"__init__.py": "x = 1", "db/rows.py": "def fetch(): pass", "db/old.py": "y = 1"}
    graph = make_graph(owner, files, name="orm")
    rule = owner.remember("No raw SQL.", type="constraint", scope={"path": "orm/db/**"})["id"]
    owner.remember("No caching.", type="constraint", scope={"path": "other/db/**"})
    answer = owner.post("/tools/impact", {"asset": graph.pk, "params": {"symbol": "fetch"}})
    assert answer["result"]["memories"] == [rule]
    publish(owner, graph, {"db/old.py": None})
    assert asked(owner) == {}
    publish(owner, graph, {"db/rows.py": None})
    assert asked(owner) == {"No raw SQL.": [("orm/db/**", "")]}
    publish(owner, graph, {"db/new.py": "z = 1"})
    assert asked(owner) == {}


def test_ones_own_checkout_leaves_shared_memory_to_the_teams_graph(owner, reviewer, graph):
    reviewer.patch(f"/assets/{graph.pk}", {"visibility": "team"})
    reviewer.remember(RULE, share=True)
    owner.remember("I distrust apply_discount.")
    publish(owner, make_graph(owner, FILES, name="mine"), EMPTIED)
    assert asked(reviewer) == {}
    assert "I distrust apply_discount." in asked(owner)


def test_a_question_stays_while_any_graph_has_grounds_for_it(owner, reviewer, graph):
    reviewer.remember(RULE, share=True)
    mine = make_graph(owner, FILES, name="mine")
    publish(owner, mine, EMPTIED)
    publish(reviewer, graph, EMPTIED)
    publish(owner, mine, FILES)
    assert asked(reviewer) == {RULE: [("apply_discount", "")]}


def test_a_withdrawn_file_is_not_given_as_the_new_place(owner):
    graph = make_graph(owner, FILES)
    owner.remember(RULE)
    publish(owner, graph, {"shop/cart.py": CART.replace("apply_discount", "secret_name")})
    assert asked(owner) == {RULE: [("apply_discount", "shop/cart.py:secret_name")]}
    owner.delete(f"/memories/{graph.entries.get(path='shop/cart.py').pk}")
    assert asked(owner) == {RULE: [("apply_discount", "")]}


def noted(caller, graph, symbol):
    return caller.post("/tools/impact", {"asset": graph.pk, "params": {"symbol": symbol}})["result"]


def test_a_member_is_known_by_a_class_that_inherits_it(owner):
    text = "class Base:\n def {}(s): pass\nclass Query(Base): pass\nclass Other: pass\n"
    graph = make_graph(owner, {"a.py": text.format("sweep")})
    rule = owner.remember("Query.sweep is for the client.", type="constraint")["id"]
    owner.remember("Other.sweep is unwritten.", type="constraint")
    assert noted(owner, graph, "Query.sweep")["memories"] == [rule]
    publish(owner, graph, {"a.py": text.format("collect")})
    gone = [("Query.sweep", "a.py:Base.collect")]
    assert asked(owner) == {"Query.sweep is for the client.": gone}


@pytest.mark.parametrize(("synced", "forgotten"), [("", "shop"), ("shop", "")])
def test_a_forgotten_graph_of_the_same_files_holds_nothing_back(owner, synced, forgotten):
    make_graph(owner, FILES, replace(SHOP, folder=forgotten), "old")
    checkout = replace(SHOP, folder=synced)
    graph = make_graph(owner, FILES, checkout)
    owner.remember(RULE)
    publish(owner, graph, EMPTIED, checkout)
    assert list(asked(owner)) == [RULE]


def test_what_is_in_the_graph_of_another_folder_has_only_moved(owner):
    make_graph(owner, {"lib/prices.py": CART}, replace(SHOP, folder="lib"), "lib")
    checkout = replace(SHOP, folder="shop")
    graph = make_graph(owner, FILES, checkout)
    owner.remember(RULE)
    publish(owner, graph, EMPTIED, checkout)
    assert asked(owner) == {}


def test_a_rule_follows_a_rename_for_those_who_may_know(owner, reviewer, graph):
    rule = reviewer.remember(RULE, share=True, type="constraint")["id"]
    reviewer.patch(f"/assets/{graph.pk}", {"visibility": "team"})
    graph.refresh_from_db()
    mine = owner.remember("I distrust apply_discount.", type="decision")["id"]
    publish(reviewer, graph, {"shop/cart.py": CART.replace("apply_discount", "reduce_price")})
    answer = noted(reviewer, graph, "reduce_price")
    assert (answer["memories"], f"possibly stale) {RULE}" in answer["text"]) == ([rule], True)
    assert noted(owner, graph, "reduce_price")["memories"] == [rule, mine]

    def hinted(text):
        return [one.name for one in renamed_to(open_graph(owner.actor, graph), text)]

    assert hinted("apply_discount") == hinted("shop/cart.py:apply_discount") == ["reduce_price"]
    assert hinted("never_there") == hinted("Cart.total") == hinted("`") == []
    graph.shared_from = 2
    assert hinted("apply_discount") == []


def test_a_typo_loses_nothing(owner):
    rest = "".join(f"def step_{n}(order):\n    return order + {n}\n" for n in range(20))
    text = rest + "def apply_discount(c):\n    return c * 2\n"
    graph = make_graph(owner, {"a.py": "def old_price(): pass\n" + text})
    owner.remember(RULE)
    owner.remember("old_price is in cents.")
    publish(owner, graph, {"a.py": text.replace("(c)", "(c")})
    assert not open_graph(owner.actor, graph).symbols().filter(name="apply_discount").exists()
    assert list(asked(owner)) == ["old_price is in cents."]
