import pytest
from django.utils import timezone

from assets.kinds.code import neighbours, walking
from assets.kinds.code.finding import find_symbols, suggest
from assets.kinds.code.graphs import open_graph
from assets.kinds.code.impact import impact_of
from tests.code.steps import make_graph, publish

SHOP = {
    "shop/__init__.py": "from shop.cart import Cart\n",
    "shop/cart.py": """
        def rounded(amount):
            return round(amount, 2)

        class Cart:
            def total(self):
                return rounded(1)

            def receipt(self):
                return self.total()

        class GiftCart(Cart):
            def total(self):
                return super().total() - 1

        class BulkCart(Cart):
            def total(self):
                return super().total() * 2
        """,
    "shop/pay.py": """
        from shop.cart import Cart

        def charge(cart: Cart):
            cart.total()
            return cart.total()

        def checkout():
            return charge(None)

        def show(anything):
            return anything.receipt()

        def total():
            return 0

        STEPS = [checkout]
        """,
    "tests/test_pay.py": """
        from shop.pay import checkout

        def test_checkout():
            checkout()
        """,
}


@pytest.fixture
def view(owner):
    return open_graph(owner.actor, make_graph(owner, SHOP))


def names(symbols):
    return [one.qualified if one.position else one.file.path for one in symbols]


def reach(view, text, depth):
    found = impact_of(view, find_symbols(view, text), depth).reached
    return [(*names([one.symbol]), one.depth, one.kind, one.guess) for one in found]


def test_a_symbol_is_found_however_it_is_written(view):
    for text in (
        *("Cart.total", "shop.cart.Cart.total", "shop.Cart.total", "Cart::total", "Cart#total"),
        *("`Cart.total(self)`", "Cart->total()", "shop/cart.py:Cart.total", "cart.py:6"),
        *("./shop/cart.py::Cart::total", "C:\\src\\shop\\cart.py:Cart.total", "cart.py#L5"),
    ):
        assert names(find_symbols(view, text)) == ["Cart.total"], text
    every = ["Cart.total", "GiftCart.total", "BulkCart.total", "total"]
    assert names(find_symbols(view, "total()")) == every
    for text, file, line, found in [
        ("pay.py:total", "", None, ["total"]),
        ("total", "shop/pay.py", None, ["total"]),
        ("total", "cart.py", 13, ["GiftCart.total"]),
        ("GiftCart.receipt", "", None, ["Cart.receipt"]),
        ("shop/pay.py", "", None, ["shop/pay.py"]),
        ("shop.pay", "", None, ["shop/pay.py"]),
        ("Order.total", "", None, []),
        ("total", "art.py", None, []),
        ("%", "", None, []),
    ]:
        assert names(find_symbols(view, text, file, line)) == found, text
    assert names(suggest(view, "chekout")) == ["checkout"]
    assert names(suggest(view, "GiftCart.totl"))[0] == "GiftCart.total"


def test_callers_come_with_their_sites_and_also_through_a_base(view):
    found = neighbours.callers(view, find_symbols(view, "GiftCart.total"))
    assert [(one.symbol.qualified, one.lines, one.through.qualified) for one in found.items] == [
        ("Cart.receipt", [9], "Cart.total"),
        ("charge", [4, 5], "Cart.total"),
    ]
    found = neighbours.callers(view, find_symbols(view, "Cart.total"), 3)
    assert (len(found.items), found.more, found.complete) == (3, 1, True)
    found = neighbours.callees(view, find_symbols(view, "show"))
    assert [(one.symbol.qualified, one.guess) for one in found.items] == [("Cart.receipt", True)]


def test_impact_puts_sure_paths_first_and_finds_tests_further_away(view):
    assert reach(view, "GiftCart.total", 3) == [
        ("Cart.receipt", 1, "calls", False),
        ("charge", 1, "calls", False),
        ("checkout", 2, "calls", False),
        ("STEPS", 3, "uses", False),
        ("show", 2, "calls", True),
    ]
    found = impact_of(view, find_symbols(view, "rounded"), 1)
    assert [(one.symbol.name, one.depth, one.via.name) for one in found.tests] == [
        ("test_checkout", 4, "checkout")
    ]
    assert found.paths == {"shop/cart.py": 0}
    assert ("GiftCart", 1, "extends", False) in reach(view, "Cart", 1)
    assert ("show", 1, "calls", True) in reach(view, "Cart", 1)
    assert [one[0] for one in reach(view, "shop/cart.py", 1)] == [
        *("shop/__init__.py", "shop/pay.py", "charge", "show")
    ]


def test_namesakes_count_for_each_other_and_a_class_not_for_marking_its_method(owner):
    files = {
        "a.py": "class A:\n    def slug(self): pass\n    slug.safe = True\n",
        "b.py": "from a import A\ndef slug(): A().slug()\ndef make(): A()\n",
    }
    view = open_graph(owner.actor, make_graph(owner, files))
    assert reach(view, "slug", 3) == reach(view, "A.slug", 3) == [("slug", 1, "calls", False)]


def test_a_walk_that_stops_at_its_bound_says_so(view, monkeypatch):
    monkeypatch.setattr(walking, "MOST_EDGES", 2)
    found = impact_of(view, find_symbols(view, "Cart.total"), 3)
    assert not found.complete
    assert 0 < len(found.reached) <= 2


