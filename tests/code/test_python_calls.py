"""Where names lead within one file."""

import pytest

from assets.kinds.code.resolving.resolving import resolve
from tests.code.steps import facts_of, links_of, source

# Two classes have `total`, so matching by name alone would show as guesses.
SHOP = """
class Cart:
    def total(self): ...
class Order:
    def total(self): ...
def pay(): ...
"""


def edges(text, kind="calls"):
    return {one.replace("a.py:", "") for one in links_of({"a.py": source(text)}, kind)}


def totals(text):
    found = (one.partition(" ")[2] for one in edges(SHOP + text))
    return {one for one in found if one.endswith(".total")}


@pytest.mark.parametrize(
    "text",
    [
        "def f(pay): pay()",
        "def f(*, pay=None): pay()",
        "def f(**pay): pay()",
        "def f(x):\n  pay = x\n  pay()",
        "def f(x):\n  pay()\n  a, (b, *pay) = x",
        "def f(x):\n  for pay in x: pay()",
        "def f(x):\n  with x as pay: pay()",
        "def f(x):\n  try: ...\n  except x as pay: pay()",
        "def f(x):\n  if pay := x: pay()",
        "def f(x):\n  [(pay := y) for y in x]\n  pay()",
        "def f(x):\n  match x:\n    case [pay]: pay()",
        "def f(x):\n  match x:\n    case {'a': 1} as pay: pay()",
        "def f(x): [pay() for pay in x]",
        "def f(x): lambda pay: pay()",
        "def f(pay):\n  def g(): pay()",
        "def f():\n  from stripe import pay\n  pay()",
        "def f[pay](): pay()",
        "def f(): 'pay()'  # pay()",
    ],
)
def test_a_local_name_hides_an_outer_one(text):
    assert edges(SHOP + text) == set()


@pytest.mark.parametrize(
    "text",
    [
        "def f(pay=pay()): ...",
        "def f(x):\n  [pay for pay in x]\n  pay()",
        "def f(): [pay for pay in pay()]",
        "def f(x):\n  global pay\n  pay()\n  pay = x",
        "def f(g): g(pay=pay())",
        "def f(): f'{pay()}'",
        "def f(): [*pay()]",
        "def f():\n  g = pay\n  g()",
        "async def f(): await pay()",
        "class A:\n  def pay(self): ...\n  def f(self): pay()",
        "class A:\n  def pay(self): ...\n  f = lambda self: pay()",
        "class A:\n  def pay(self): ...\n  f = [pay() for x in y]",
        "class A:\n  def pay(self): ...\n  class B:\n    f = pay()",
        "class A:\n  pay = pay()",
    ],
)
def test_an_outer_name_is_seen(text):
    assert {one.partition(" ")[2] for one in edges(SHOP + text)} == {"-> pay"}


def test_a_class_body_sees_what_it_has_bound_above():
    text = "class A:\n  def pay(): ...\n  x = pay()\n  y = [z for z in pay()]"
    assert edges(SHOP + text) == {"A.x -> A.pay", "A.y -> A.pay"}


def test_an_inner_function_is_seen_only_within():
    text = "def f():\n  def g(): pay()\n  def pay(): ...\ndef h(): pay(), g()"
    assert edges(SHOP + text) == {"f.g -> f.pay", "h -> pay"}


@pytest.mark.parametrize("call", ["def f(): later()", "f = lambda: later()"])
def test_a_function_sees_what_is_defined_below_it(call):
    assert edges(f"{call}\ndef later(): ...") == {"f -> later"}


def test_a_file_uses_the_built_in_until_it_defines_its_own():
    text = "first = open()\ndef open(): ...\nsecond = open()"
    assert edges(text) == {"second -> open"}


