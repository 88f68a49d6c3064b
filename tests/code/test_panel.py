import html
import re
from dataclasses import replace

import pytest

from assets.actions.assets import create_asset
from assets.kinds.code.checkouts import Checkout
from assets.models import Graph, Revision
from hub.importers.code.status import note_failure
from hub.web.drawing import clip, text_width
from hub.web.views.code import listings
from tests.cast import run_jobs
from tests.code.steps import SHOP, make_graph, publish
from tests.wiki_panel.steps import Site

HTMX = {"HX-Request": "true"}
FILES = {
    "shop/cart.py": '''
        class Basket:
            def total(self):
                return 0


        class Cart(Basket):
            def total(self):
                """Adds up the <b>prices</b>."""
                return rounded(1)


        def rounded(amount):
            return amount
    ''',
    "shop/pay.py": """
        from shop.cart import rounded


        def charge(amount):
            return "rounded 价格", rounded(amount)


        def refund(order):
            return order.rounded_off(charge(0))
    """,
    "shop/orders.py": """
        class Order:
            def rounded_off(self, amount):
                return amount
    """,
    "tests/test_pay.py": """
        from shop.pay import charge


        def test_charge():
            assert charge(1)
    """,
}


@pytest.fixture
def shop(owner):
    site = Site(owner, (asset := make_graph(owner, FILES)).pk)
    site.asset = asset
    return site


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(page, id):
    return re.search(rf'<section[^>]* id="{id}">(.*?)</section>', page, re.S)[1]


def lines(page):
    found = re.findall(r'<div id="L(\d+)">.*?<code class="in\d">(.*?)</code>', page, re.S)
    return {int(number): code for number, code in found}


def links(code):
    """Each name, with the query of its address."""
    found = re.findall(r'<a href="[^"?]*\?([^"]*)"[^>]*>(.*?)</a>', code)
    return [(words(name), html.unescape(query)) for query, name in found]


def test_the_overview_tells_where_a_graph_came_from_and_what_it_holds(shop, owner, teammate):
    skipping = replace(SHOP, commit="abcdef0123" * 4, skipped={"generated": 3})
    publish(owner, shop.asset, {}, skipping)
    make_graph(owner, {"a.py": "x = 1"}, Checkout(SHOP.repo, branch="release"), "old shop")
    make_graph(teammate, {"a.py": "x = 1"}, Checkout(SHOP.repo, branch="secret"), "hers")
    page = words(shop.get())
    assert "Remote example.com/acme/shop Branch main Commit abcdef0123 " in page
    assert "Files 4 Symbols 10 " in page
    assert "shop 3 files tests 1 file" in page
    assert "Python 4 files 100.0%" in page
    assert "Files left out Generated 3" in page
    assert "Other graphs of this repository release old shop" in page
    assert "secret" not in page
    assert "memory-hub import . --kind code --name=shop" in page
    for rest in ("", "/symbol", "/symbols"):
        Site(teammate, shop.id).get(rest, 404, path="shop/pay.py", q="charge")
    Site(teammate, shop.id).get("", 404, HTMX, seen="")


def test_progress_shows_until_a_version_is_ready_and_the_last_one_stays(shop, owner):
    empty = Site(owner, create_asset(owner.actor, "code", "new").pk)
    assert f"imports?asset={empty.id}" in empty.get()
    assert "sources?kind=code" in empty.get()

    publish(owner, shop.asset, {"later.py": "x = 1"})
    assert owner.browser.get(shop.front, {"seen": 1}, headers=HTMX)["HX-Refresh"] == "true"
    assert "HX-Refresh" not in owner.browser.get(shop.front, {"seen": 2}, headers=HTMX)
    assert "hx-trigger" not in shop.get(headers=HTMX, seen=2)
    note_failure(shop.asset, "The <token> was refused.")
    assert "The &lt;token&gt; was refused." in shop.get()

    Graph.objects.filter(version=2).delete()
    page = shop.get()
    assert "Resolving calls and imports. Version 1 is served until it is done." in words(page)
    assert f'hx-get="{shop.front}?seen=1"' in page
    assert "later.py" not in page