def test_a_withdrawn_file_neither_shows_nor_carries_a_path(view):
    view.asset.entries.filter(path="shop/pay.py").update(withdrawn_at=timezone.now())
    assert find_symbols(view, "charge") == suggest(view, "charg") == []
    found = impact_of(view, find_symbols(view, "GiftCart.total"), 5)
    assert (names(one.symbol for one in found.reached), found.tests) == (["Cart.receipt"], [])
    assert list(found.paths) == ["shop/cart.py"]


def test_an_old_version_keeps_its_own_edges(owner, view):
    publish(owner, view.asset, {"shop/pay.py": "def checkout():\n    pass\n"})
    newest = open_graph(owner.actor, view.asset)
    assert [one[0] for one in reach(newest, "GiftCart.total", 1)] == ["Cart.receipt"]
    assert [one[0] for one in reach(view, "GiftCart.total", 1)] == ["Cart.receipt", "charge"]


def test_calls_with_too_many_namesakes_are_counted(owner):
    classes = "".join(f"class C{n}:\n    def flush_all(self): pass\n" for n in range(30))
    files = {"a.py": f"{classes}def run(one):\n    one.flush_all()\n    one.flush_all()\n"}
    view = open_graph(owner.actor, make_graph(owner, files))
    found = impact_of(view, find_symbols(view, "C1.flush_all"))
    assert (found.reached, found.unresolved) == ([], 2)


def test_rusts_tests_sit_in_the_source_file(owner):
    text = """
        pub fn add() -> u8 { 1 }
        pub fn twice() -> u8 { add() }
        #[cfg(test)]
        mod tests {
            use super::*;
            #[test]
            fn adds() { add(); }
        }
        """
    view = open_graph(owner.actor, make_graph(owner, {"src/lib.rs": text}))
    found = impact_of(view, find_symbols(view, "crate::add"))
    assert [one.symbol.name for one in (*found.reached, *found.tests)] == ["twice", "adds"]
    assert len(found.tests) == 1


def test_a_package_means_the_namesake_that_it_exports(owner):
    files = {
        "__init__.py": "from .api import get\n",
        "api.py": "def get(): ...\n",
        "cache.py": "def get(): ...\ndef put(): ...\n",
        "jar.py": "class Jar:\n    def get(self): ...\n    def put(self): ...\n",
    }
    for folder in ("src/web/", ""):
        inside = {folder + path: text for path, text in files.items()}
        view = open_graph(owner.actor, make_graph(owner, inside, name=f"web{len(folder) or ''}"))
        for text, path in {"web.get": "api", "web.put": "cache", "web.Jar.get": "jar"}.items():
            assert [one.file.path for one in find_symbols(view, text)] == [f"{folder}{path}.py"]
        assert len(find_symbols(view, "get")) == 3


def test_a_folder_means_its_files_but_its_tests(owner):
    paths = ["src/a/__init__.py", "src/a/b/c.py", "src/a/test_c.py", "src/ab/d.py", "tests/e.py"]
    view = open_graph(owner.actor, make_graph(owner, dict.fromkeys(paths, "x = 1\n")))
    for text in ("src/a/", "src/a", "a/", "./src/a", "C:\\work\\src\\a"):
        assert names(find_symbols(view, text)) == paths[:2], text
    assert names(find_symbols(view, "tests/")) == paths[4:]
    assert names(find_symbols(view, "src.a")) == paths[:1]


def test_tests_come_before_helpers_and_stand_for_what_they_define(owner):
    files = {
        "a.py": "def send(): ...\n",
        "test_a.py": """
            from a import send
            def helper(): send()
            class TestA:
                def test_nested(self):
                    def first(): send()
                    class Fake:
                        def second(self): send()
            def test_far(): helper()
            """,
        "b.ts": "export function post() {}\n",
        "b.test.ts": """
            import { post } from './b'
            describe('b.ts', () => {
              test('posts (once): a.b/c', () => { function inner() { post() } })
            })
            """,
    }
    view = open_graph(owner.actor, make_graph(owner, files))
    tests = impact_of(view, find_symbols(view, "send")).tests
    assert [(one.symbol.qualified, one.depth, one.line) for one in tests] == [
        *(("TestA.test_nested", 1, 5), ("test_far", 2, 8), ("helper", 1, 2))
    ]
    title = 'describe "b.ts".test "posts (once): a.b/c"'
    assert names(one.symbol for one in impact_of(view, find_symbols(view, "post")).tests) == [title]
    for name in (title, f"{title}.inner"):
        for text in (name, f"`{name}`", f"b.test.ts:{name}", f"b.test.ts:3 {name} (function)"):
            assert names(find_symbols(view, text)) == [name], text


def test_a_guess_inside_a_tests_stub_comes_after_other_tests(owner):
    tests = """
        def test_stubbed():
            def serve(sock): sock.transmit()
        def test_direct(line): line.transmit()
        """
    files = {"a.py": "class Line:\n    def transmit(self): ...\n", "test_a.py": tests}
    view = open_graph(owner.actor, make_graph(owner, files))
    found = impact_of(view, find_symbols(view, "transmit")).tests
    assert names(one.symbol for one in found) == ["test_direct", "test_stubbed"]


def test_a_name_with_a_dot_in_it_is_found(owner):
    files = {"a.ts": "export class Feed {\n  [Symbol.iterator]() {}\n}\n"}
    view = open_graph(owner.actor, make_graph(owner, files))
    assert names(find_symbols(view, "a.ts:Feed.[Symbol.iterator]")) == ["Feed.[Symbol.iterator]"]