@pytest.mark.parametrize(
    "text",
    [
        "Cart().total()",
        "Cart.total(x)",
        "c = Cart()\ndef f(): c.total()",
        "def f():\n  a = b = Cart()\n  a.total()",
        "def f():\n  a, b = Order(), Cart()\n  b.total()",
        "def f():\n  c = Order()\n  c = Cart()\n  c.total()\n  c = Order()",
        "def f(c=None):\n  c = c or Cart()\n  c.total()",
        "def f():\n  if c := Cart(): c.total()",
        "def f():\n  c = None\n  def g():\n    nonlocal c\n    c = Cart()\n  def h(): c.total()",
        "def f():\n  try: ...\n  except Cart as c: c.total()",
        "def f():\n  for c in [Cart(), Cart()]: c.total()",
        "def f(x): cast(Cart, x).total()",
        "def f(): copy.deepcopy(Cart()).total()",
        "def new(): return Cart()\nnew().total()",
        "def new(x):\n  if x: return None\n  return Cart()\nnew().total()",
        "def new() -> Cart: return Order()\nnew().total()",
        "async def new() -> Cart: ...\nasync def f(): (await new()).total()",
        "def every(): yield Cart()\nfor c in every(): c.total()",
        "@contextmanager\ndef opened(): yield Cart()\nwith opened() as c: c.total()",
        "class A:\n  def __enter__(self): return Cart()\nwith A() as c: c.total()",
        "class A:\n  def __call__(self): return Cart()\nA()().total()",
        "class A:\n  def __init__(self): self.c = Cart()\n  def f(self): self.c.total()",
        "class A:\n  def __init__(self, c: Cart): self.c = c\nA().c.total()",
        "class A:\n  c: Cart\nclass B(A):\n  def f(self): self.c.total()",
        "class A:\n  kind = Cart\n  def f(self): self.kind().total()",
        "class A:\n  @cached_property\n  def c(self): return Cart()\nA().c.total()",
    ],
)
def test_a_value_is_followed_to_its_method(text):
    assert totals(text) == {"-> Cart.total"}


@pytest.mark.parametrize(
    ("annotation", "use"),
    [
        ("Cart", "c.total()"),
        ("'Cart'", "c.total()"),
        ("Cart | None", "c.total()"),
        ("typing.Optional['Cart']", "c.total()"),
        ("Annotated[Cart, Depends(Order)]", "c.total()"),
        ("Cart[Order]", "c.total()"),
        ("type[Cart]", "c().total()"),
        ("list[Cart]", "c[0].total()"),
        ("list[Cart]", "[x.total() for x in sorted(c[1:])]"),
        ("tuple[Cart, ...]", "[x.total() for at, x in enumerate(c)]"),
        ("Iterator[Cart]", "next(c).total()"),
        ("dict[Order, Cart]", "c.get(1).total()"),
        ("dict[Order, Cart]", "[x.total() for x in c.values()]"),
        ("Mapping[str, list[Cart]]", "[x[0].total() for key, x in c.items()]"),
    ],
)
def test_an_annotation_says_what_a_name_holds(annotation, use):
    found = totals(f"def f(c: {annotation}): {use}")
    assert {one for one in found if one.startswith("->")} == {"-> Cart.total"}


@pytest.mark.parametrize(
    "text",
    [
        "def f(c: Cart | Order): c.total()",
        "def g(c: Union[Cart, Order]): c.total()",
        "def f(x):\n  c = Cart() if x else Order()\n  c.total()",
        "def f(x):\n  c = Cart()\n  if x:\n    c = Order()\n  c.total()",
    ],
)
def test_each_way_through_the_code_gives_an_edge(text):
    assert totals(text) == {"-> Cart.total", "-> Order.total"}


@pytest.mark.parametrize(
    "text",
    [
        "def f(c): c.total()",
        "def f(c: Any): c.total()",
        "def f(a, b): (a + b).total()",
        "def f(x):\n  c = Cart()\n  c = x\n  c.total()",
        "class A(Cart):\n  @staticmethod\n  def f(self): self.total()",
        "class A(Cart):\n  def f(self): lambda self: self.total()",
    ],
)
def test_a_method_of_an_unknown_value_is_guessed(text):
    assert totals(text) == {"?> Cart.total", "?> Order.total"}


@pytest.mark.parametrize(
    "text", ["''.total()", "def f(c: str): c.total()", "import x\ndef f(c: x.Cart): c.total()"]
)
def test_a_method_of_a_value_from_outside_is_not_guessed(text):
    assert totals(text) == set()


def test_the_names_of_built_in_methods_are_not_guessed():
    assert edges("class A:\n  def get(self): ...\ndef f(x): x.get()") == set()


@pytest.mark.parametrize(
    "method",
    [
        "def f(self): self.total()",
        "def f(this): this.total()",
        "def f(self):\n    def g(): self.total()",
        "def f(self): [self.total() for x in y]",
        "def f(self): type(self).total(self)",
        "def f(self): self.__class__().total()",
        "@classmethod\n  def f(cls): cls().total()",
        "def total(self): super().total()",
        "def total(self): super(A, self).total()",
    ],
)
def test_a_method_reaches_what_its_class_inherits(method):
    assert totals(f"class A(Cart):\n  {method}") == {"-> Cart.total"}


