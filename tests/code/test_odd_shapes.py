import pytest

from assets.kinds.code.facts import Unparsable
from assets.kinds.code.parsing import pack, unpack
from assets.kinds.code.readers.building import MAX_NESTING
from assets.kinds.code.readers.reading import read_facts
from tests.code.steps import facts_of, links_of

MANY = 1200  # more than Python's stack holds
# Each has a function `g`, and a function `f` whose body is to be filled in.
FILES = {
    "a.ts": "function g() {}\nfunction f() { %s }",
    "a.go": "package a\nfunc g() {}\nfunc f() { %s }",
    "A.java": "class A { void g() {}\nvoid f() { %s } }",
    "a.rs": "fn g() {}\nfn f() { %s }",
    "a.cpp": "void g() {}\nvoid f() { %s }",
    "A.cs": "class A { void g() {}\nvoid f() { %s } }",
    "a.rb": "def g; end\ndef f\n%s\nend",
    "a.php": "<?php function g() {}\nfunction f() { %s }",
}


def calls(path, body):
    found = links_of({path: FILES[path] % body})
    return {one.replace(f"{path}:", "").replace("A.", "") for one in found}


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize(
    "body",
    ["h(" * MANY + "g()" + ")" * MANY + ";", "h(g()" + " + 1" * MANY + ");"],
    ids=["arguments", "sum"],
)
def test_deep_expressions_are_read(path, body):
    assert calls(path, body) == {"f -> g"}


@pytest.mark.parametrize("path", ["a.ts", "A.java", "a.rs", "a.cpp", "A.cs"])
def test_scopes_nested_too_deep_are_refused(path):
    with pytest.raises(Unparsable):
        calls(path, "{ g();" * MAX_NESTING + "}" * MAX_NESTING)


@pytest.mark.parametrize(
    ("path", "statement"),
    [
        ("a.go", "a := 1\n"),
        ("a.rs", "let a = 1;"),
        ("a.cpp", "if (a) {} else "),
        ("a.ts", "if (a instanceof B) {} else "),
    ],
)
def test_a_long_function_is_not_a_deep_one(path, statement):
    assert calls(path, statement * (MAX_NESTING + 1) + "g();") == {"f -> g"}


def test_a_macro_before_a_constructor_is_passed_over():
    text = """
        SHOP_INLINE Cart::Cart(int size) : size_(size) {}
        SHOP_INLINE Cart::~Cart() {}
        #define TWICE(a) \\
            ((a) * 2)
    """
    found = facts_of({"a.cpp": text})["a.cpp"].definitions[1:]
    assert [one.qualified for one in found] == ["Cart.Cart", "Cart.~Cart", "TWICE"]
    assert found[-1].signature == "#define TWICE(a)"


def test_only_the_outer_of_many_nested_macros_are_read():
    assert calls("a.rs", "m!(g(), " * MANY + "f()" + ")" * MANY + ";") == {"f -> g"}


@pytest.mark.parametrize("path", [*FILES, "a.py", "a.vue"])
def test_a_syntax_error_is_noted_and_stored(path):
    around = FILES | {"a.py": "def g(): ...\ndef f(): %s", "a.vue": "<script>g(); %s</script>"}
    for body, damaged in [("g(1);", False), ("g(); g(); g(1; g();", True)]:
        text = around[path] % body + "\n" * 200
        assert unpack(pack(facts_of({path: text})[path])).damaged == damaged


def test_a_comment_above_a_function_with_a_docstring_is_the_functions():
    text = """
        class Proxy:
            # 绕过代理
            @cache
            def bypass(self):
                "Whether to."
                # Never at home.
    """
    _file, proxy, bypass = facts_of({"a.py": text})["a.py"].definitions
    assert (bypass.doc, bypass.comments) == ("Whether to.", "绕过代理\nNever at home.")
    assert proxy.comments == ""


@pytest.mark.parametrize(
    ("path", "text", "signature"),
    [
        ("a.py", "def f(\n  a: int,  # why\n  b=(\n 1,\n ),\n): ...", "def f(a: int, b=(1,))"),
        ("a.ts", "function f<\n T,\n>({\n a,\n}: T) {}", "function f<T>({ a }: T)"),
        ("a.go", "package a\nfunc f(\n\ta int,\n\tb int,\n) int {}", "func f(a int, b int) int"),
    ],
)
def test_a_wrapped_signature_reads_as_one_line(path, text, signature):
    assert read_facts(path, text.encode()).definitions[1].signature == signature


def test_a_doc_comment_loses_its_colons():
    facts = read_facts("a.py", b"#: In seconds.\n#:\n#: Never 0.\nWAIT = 1\n")
    assert facts.definitions[1].doc == "In seconds.\n\nNever 0."
