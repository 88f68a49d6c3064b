"""What the resolver promises of any code. Python stands in for all languages."""

import pytest

from assets.kinds.code.facts import Unparsable
from assets.kinds.code.readers.building import MAX_NAME, MAX_NESTING, MAX_STEPS
from assets.kinds.code.resolving.ancestry import linearize
from assets.kinds.code.resolving.resolving import resolve
from assets.kinds.code.resolving.tables import arrange
from assets.kinds.code.resolving.values import MAX_CHOICES
from tests.code.steps import facts_of, links_of

SOUND = "def pay(): ...\ndef main(): pay()\n"
PAYS = "a.py:main -> a.py:pay"
LONG = 1200  # past Python's limit of recursion


def lines(pattern, count=LONG):
    return "".join(pattern.format(at=at, next=at + 1) + "\n" for at in range(count))


def classes(count):
    return lines("class C{at}:\n  def total(self): ...", count) + "def f(x): x.total()"


def test_a_few_definitions_of_a_name_are_all_guessed():
    expected = {f"a.py:f ?> a.py:C{at}.total" for at in range(MAX_CHOICES)}
    assert links_of({"a.py": classes(MAX_CHOICES)}) == expected


def test_a_name_with_too_many_definitions_is_kept_with_no_target():
    links = resolve(facts_of({"a.py": classes(MAX_CHOICES + 1)}))
    assert [(one.name, one.target, one.guess) for one in links] == [("total", None, True)]


def test_no_guess_leads_into_another_language():
    assert links_of({"a.py": "def f(x): x.total()", "b.js": "class A { total() {} }"}) == set()


def test_the_order_of_files_makes_no_difference():
    facts = facts_of(
        {
            "a.py": "from b import *\nclass A(B):\n  def f(self): self.g().f()",
            "b.py": "from a import *\nclass B:\n  def g(self): return A()",
        }
    )
    links = list(resolve(facts))
    assert [one.name for one in links if one.kind == "calls" and not one.guess] == ["f", "g", "A"]
    assert list(resolve(dict(reversed(facts.items())))) == links


def test_ancestors_are_in_pythons_own_order():
    made = {}
    for name, *bases in ["O", "AO", "BO", "CO", "DO", "EO", "KABC", "LDBE", "MDA", "ZKLM"]:
        made[name] = type(name, tuple(made[one] for one in bases), {})
        orders = [list(made[one].__mro__[:-1]) for one in bases]
        assert linearize(orders) == list(made[name].__mro__[1:-1])


def test_where_no_order_exists_the_earlier_base_goes_first():
    assert linearize([list("xab"), list("yba")]) == list("xyab")


@pytest.mark.parametrize(
    "files",
    [
        {"b.py": "from c import f\nf()", "c.py": "from b import f"},
        {"b.py": "from c import *\nf()", "c.py": "from b import *"},
        {"b/__init__.py": "from b import f\nfrom . import *\nf.f()"},
        {
            "b.py": "from c import C\nclass B(C): ...\nB().f()",
            "c.py": "import b\nclass C(b.B): ...",
        },
        {"b.py": "class A(A.B):\n  def f(self): super().f().f()"},
        {"b.py": "a = b\nb = a\na().f()"},
        {"b.py": "def f(): return g()\ndef g(): return f()\nf().h()"},
        {"b.py": "class A:\n  @property\n  def p(self): return self.p.p\nA().p.f()"},
        {"b.py": "class A:\n  __call__ = A()\nA()()()"},
    ],
)
def test_a_cycle_ends_and_leaves_the_rest_resolved(files):
    assert PAYS in links_of({"a.py": SOUND, **files})