def test_super_of_another_class_is_not_taken_for_ones_own():
    text = (
        "class A(Cart):\n  def total(self): ...\nclass B(A):\n  def f(self): super(A, self).total()"
    )
    assert "-> A.total" not in totals(text)


DIAMOND = """
class Base:
    def save(self): ...
class Left(Base): ...
class Right(Base):
    def save(self): super().save()
class Both(Left, Right):
    def save(self): super().save()
class Plain(Left, Right):
    def f(self): self.save()
"""


def test_methods_are_looked_up_in_pythons_order():
    assert edges(DIAMOND) == {
        "Right.save -> Base.save",
        "Both.save -> Right.save",
        "Plain.f -> Right.save",
    }


def test_a_method_overrides_the_nearest_above_it():
    assert edges(DIAMOND, "overrides") == {"Right.save -> Base.save", "Both.save -> Right.save"}


def test_a_class_extends_its_bases_but_not_their_arguments():
    text = SHOP + "class A(Cart[Order], Generic[T], metaclass=Order): ..."
    assert edges(text, "extends") == {"A -> Cart"}
    assert edges(text, "uses") == {"A -> Order"}


def test_a_class_may_extend_the_one_whose_name_it_takes():
    files = {"lib.py": "class Cart: ...", "a.py": "from lib import Cart\nclass Cart(Cart): ..."}
    assert links_of(files, "extends") == {"a.py:Cart -> lib.py:Cart"}


def test_a_mixin_is_guessed_to_call_what_its_heirs_have():
    text = "class Mixin:\n  def f(self): self.total()\nclass A(Mixin, Cart): ..."
    assert totals(text) == {"?> Cart.total"}


@pytest.mark.parametrize(
    "method",
    [
        "def new(self): return self",
        "def new(self) -> Self: ...",
        "@classmethod\n  def new(c): return c()",
    ],
)
def test_a_method_that_gives_its_own_class_gives_the_heir(method):
    assert totals(f"class A:\n  {method}\nclass B(A, Cart): ...\nB().new().total()") == {
        "-> Cart.total"
    }


def test_making_an_instance_calls_the_class_and_its_constructor():
    text = "class A:\n  def __init__(self): ...\nclass B(A): ...\ndef f(): B()"
    assert edges(text) == {"f -> B", "f -> A.__init__"}


def test_calling_an_instance_runs_its_call_method():
    assert edges("class A:\n  def __call__(self): ...\ndef f(a: A): a()") == {"f -> A.__call__"}


def test_reading_a_property_calls_its_getter_and_assigning_its_setter():
    text = """
        class A:
            @property
            def size(self): ...
            @size.setter
            def size(self, value): ...
            @size.deleter
            def size(self): ...
            @cached_property
            def cost(self): ...
        def read(a: A): a.size
        def write(a: A): a.size = a.cost = 1
    """
    facts = facts_of({"a.py": text})
    found = facts["a.py"].definitions
    calls = {
        (found[one.source.definition].name, found[one.target.definition].line)
        for one in resolve(facts)
        if one.kind == "calls"
    }
    assert calls == {("read", 3), ("write", 5)}


def test_a_decorator_belongs_to_what_it_decorates_and_does_not_hide_it():
    text = "def a(f): ...\ndef b(): ...\n@a\n@b()\ndef f(b): ...\ndef g(): f()"
    assert edges(text) == {"f -> b", "g -> f"}
    assert edges(text, "uses") == {"f -> a"}


def test_of_overloads_the_one_with_the_body_is_called():
    facts = facts_of({"a.py": "@overload\ndef f(x: int): ...\ndef f(x): pass\nf(1)"})
    assert [one.target.definition for one in resolve(facts)] == [2]


def test_naming_a_symbol_uses_it():
    text = """
        LIMIT = 1
        def f(c: "list[Cart]", k: Literal["Order"]): run(pay, LIMIT)
        def g(x):
            match x:
                case Order(pay=1): ...
    """
    assert edges(SHOP + source(text), "uses") == {
        "f -> Cart",
        "f -> pay",
        "f -> LIMIT",
        "g -> Order",
    }