def test_names_in_a_file_lead_to_their_symbols(shop):
    code = lines(page := shop.get(path="shop/pay.py"))
    assert "Python · 9 lines" in words(page)
    assert "Outline charge refund" in words(page)
    assert links(code[4]) == [("charge", "path=shop/pay.py&name=charge")]
    assert links(code[5]) == [("rounded", "path=shop/cart.py&name=rounded")]
    assert '<span class="string">&quot;rounded 价格&quot;</span>, <a ' in code[5]
    assert re.search(r'name=Order.rounded_off"[^>]* class="guess">rounded_off</a>', code[9])
    shop.get(status=404, path="shop/gone.py")


def test_source_names_and_paths_stay_text(owner):
    path, text = 'a <i>&"#?%.py', 'def f():\r\n    "<script>\u202e"\r\n\f\r\n    f()\r\n'
    site = Site(owner, make_graph(owner, {f"<u>/{path}": text}).pk)
    pages = [
        site.get(),
        site.get(path="<u>"),
        site.get("/symbols", q="<i>"),
        site.get("/symbol", 404, path="<u>", name="<i>"),
        site.get("/symbol", path=f"<u>/{path}", name="f"),
        site.get(path=f"<u>/{path}"),
    ]
    assert [re.findall("<u>|<i>|<script>", page) for page in pages] == [[]] * len(pages)
    code = lines(pages[-1])
    assert words(code[2]) == '"<script><U+202E>"'
    assert links(code[4]) == [("f", "path=%3Cu%3E/a%20%3Ci%3E%26%22%23%3F%25.py&name=f")]


def test_a_long_file_comes_in_parts_that_start_at_a_definition(owner, monkeypatch):
    monkeypatch.setattr(listings, "PART", 7)
    text = "".join(f"def f{n}():\n    a = 1\n    b = 2\n    return a\n" for n in range(5))
    site = Site(owner, make_graph(owner, {"long.py": text}).pk)
    assert list(lines(site.get(path="long.py"))) == list(range(1, 9))
    assert list(lines(site.get(path="long.py", line=10))) == list(range(9, 17))
    assert list(lines(site.get(path="long.py", line=99))) == list(range(17, 21))


def test_a_symbol_page_has_its_callers_impact_tests_and_memories(shop, owner):
    scope = {"repo": SHOP.repo, "path": "shop/pay.py"}
    owner.remember("Never charge a card twice.", type="constraint", scope=scope)
    page = shop.get("/symbol", path="shop/cart.py", name="rounded")
    assert words(section(page, "callers")) == (
        "Callers 2 Cart.total shop/cart.py L9 charge shop/pay.py L5"
    )
    assert "?path=shop/pay.py#L5" in section(page, "callers")
    assert "test_charge tests/test_pay.py:5 · Calls charge" in words(section(page, "tests"))
    drawn = re.findall(r'<a class="node.*?<title>(.*?)</title>\s*<rect x="(\d+)"', page, re.S)
    columns = sorted({int(x) for _title, x in drawn})
    assert {title: columns.index(int(x)) for title, x in drawn} == {
        "shop/cart.py: rounded": 0,
        "shop/cart.py: Cart.total": 1,
        "shop/pay.py: charge": 1,
        "shop/pay.py: refund": 2,
    }
    assert "Never charge a card twice." in page
    assert 'name="scope.path" value="shop/cart.py"' in page
    near = shop.get("/symbol", path="shop/cart.py", name="rounded", depth=1)
    assert "refund" not in section(near, "impact")

    method = shop.get("/symbol", path="shop/cart.py", name="Cart.total")
    assert "Adds up the &lt;b&gt;prices&lt;/b&gt;." in method
    assert list(lines(method)) == [7, 8, 9]
    assert "Overrides 1 Basket.total" in words(section(method, "overrides"))
    guessed = shop.get("/symbol", path="shop/orders.py", name="Order.rounded_off")
    assert 'class="edge guess"' in guessed
    assert "refund Guess" in words(section(guessed, "callers"))


