import pytest

from assets.kinds.code.facts import Unparsable
from assets.kinds.code.resolving.resolving import resolve
from tests.code.steps import facts_of, links_of

CART = """
export class Cart { total() {} }
export class Order { total() {} }
"""
TOTAL = "a.ts:f -> cart.ts:Cart.total"


def symbols(path, text):
    return [(one.kind, one.qualified) for one in facts_of({path: text})[path].definitions[1:]]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a.js",
            "function a() {} const b = async () => {}, c = function* () {}; let d = 1, {e} = x",
            "function a, function b, function c, variable d, variable e",
        ),
        ("a.js", "function a() { const b = 1; const c = () => b }", "function a, function a.c"),
        (
            "a.js",
            "class A { x = 1; #y = () => 1; static z() {} get w() {} }",
            "class A, variable A.x, method A.#y, method A.z, method A.w",
        ),
        (
            "a.js",
            "const api = { size: 1, get() {}, 'put': () => {}, users: { list() {} } }",
            "variable api, method api.get, method api.put, variable api.users,"
            " method api.users.list",
        ),
        ("a.js", "function a() { on({ next() {} }) }", "function a"),
        (
            "a.js",
            "function A() {} A.prototype.b = function () {}; A.c = () => {}",
            "function A, method A.b, method A.c",
        ),
        ("cart/index.js", "export default function () {}", "function cart"),
        ("a.js", "exports.b = () => {}; module.exports.c = 1", "function b, variable c"),
        (
            "a.jsx",
            "const A = memo(() => <b/>); function B() { return <A/> } function c() { return <A/> }",
            "component A, component B, function c",
        ),
        ("a.js", "function A() { return <b id={1} class={[{ c: 1 }]}/> }", "component A"),
        ("a.js", "// @flow\nfunction a(b: number): string {}", "function a"),
        (
            "a.ts",
            "class A { constructor(private b: B, c: C) {} }",
            "class A, method A.constructor, variable A.b",
        ),
        (
            "a.ts",
            "interface A { b: B; c(): void; d: () => void } type E = { f(): void }; enum G { H }",
            "interface A, variable A.b, method A.c, method A.d, type E, method E.f,"
            " class G, variable G.H",
        ),
        (
            "a.ts",
            "namespace A.B { export function c() {} } declare function d(): void",
            "variable A, variable A.B, function A.B.c, function d",
        ),
        (
            "a.js",
            "app.get('/a', b); shop.post('/c', () => {}); r.route('/d').get(e).put(f)",
            "route GET /a, route POST /c, route PUT /d, route GET /d",
        ),
        (
            "a.ts",
            "interface A {\n  <T>(a: T): T\n  <T>(a: 1, b: T): T\n  c(): void\n}\nfunction d() {}",
            "interface A, method A.c, function d",
        ),
        ("a.js", "axios.get('/a', b); app.get('port'); $.get('/c', () => {}); m.get('/d')", ""),
        (
            "a.test.ts",
            "describe('a', () => { it.each([1])('b', () => {}); it('c') })",
            'function describe "a", function describe "a".it "b"',
        ),
    ],
)
def test_symbols(path, text, expected):
    assert ", ".join(" ".join(one) for one in symbols(path, text)) == expected


def test_signatures_docs_and_lines():
    text = """
        /** Prices. */

        /** Adds the tax. */
        export function tax(a: number): number;
        export function tax(a: string): string;
        export function tax(a: any): any {
          return a; // 含税
        }
        class Shop {
          /**
           * Lists all.
           */
          @Get()
          async list(page = 1): Promise<Item[]> {}
        }
        // Halves.
        export const half = (a: number) => a / 2;
    """
    file, tax, _shop, listing, half = facts_of({"a.ts": text})["a.ts"].definitions
    assert file.doc == "Prices."
    assert [
        (one.signature, one.doc, one.first_line, one.line, one.last_line)
        for one in (tax, listing, half)
    ] == [
        ("function tax(a: any): any", "Adds the tax.", 4, 6, 8),
        ("async list(page = 1): Promise<Item[]>", "Lists all.", 13, 14, 14),
        ("half = (a: number) =>", "Halves.", 17, 17, 17),
    ]
    assert tax.comments == "含税"


