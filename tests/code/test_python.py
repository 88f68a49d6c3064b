"""What the reader notes of one file."""

import json

import pytest

from assets.kinds.code.facts import Facts, Unparsable
from assets.kinds.code.isolated import as_json
from tests.code.steps import facts_of, links_of

SHOP = '''
#!/usr/bin/env python
"""Adds up."""
# The most items.
LIMIT = 10
LIMIT = 20
low, high = 1, 2
type Carts = list[Cart]

class Priced(Protocol):
    def price(self) -> int: ...

@final
class Cart(Base, metaclass=Meta):
    """购物车。

    Holds items.
    """
    size: int

    @cached
    async def total(
        self,  # whose
        tax: int = 0,
    ) -> int:
        # Round half up.
        local = self.field = 1
        def rounded(): ...
'''


def definitions(text):
    return {one.qualified: one for one in facts_of({"a.py": text})["a.py"].definitions}


def routes(text):
    return [one.name for one in definitions(text).values() if one.kind == "route"]


def test_symbols_are_what_files_and_classes_define_and_all_functions():
    assert [(one.kind, one.qualified) for one in facts_of({"a.py": SHOP})["a.py"].definitions] == [
        ("file", "a.py"),
        ("variable", "LIMIT"),
        ("variable", "low"),
        ("variable", "high"),
        ("type", "Carts"),
        ("interface", "Priced"),
        ("method", "Priced.price"),
        ("class", "Cart"),
        ("variable", "Cart.size"),
        ("method", "Cart.total"),
        ("function", "Cart.total.rounded"),
    ]


def test_a_symbol_has_its_signature_doc_comments_and_lines():
    found = definitions(SHOP)
    total = found["Cart.total"]
    assert found["a.py"].doc == "Adds up."
    assert found["LIMIT"].doc == "The most items."
    assert found["Cart"].doc == "购物车。\n\nHolds items."
    assert found["Cart"].signature == "class Cart(Base, metaclass=Meta)"
    assert total.signature == "async def total(self, tax: int = 0) -> int"
    assert total.comments == "whose\nRound half up."
    assert (total.first_line, total.line, total.last_line) == (20, 21, 27)


def test_a_reference_is_at_its_last_name_in_bytes():
    facts = facts_of({"a.py": "('é', cart\n  .total())\n('é', pay())"})["a.py"]
    calls = [(one.target, one.line, one.column) for one in facts.references if one.kind == "calls"]
    assert calls == [(("cart", "total"), 2, 3), (("pay",), 3, 7)]


def test_facts_are_the_same_after_being_stored():
    facts = facts_of({"a.py": SHOP + "__all__ = ['Cart']\nfrom . import b\nb.c().d()"})["a.py"]
    assert Facts.of(json.loads(as_json(facts))) == facts


@pytest.mark.parametrize(
    ("decorator", "expected"),
    [
        ("app.get('/carts/{id}')", ["GET /carts/{id}"]),
        ("router.post(path='/carts')", ["POST /carts"]),
        ("router.delete('')", ["DELETE /"]),
        ("app.route('/carts')", ["GET /carts"]),
        ("app.route('/carts', methods=['get', 'POST'])", ["GET,POST /carts"]),
        ("mock.patch('shop.carts')", []),
        ("app.get(PATH)", []),
        ("app.get", []),
    ],
)
def test_a_decorator_may_be_a_route(decorator, expected):
    text = f"@{decorator}\ndef view(): ..."
    assert routes(text) == expected
    assert links_of({"a.py": text}, "uses") == {f"a.py:{one} -> a.py:view" for one in expected}


def test_djangos_routes_use_their_views():
    urls = """
        from django.urls import path, re_path as pattern
        from . import views
        urlpatterns = [path("carts/<int:pk>", views.cart), pattern(r"^pay/$", views.Pay.as_view())]
    """
    files = {"shop/urls.py": urls, "shop/views.py": "def cart(): ...\nclass Pay: ..."}
    assert {
        "shop/urls.py:urlpatterns./carts/<int:pk> -> shop/views.py:cart",
        "shop/urls.py:urlpatterns./pay/ -> shop/views.py:Pay",
    } <= links_of(files, "uses")


def test_another_function_named_path_is_no_route():
    assert routes("from paths import path\nx = path('carts', view)") == []


def test_a_syntax_error_loses_only_its_own_place():
    text = "def pay(): ...\n\ndef broken():\n    x = = 1\n\ndef main():\n    pay()\n"
    assert links_of({"a.py": text}) == {"a.py:main -> a.py:pay"}


def test_a_file_of_another_language_is_unparsable():
    with pytest.raises(Unparsable):
        facts_of({"a.py": "}} ?? $$ ))\n" * 20})


def test_a_file_that_is_cut_off_anywhere_is_read_or_refused():
    text = (
        "from . import (a as b)\n@b.get('/')\nclass C[T](b.D[T], k=1):\n"
        " def f(s, /, *r: 'C', k=[x async for x, in y]) -> C | None:\n"
        "  global g\n  with b() as (p, q): s.x = yield (w := lambda *z: z)\n"
        "  match s:\n   case C(k=[m, *n]) as o: type U[V] = V\n"
    )
    read = 0
    for end in range(len(text)):
        try:
            links_of({"a.py": text[:end]})
        except Unparsable:
            continue
        read += 1
    assert read > len(text) / 4