def test_a_drawing_is_bounded(owner):
    text = "def base():\n    pass\n" + "".join(f"def f{n}():\n    base()\n" for n in range(20))
    site = Site(owner, make_graph(owner, {"a.py": text}).pk)
    page = site.get("/symbol", path="a.py", name="base")
    assert page.count('<a class="node') == 11
    assert "and 11 more" in section(page, "impact")
    assert "and 10 more" in section(page, "callers")
    assert "f19" in section(site.get("/symbol", path="a.py", name="base", all="true"), "callers")
    assert re.fullmatch("get_a.*….*_end", short := clip(f"get_{'a' * 500}_end", 200))
    assert 190 < text_width(short) <= 200


def test_a_caller_is_drawn_level_with_its_own_callers(owner):
    text = "def base():\n    pass\n" + "".join(f"def f{n}():\n    base()\n" for n in range(5))
    site = Site(owner, make_graph(owner, {"a.py": f"{text}def far():\n    f4()\n"}).pk)
    page = site.get("/symbol", path="a.py", name="base")
    heights = dict(re.findall(r'<title>a.py: (\w+)</title>\s*<rect x="\d+" y="(\d+)"', page))
    assert heights["far"] == heights["f4"] == heights["base"] != heights["f0"]


def test_an_address_outlasts_a_sync_and_older_versions_stay(shop, owner):
    moved = {"shop/orders.py": None, "shop/sales.py": FILES["shop/orders.py"]}
    publish(owner, shop.asset, moved | {"shop/pay.py": "\n\ndef charge():\n    pass\n"})
    assert list(lines(shop.get("/symbol", path="shop/pay.py", name="charge"))) == [2, 3]
    old = shop.get("/symbol", path="shop/pay.py", name="charge", version=1)
    assert links(lines(old)[5]) == [("rounded", "path=shop/cart.py&name=rounded&version=1")]
    assert "path=shop/sales.py&amp;name=Order" in shop.get(
        "/symbol", 404, path="shop/orders.py", name="Order"
    )


def test_search_and_the_common_pages_lead_to_code_and_offer_no_editing(shop, owner):
    run_jobs()
    address = f"{shop.front}/symbol?path=shop/cart.py&amp;name=Cart.total"
    assert address in shop.get("/symbols", q="prices")
    assert address not in shop.get("/symbols", q="Cart", kind="class")
    assert f'{shop.front}?path=shop/orders.py"' in shop.get("/symbols", q="p/ord")
    library = f"/t/{owner.team.slug}/library"
    assert address in owner.browser.get(library, {"q": "prices", "kind": "code"}).text
    assert "example.com/acme/shop · main" in owner.browser.get(library).text

    entry = shop.asset.entries.get(path="shop/pay.py").pk
    page = shop.get(path="shop/pay.py")
    assert f'/memories/{entry}/withdraw"' in page
    assert f'/memories/{entry}#purge"' in page
    page = owner.browser.get(f"/t/{owner.team.slug}/memories/{entry}").text
    assert set(re.findall(rf"/memories/{entry}/(\w+)", page)) == {"withdraw", "purge"}
    owner.browser.post(f"/t/{owner.team.slug}/memories/{entry}/withdraw")
    shop.get(status=404, path="shop/pay.py")
    assert "Withdrawn shop/pay.py" in words(shop.get())
    assert "charge" not in shop.get("/symbol", path="shop/cart.py", name="rounded")