@pytest.mark.parametrize(
    ("exporter", "importer"),
    [
        ("export function g() {}", "import { g as h } from './b'; h()"),
        ("export const g = () => {}", "import * as b from './b'; b.g()"),
        ("export default function g() {}", "import h from './b'; h()"),
        ("function g() {} export default g", "import { default as h } from './b'; h()"),
        ("function g() {} export { g as h }", "import { h } from './b'; h()"),
        ("function g() {} export default { g }", "import b from './b'; b.g()"),
        ("export function g() {}", "const { g } = await import('./b'); g()"),
        ("export function g() {}", "(await import('./b')).g()"),
        ("export function g() {}", "import('./b').then(b => b.g())"),
        ("function g() {} export = g", "import h = require('./b'); h()"),
        ("module.exports = function g() {}", "const h = require('./b'); h()"),
        ("module.exports = function g() {}", "require('./b')()"),
        ("module.exports = function g() {}", "import h from './b'; h()"),
        ("const g = module.exports = () => {}", "const h = require('./b'); h()"),
        ("function g() {} module.exports = { h: g }", "const { h: i } = require('./b'); i()"),
        ("module.exports = { g() {} }", "import b from './b'; b.g()"),
        ("exports.g = exports.h = () => {}", "const h = require('./b').h; h()"),
        ("function g() {} const all = { g }; module.exports = all", "require('./b').g()"),
    ],
)
def test_imports(exporter, importer):
    files = {"a.ts": importer, "b.ts": exporter, "c.ts": "export function g() {}"}
    assert links_of(files) == {"a.ts -> b.ts:g"}


def test_barrels():
    files = {
        "a.ts": "import d, { g, h, all, hidden } from './lib'; g(); h(); all.i(); d(); hidden()",
        "lib/index.ts": """
            export * from './g'
            export { default as h, default } from './h'
            export * as all from './i'
        """,
        "lib/g.ts": "export * from '.'; export function g() {} function hidden() {}",
        "lib/h.ts": "export default () => {}",
        "lib/i.ts": "export function i() {}",
    }
    assert {one for one in links_of(files) if "->" in one} == {
        "a.ts -> lib/g.ts:g",
        "a.ts -> lib/h.ts:h",
        "a.ts -> lib/i.ts:i",
    }


@pytest.mark.parametrize(
    ("module", "target", "projects"),
    [
        ("./b.js", "app/src/b.ts", {}),
        ("./b.service", "app/src/b.service.ts", {}),
        ("../lib/", "app/lib/index.jsx", {}),
        ("@/b", "app/src/b.ts", {"app/package.json": "{}"}),
        ("lib/b", "app/lib/b.ts", {"app/jsconfig.json": '{"compilerOptions": {"baseUrl": "."}}'}),
        (
            "$lib/b",
            "lib/b.ts",
            {
                "app/tsconfig.json": '{"extends": "../tsconfig.base"}',
                "tsconfig.base.json": '{"compilerOptions": {"paths": {"$lib/*": ["a", "lib/*"]}}}',
            },
        ),
        (
            "%b",
            "app/b.ts",
            {
                "app/tsconfig.json": '{"extends": "./tsconfig.json"}',
                "app/tsconfig.app.json": '{"compilerOptions": {"paths": {"%b": ["b"]}}}',
            },
        ),
        ("@x/b", "b/src/main.ts", {"b/package.json": '{"name": "@x/b", "main": "dist/main.js"}'}),
        ("b", "b/src/index.ts", {"b/package.json": '{"name": "b"}'}),
        (
            "b/c/c",
            "b/src/p/c.ts",
            {"b/package.json": '{"name": "b", "exports": {"./c/*": {"node": "./lib/p/*.js"}}}'},
        ),
        ("#b", "app/b.js", {"app/package.json": '{"imports": {"#b": "./b.js"}}'}),
    ],
)
def test_finding_modules(module, target, projects):
    files = {
        "app/src/a.ts": f"import {{ g }} from '{module}'; g()",
        target: "export function g() {}",
    }
    assert links_of(files | projects) == {f"app/src/a.ts -> {target}:g"}