DEEP = {
    "brackets": "x = " + "[(" * LONG + "pay" + ",)]" * LONG,
    "calls": "x = " + "list(" * LONG + ")" * LONG,
    "attributes": "pay" + ".a()" * LONG,
    "operators": "x = " + "pay() or " * LONG + "1",
    "lambdas": "x = " + "lambda: " * 300 + "pay()",
    "comprehensions": "x = " + "[" * 300 + "pay()" + " for a in b]" * 300,
    "targets": "(" * LONG + "a" + ",)" * LONG + " = 1",
    "annotation": "x: " + "list[" * LONG + "A" + "]" * LONG,
    "functions": "".join(f"{' ' * at}def f():\n" for at in range(200)) + " " * 200 + "pay()",
    "aliases": "def f(): a0.b()\n" + lines("a{at} = a{next}"),
    "returns": lines("def f{at}(x): return f{next}().a if x else f{next}().b"),
    "bases": lines("class C{next}(C{at}):\n  def f(self): super().f()", 300),
    "later bases": lines("class C{at}(C{next}, C{next}): ..."),
    "assignments": "def f(x):\n" + lines("  if x: x = x.a(x)"),
    "fields": "class A:\n def f(self):\n" + lines("  self.a{at} = self.a{next}.b or self.a{next}"),
    "collections": "a0 = pay\n" + lines("a{next} = [a{at}()]") + lines("b{next} = [b{at}.c()]"),
    "generators": lines("def g{next}(): yield g{at}()") + f"x = g{LONG}() or g{LONG - 1}()\nx.f()",
}


@pytest.mark.parametrize("kind", DEEP)
def test_deep_code_leaves_the_rest_resolved(kind):
    assert PAYS in links_of({"a.py": SOUND + DEEP[kind]})


@pytest.mark.parametrize("imported", ["pay", "*"])
def test_a_long_chain_of_modules_ends(imported):
    files = {f"m{at}.py": f"from m{at + 1} import {imported}" for at in range(300)}
    files |= {"m300.py": "def pay(): ...", "a.py": "from m0 import pay\npay()"}
    assert {one.split()[-1] for one in links_of(files)} == {"m300.py:pay"}


def test_scopes_nested_past_the_limit_are_refused():
    with pytest.raises(Unparsable):
        facts_of({"a.py": "lambda: " * (MAX_NESTING + 1) + "1"})


def test_a_call_among_very_many_overloads_has_no_target():
    links = resolve(facts_of({"A.java": "class A {" + "void f() { f(); }\n" * 100 + "}"}))
    assert {(one.target, one.guess) for one in links} == {(None, True)}


def test_names_and_expressions_are_bounded():
    facts = facts_of({"a.py": f"def {'n' * 999}(): {'m' * 999}{'.a' * 99}()"})["a.py"]
    assert len(facts.definitions[1].name) == MAX_NAME
    assert max(len(one.target) for one in facts.references) == MAX_STEPS
    assert max(len(step) for one in facts.references for step in one.target) <= MAX_NAME


def test_collections_within_collections_stay_small():
    text = lines("def g{next}(x):\n  yield g{at}()\n  yield [g{at}()]\ng{next}().f()")
    assert PAYS in links_of({"a.py": f"def g0(): return pay\n{text}{SOUND}"})


def test_rust_modules_that_are_renamed_through_each_other_end():
    uses = "".join(f"use {'::'.join([f'a{at + 1}'] * 60)} as a{at};\n" for at in range(5))
    text = f"{uses}use crate as a5;\nfn g() {{}}\nfn f() {{ a0::g() }}"
    assert links_of({"lib.rs": text}) == {"lib.rs:f -> lib.rs:g"}


def test_a_very_long_namespace_is_not_a_deep_one():
    files = arrange(facts_of({"A.java": "package a" + ".a" * LONG + "; class A {}"}))
    space, depth = files["A.java"].frames[0].space, 0
    while space := space.outer:
        depth += 1
    assert depth < 50


def test_a_fault_in_one_file_leaves_the_others_linked(caplog):
    facts = facts_of({"a.py": SOUND, "b.py": SOUND})
    facts["a.py"].references[0] = facts["a.py"].references[0]._replace(target=())
    assert [(one.source.path, one.name) for one in resolve(facts)] == [("b.py", "pay")]
    assert "Could not resolve" in caplog.text
    caplog.clear()