def test_a_reviewer_reads_a_checkout_as_facts(owner, reviewer, shop):
    home = f"/t/{owner.team.slug}"
    share = owner.patch(f"/assets/{shop.asset.pk}", {"visibility": "team"})
    page = reviewer.browser.get(f"{home}/review/{share['proposal']}").text
    assert f"Branch main Commit {'1' * 40}" in words(page)
    reviewer.approve(share)
    shop.asset.refresh_from_db()
    publish(owner, shop.asset, {}, replace(SHOP, commit="2" * 40, unread=["<b>.py"]))
    [sync] = reviewer.list("/proposals?state=pending")
    page = reviewer.browser.get(f"{home}/review/{sync['id']}").text
    assert f"<del>{'1' * 40}</del> <ins>{'2' * 40}</ins>" in page
    assert ("&lt;b&gt;.py" in page, "&quot;commit&quot;" in page) == (True, False)


def share(owner, reviewer, asset):
    reviewer.approve(owner.patch(f"/assets/{asset.pk}", {"visibility": "team"}))
    asset.refresh_from_db()


def waiting(caller):
    """The address of the one proposal that waits."""
    [proposal] = caller.list("/proposals?state=pending")
    return f"/t/{caller.team.slug}/review/{proposal['id']}"


def test_a_reviewer_gets_a_graph_summed_up(owner, reviewer, shop):
    asked = owner.patch(f"/assets/{shop.asset.pk}", {"visibility": "team"})
    page = reviewer.browser.get(waiting(reviewer)).text
    summary = "Summary Files 4 Lines 30 Symbols 10 At the top shop/ 3 tests/ 1"
    assert words(section(page, "summary")) == summary
    assert words(page).count("Branch main") == 1
    reviewer.approve(asked)
    shop.asset.refresh_from_db()
    moved = {"shop/orders.py": None, "shop/sales.py": FILES["shop/orders.py"]}
    publish(owner, shop.asset, moved | {"shop/pay.py": "def charge(): ...\ndef void(): ...\n"})
    assert words(section(reviewer.browser.get(waiting(reviewer)).text, "summary")) == (
        "Summary Files 1 added · 1 changed · 1 removed Symbols 1 added · 2 moved · 1 removed "
        "Removed or renamed symbols 1 refund shop/pay.py"
    )


def test_each_memory_that_the_form_offers_shows_where_it_was_written(reviewer):
    site = Site(reviewer, make_graph(reviewer, FILES).pk)
    places = [("/symbol", {"name": "rounded"}, 5), ("", {}, 3)]
    for rest, query, count in places:
        page = site.get(rest, path="shop/cart.py", **query)
        action, form = re.search(
            r'action="([^"]*)"[^>]* id="write"(.*?)</form>', page, re.S
        ).groups()
        fields = dict(re.findall(r'name="(scope\.\w+)" value="([^"]*)"', form))
        opening = re.search(r"<textarea[^>]*>(.*?)<", form)[1]
        types = re.findall(r'<option value="(\w+)"', form)
        assert len(types) == count
        for type in types:
            text = f"{opening}has {type}_{count} & <b>."
            reviewer.browser.post(action, fields | {"text": text, "type": type})
            run_jobs()
            page = site.get(rest, path="shop/cart.py", **query)
            assert f"has {type}_{count} &amp; &lt;b&gt;." in page
    assert "<code>rounded</code> has constraint_5" in page