@pytest.mark.parametrize(
    "code",
    [
        "function f(c: Cart) { c.total() }",
        "function f(c?: Cart | null) { c?.total() }",
        "function f(c) { (c as Cart)!.total() }",
        "function f<T extends Cart>(c: T) { c.total() }",
        "function f({ c }: { c: Cart }) { c.total() }",
        "function f(this: Cart) { [1].map(() => this.total()) }",
        "function f(c) { if (c && c instanceof Cart) c.total() }",
        "function isCart(a): a is Cart {} function f(c) { if (isCart(c)) c.total() }",
        "const isCart = g() as (a) => a is Cart; const f = c => isCart(c) ? c.total() : 0",
        "function isFull(a) {} function f(c: Cart) { if (isFull(c)) c.total() }",
        "function f(all: Cart[]) { for (const c of all) c.total() }",
        "function f(all: Array<Cart>) { all.filter(Boolean).forEach(c => c.total()) }",
        "function f(all: Cart[]) { all.find(Boolean)!.total() }",
        "function f(all: Map<string, Cart>) { all.get('a').total() }",
        "function f(all: { [id: string]: Cart }, id) { all[id].total() }",
        "function f([, c]: [Order, Cart]) { c.total() }",
        "function f(c: Order) { { const c: Cart = x; c.total() } }",
        "function f() { { var c = new Cart() } c.total() }",
        "let c; function g() { c = new Cart() } function f() { c.total() }",
        "async function g(): Promise<Cart> {} async function f() { (await g()).total() }",
        "const g = () => ({ c: new Cart() }); function f() { const { c } = g(); c.total() }",
        "function f(c: Cart) { c.total.call(null) }",
        "function g(c: Cart) { return [1, c] } function f() { const [a, c] = g(); c.total() }",
        "function g(h: (c: Cart) => void) {} function f() { g(c => c.total()) }",
        "type H = (c: Cart) => void; const f: H = c => c.total()",
        "type C = Cart; type Cs = C[]; function f(all: Cs) { all[0].total() }",
        "interface P { c: Cart } function f(p: Readonly<P & { d: 1 }>) { p.c.total() }",
        "const C = 1;\ntype C = Cart;\nfunction f(c: C) { c.total() }",
    ],
)
def test_what_a_receiver_is(code):
    files = {"a.ts": f"import {{ Cart, type Order }} from './cart'\n{code}", "cart.ts": CART}
    assert {one for one in links_of(files) if one.endswith(".total")} == {TOTAL}


@pytest.mark.parametrize(
    "body",
    [
        "useContext(Shared).total()",
        "React.useContext<Cart>(other).total()",
        "const [c, set] = React.useState<Cart | null>(null); c.total()",
        "const [c] = React.useState(() => new Cart()); c.total()",
        "React.useRef(new Cart()).current.total()",
        "const c = React.useMemo(() => new Cart(), []); c.total()",
        "let c: React.RefObject<Cart>; c.current.total()",
        "const c = box<Cart>(); c.value.total()",
        "const c = computed(() => new Cart()); c.value.total()",
    ],
)
def test_what_react_and_vue_keep(body):
    code = f"""
        import React, {{ createContext, useContext }} from 'react'
        import {{ computed, ref as box }} from 'vue'
        import {{ Cart }} from './cart'
        const Shared = createContext<Cart | null>(null)
        function f() {{ {body} }}
    """
    assert {one for one in links_of({"a.ts": code, "cart.ts": CART}) if "total" in one} == {TOTAL}


def test_a_function_that_is_only_named_as_a_hook_is_followed_as_any_other():
    code = """
        import { Cart, Order } from './cart'
        function useMemo<T>(make): Cart {}
        function f() { useMemo<Order>(() => new Order()).total() }
    """
    assert {one for one in links_of({"a.ts": code, "cart.ts": CART}) if "total" in one} == {TOTAL}


@pytest.mark.parametrize(
    "code",
    [
        "function f(g) { g() }",
        "function f({ a: [g] }) { g() }",
        "function f() { try {} catch (g) { g() } }",
        "function f() { g(); var g }",
        "function f() { for (const g of x) g() }",
        "import { h } from 'lodash'; h(); h.m()",
        "import * as fs from 'node:fs'; fs.m()",
        "import { Base } from 'other'; class B extends Base { n() { this.m() } }",
        "function f(a: string) { a.m(); console.m(); 'a'.m(); new Date().m(); fetch() }",
        "function f(a) { a.push(1) }",
    ],
)
def test_what_gives_no_call(code):
    files = {
        "a.ts": f"function g() {{}}\n{code}",
        "b.ts": "export function h() {} function fetch() {} class A { m() {} push() {} }",
    }
    assert links_of(files) == set()


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        (
            "a.ts",
            """
            class A { constructor() {} m() {} }
            class B extends A {
              constructor(private a: A) { super() }
              m() { super.m() }
              n = () => this.m()
              o() { this.a.m() }
            }
            """,
            "B.constructor -> A.constructor, B.m -> A.m, B.n -> B.m, B.o -> A.m",
        ),
        (
            "a.js",
            "class A { m() {} n() { x(function () { this.m() }) } o() { let me = this; me.m() } }",
            "A.n ?> A.m, A.o -> A.m",
        ),
        (
            "a.js",
            "class A { static m() {} m() {} n() { this.m() } get p() {} o() { this.p } }",
            "A.n -> A.m, A.o -> A.p",
        ),
        (
            "a.js",
            "class A { m() {} } class B { constructor() { this.a = new A() } n() { this.a.m() } }",
            "B.constructor -> A, B.n -> A.m",
        ),
        (
            "a.js",
            "function m() {} const o = { m() { m() }, n() { this.m() } };"
            "o.p = function () { this.n() }",
            "o.m -> m, o.n -> o.m, o.p -> o.n",
        ),
        (
            "a.js",
            """
            function A() { this.m() }
            A.prototype = { m: function () {} }
            function B() { A.call(this) }
            B.prototype = Object.create(A.prototype)
            B.prototype.n = B.prototype.o = function () { this.m() }
            function f() { new B().o() }
            """,
            "A -> A.m, B -> A, B.n -> A.m, f -> B, f -> B.n",
        ),
        (
            "a.js",
            "class A { m() {} }\n/** @param {A[]} all */\nfunction f(all) { all[0].m() }",
            "f -> A.m",
        ),
        (
            "a.ts",
            "namespace N { export function g() {} function h() { g() } } function f() { N.g() }",
            "N.h -> N.g, f -> N.g",
        ),
        (
            "a.tsx",
            "const A = () => <a/>; const ui = { A }; function a() {}"
            "function B() { return <ui.A></ui.A> }",
            "B -> A",
        ),
        ("a.js", "const useStore = create(); function f() { useStore() }", "f -> useStore"),
        ("a.js", "function g() {} app.get('/a', () => g())", "GET /a -> g"),
        ("a.js", "function g() {} test('g', () => g())", 'test "g" -> g'),
    ],
)
def test_calls(path, code, expected):
    found = {one.replace(f"{path}:", "") for one in links_of({path: code})}
    assert found == set(expected.split(", "))


