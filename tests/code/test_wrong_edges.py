"""Code that invites a wrong edge. Each case lists all that `f` calls of the methods and of `g`."""

import pytest

from tests.code.steps import links_of

AROUND = {
    "py": "class A:\n def m(self): ...\nclass B:\n def m(self): ...\ndef g(): ...\n",
    "go": "package a\ntype A struct{}\nfunc (A) m() {}\ntype B struct{}\nfunc (B) m() {}\n",
    "java": "class A { void m() {} }\nclass B { void m() {} }\n",
    "cs": "",
    "rs": "fn g() {}\n",
    "cpp": "struct A { void m() {} };\nstruct B { void m() {} };\nvoid g() {}\n",
    "rb": "class A\n def m; end\n def self.g; end\nend\n",
}
EITHER = "?> A.m, ?> B.m"
WITH_GET = "class C:\n def get(self): ...\n def m(self): ...\n"


def called(ending, text):
    path = f"a.{ending}"
    edges = (one.replace(f"{path}:", "").split() for one in links_of({path: AROUND[ending] + text}))
    return ", ".join(
        sorted(
            f"{arrow} {target}"
            for source, arrow, target in edges
            if source.endswith("f") and target.split(".")[-1] in ("m", "g", "get", "__init__")
        )
    )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("for k in d: k.m()", EITHER),
        ("for k in sorted(d): k.m()", EITHER),
        ("for k in d.copy(): k.m()", EITHER),
        ("for _, k in enumerate(d): k.m()", EITHER),
        ("for k in rest: k.m()", EITHER),
        ("next(iter(d)).m()", EITHER),
        ("for v in d.values(): v.m()", "-> B.m"),
        ("for v in sorted(d.values()): v.m()", "-> B.m"),
        ("for _, v in d.items(): v.m()", "-> B.m"),
        ("d[0].m()", "-> B.m"),
        ("rest.get('a').m()", "-> B.m"),
    ],
)
def test_a_loop_over_a_dict_gives_its_keys(body, expected):
    assert called("py", f"def f(d: dict[A, B], **rest: B):\n {body}") == expected


@pytest.mark.parametrize(
    ("ending", "text", "expected"),
    [
        ("py", "class C(A):\n def f(self):\n  self = B()\n  self.m()", "-> B.m"),
        ("py", "class C(A):\n def f(self):\n  self = self.m()", "-> A.m"),
        ("py", "class C(A):\n @classmethod\n def f(cls, x):\n  for cls in x:\n   cls.m()", EITHER),
        ("py", "class C(A):\n def f(self, x): [self.m() for self in x]", EITHER),
        ("py", "def copy(x): return B()\ndef f(x: A): copy(x).m()", "-> B.m"),
        ("py", WITH_GET + "class D(dict, C): ...\ndef f(d: D): d.get()", "?> C.get"),
        ("py", WITH_GET + "class D(dict, C): ...\ndef f(d: D): d.m()", "-> C.m"),
        ("py", WITH_GET + "class D(C, dict): ...\ndef f(d: D): d.get()", "-> C.get"),
        ("py", "class C:\n def __init__(s): ...\n@dataclass\nclass D(C): ...\ndef f(): D()", ""),
        ("py", "@dataclass\nclass D:\n def __init__(s): ...\ndef f(): D()", "-> D.__init__"),
        (
            "py",
            "class D(A):\n def __get__(s): ...\nclass C:\n x = D()\ndef f(c: C): c.x.m()",
            EITHER,
        ),
        ("go", "type M struct{ A }\ntype C struct{ M; B }\nfunc f(c C) { c.m() }", "-> B.m"),
        ("java", "class C { A x; void f() { x.m();\n B x = null; } }", "-> A.m"),
        ("java", "class C<A> { A x; void f() { x.m(); } }", EITHER),
        ("cpp", "A x;\nvoid f() { x.m();\n B x; }", "-> A.m"),
        ("java", "class C { void get() {} class D extends X { void f() { get(); } } }", "?> C.get"),
        ("java", "class C { void get() {} class D { void f() { get(); } } }", "-> C.get"),
        ("cpp", "void f() { auto l = [g = h]() { g(); }; }", ""),
        ("cpp", "#define f() ég()\n", ""),
        ("cs", "class C { void g() {} void f(Action g) { g(); } }", ""),
        ("cs", "class C { void g() {} void f() { Action g = h; g(); } }", ""),
        ("rs", "fn f(g: fn()) { g() }", ""),
        ("rs", "fn f(x: X) { x.map(|g| g()); }", ""),
        ("rs", "fn f() { let g = g(); }", "-> g"),
        ("rb", "def f\n A.m\n A.new.g\nend", "?> A.g, ?> A.m"),
        ("rb", "class B\n class << self\n attr_reader :g\n end\nend\ndef f = B.g", "-> B.g"),
        ("rb", "class A\n def f(x)\n case x\n in {m:} then m\n end\n end\nend", ""),
        ("rb", "def f\n A.g\n A.new.m\nend", "-> A.g, -> A.m"),
        ("rb", "class A\n def self.f\n m\n g\n end\nend", "-> A.g, ?> A.m"),
    ],
)
def test_what_only_looks_like_the_target_is_no_sure_edge(ending, text, expected):
    assert called(ending, text) == expected


def test_a_quoted_type_may_have_any_letters():
    text = "class Caf: ...\nclass Café: ...\ndef f(x: 'Café'): ..."
    assert links_of({"a.py": text}, "uses") == {"a.py:f -> a.py:Café"}