def test_an_address_of_removed_code_says_what_became_of_it(shop, owner, teammate, reviewer):
    changes = {
        "shop/orders.py": None,
        "shop/sales.py": FILES["shop/orders.py"],
        "shop/pay.py": FILES["shop/pay.py"].replace("def refund", "def pay_back"),
        "tests/test_pay.py": None,
    }
    publish(owner, shop.asset, changes)
    publish(owner, shop.asset, {"later.py": "x = 1"})
    for rest, query, successor in [
        ("", {"path": "shop/orders.py"}, "shop/sales.py"),
        ("/symbol", {"path": "shop/orders.py"}, "shop/sales.py"),
        ("/symbol", {"path": "shop/pay.py", "name": "refund"}, "pay_back"),
        ("", {"path": "tests"}, None),
    ]:
        page = shop.get(rest, 404, **query)
        assert "removed or renamed in v2. Open it in v1" in words(page)
        earlier = html.unescape(re.search(r'href="([^"]*)">Open it in', page)[1])
        assert owner.browser.get(f"{shop.front}{rest}{earlier}").status_code == 200
        assert f"It seems to have become {successor} " in words(page) or not successor
    assert "renamed in v" not in shop.get(status=404, path="never.py")
    share(owner, reviewer, shop.asset)
    later = Site(teammate, shop.id).get(status=404, path="shop/orders.py")
    assert ("renamed in v" in later, "sales.py" in later) == (False, False)


@pytest.mark.parametrize(
    ("text", "path", "renamed"),
    [
        ("A refund calls `refund`, or refund().", "", "A refund calls `pay_back`, or pay_back()."),
        ("见shop/orders.py。", "shop/orders.py", "见shop/sales.py。"),
        ("`refund` and `test_charge` stay.", "", None),
    ],
)
def test_a_stale_memory_takes_the_new_name_in_one_click(shop, owner, text, path, renamed):
    owner.remember(text, type="decision", scope={"repo": SHOP.repo, "path": path})
    run_jobs()
    changes = {
        "shop/orders.py": None,
        "shop/sales.py": FILES["shop/orders.py"],
        "shop/pay.py": FILES["shop/pay.py"].replace("def refund", "def pay_back"),
    }
    publish(owner, shop.asset, changes | {"tests/test_pay.py": None})
    page = owner.browser.get(address := waiting(owner)).text
    link = html.unescape(re.search(r'have become <a href="([^"]*)"', page)[1])
    assert owner.browser.get(link).status_code == 200
    form = re.search(r'id="renamed"(.*?)</form>', page, re.S)
    if renamed is None:
        assert form is None
        assert "Withdrawn." in owner.browser.post(f"{address}/reject", follow=True).text
        return
    fields = re.findall(r'name="([\w.]+)" value="([^"]*)"', form[1])
    owner.browser.post(f"{address}/approve", {name: html.unescape(v) for name, v in fields})
    memory = Revision.objects.live().get(entry__kind="atom")
    assert (memory.text, memory.type, memory.repo) == (renamed, "decision", SHOP.repo)
    assert memory.path == (path and "shop/sales.py")
    assert owner.list("/proposals?state=pending") == []


def test_counts_say_what_they_hold_and_wrapped_lines_keep_their_indent(owner):
    many = "".join(f"class C{n}:\n\tdef settle(self):\n\t\tpass\n" for n in range(30))
    files = {
        "a.py": f"{many}def use(x):\n\tx.settle()\n",
        "test_a.py": "from a import C0\ndef test_it():\n    C0().settle()\n",
    }
    page = Site(owner, make_graph(owner, files).pk).get("/symbol", path="a.py", name="C0.settle")
    assert "What a change reaches 0 and 1 test " in words(page)
    assert "Callers 1 tests included" in words(page)
    assert "Not counted: 1 call of something named settle ." in words(page)
    assert 'href="#possible"' in page
    assert words(section(page, "possible")) == "Possible callers 1 use a.py L92"
    assert re.findall(r'<code class="in(\d)">', page) == ["1", "2"]


def test_a_symbol_that_runs_unnamed_says_that_callers_are_missing(owner):
    text = "class Rows:\n    def __len__(self): ...\n    def size(self): ...\n"
    site = Site(owner, make_graph(owner, {"a.py": text}).pk)
    page = section(site.get("/symbol", path="a.py", name="Rows.__len__"), "impact")
    assert "called implicitly, and the graph lacks such calls. See what uses Rows" in words(page)
    assert "implicitly" not in site.get("/symbol", path="a.py", name="Rows.size")