def test_a_class_and_its_instances_may_each_have_a_method_of_one_name():
    files = facts_of({"a.js": "class A {\nstatic m() {}\nm() {}\n}\nA.m()\nnew A().m()"})
    lines = {
        link.line: files["a.js"].definitions[link.target.definition].line
        for link in resolve(files)
        if link.name == "m"
    }
    assert lines == {5: 2, 6: 3}


def test_inheritance():
    files = {
        "a.ts": """
            import * as b from './b'
            interface Sized extends b.Named<string> {}
            class Box extends b.Base<number> implements Sized { name() {} open() {} }
        """,
        "b.ts": "export interface Named<T> { name(): T }\n"
        "export abstract class Base<T> { abstract open() }",
    }
    assert links_of(files, "extends") == {
        "a.ts:Sized -> b.ts:Named",
        "a.ts:Box -> b.ts:Base",
        "a.ts:Box -> a.ts:Sized",
    }
    assert links_of(files, "overrides") == {
        "a.ts:Box.name -> b.ts:Named.name",
        "a.ts:Box.open -> b.ts:Base.open",
    }


def test_uses():
    files = {
        "a.ts": """
            import { Item, Size, LIMIT, list, T } from './b'
            function f<T>(items: Promise<Item[]>, t: T) { return Size.Big + LIMIT.max }
            router.get('/items', list)
        """,
        "b.ts": """
            export interface Item {}
            export type T = 1
            export enum Size { Big }
            export const LIMIT = load()
            export function list() {}
        """,
    }
    assert links_of(files, "uses") == {
        "a.ts:f -> b.ts:Item",
        "a.ts:f -> b.ts:Size",
        "a.ts:f -> b.ts:Size.Big",
        "a.ts:f -> b.ts:LIMIT",
        "a.ts:GET /items -> b.ts:list",
    }


def test_a_type_and_a_value_of_one_name_stay_apart_through_an_import():
    files = facts_of(
        {
            "a.ts": "import { User } from './b'\nlet a: User\nUser.parse()",
            "b.ts": "export const User = object()\nexport type User = Infer<typeof User>",
        }
    )
    kinds = {
        link.line: files["b.ts"].definitions[link.target.definition].kind
        for link in resolve(files)
        if link.kind == "uses" and link.source.path == "a.ts"
    }
    assert kinds == {2: "type", 3: "variable"}


def test_import_edges():
    files = {
        "a.ts": """
            import './b'
            import './b.css'
            import type { C } from './c'
            const Page = lazy(() => import('./page'))
        """,
        "b.ts": "",
        "c.ts": "export interface C {}",
        "page.tsx": "export default function Page() { return <p/> }",
    }
    assert links_of(files, "imports") == {
        "a.ts -> b.ts",
        "a.ts -> c.ts:C",
        "a.ts:Page -> page.tsx",
        "a.ts:Page -> page.tsx:Page",
    }


def test_an_error_spoils_only_its_own_part():
    assert symbols("a.ts", "function a() { let = ; }\nfunction b() {}") == [
        ("function", "a"),
        ("function", "b"),
    ]
    with pytest.raises(Unparsable):
        symbols("a.js", "}}}} %%%% )))) ]]]]")
