import pytest

from assets.kinds.code.resolving.resolving import resolve
from tests.code.steps import facts_of, links_of

SETUP = """
    <template>
      <!-- <Old @click="save" /> -->
      <template v-if="ready">价格 {{ price(1) }}</template>
      <cart-row v-for="(row, tidy) in rows()" :key="tidy(row)" @close="save" />
      <button @click="count > 1 && save()">save()</button>
    </template>

    <script setup lang="ts" generic="T extends Array<string>">
    import CartRow from './CartRow.vue'
    import { price, rows, tidy } from './shop'
    const ready: boolean = true
    function save(): void {
      price(2)
    }
    </script>

    <style>a::after { content: "<script>" }</style>
"""
OTHERS = {
    "CartRow.vue": "<template><p/></template>",
    "Old.vue": "<template><p/></template>",
    "shop.ts": "export function price() {} export function rows() {} export function tidy() {}",
}


def test_symbols_have_the_files_own_lines():
    found = facts_of({"cart-page.vue": SETUP})["cart-page.vue"].definitions[1:]
    assert [(one.kind, one.qualified, one.line, one.last_line) for one in found] == [
        ("component", "CartPage", 1, 17),
        ("variable", "CartPage.ready", 11, 11),
        ("function", "CartPage.save", 12, 14),
    ]


def test_what_the_template_and_the_script_call():
    files = facts_of({"Page.vue": SETUP} | OTHERS)
    calls = [
        (link.line, link.column, link.target.path, link.name, link.guess)
        for link in resolve(files)
        if link.kind == "calls"
    ]
    assert sorted(calls) == [
        (3, 35, "shop.ts", "price", False),
        (4, 3, "CartRow.vue", "CartRow", False),
        (4, 34, "shop.ts", "rows", False),
        (4, 67, "Page.vue", "save", False),
        (5, 31, "Page.vue", "save", False),
        (13, 2, "shop.ts", "price", False),
    ]


@pytest.mark.parametrize("options", ["{%s}", "defineComponent({%s})", "Vue.extend({%s})"])
def test_options(options):
    members = """
        name: 'shop-cart',
        components: { 'Row': CartRow },
        setup() { return { cost: price } },
        computed: { total() { return this.sum() } },
        watch: { total: { handler() { this.sum() } } },
        methods: { sum() {}, pay() { [1].map(() => this.total) } },
        mounted() { this.pay() },
    """
    text = f"""
        <template><Row @click="pay">{{{{ cost() }}}}</Row></template>
        <script>
        import CartRow from './CartRow'
        import {{ price }} from './shop'
        export default {options % members}
        </script>
    """
    assert {one.replace("a.vue:", "") for one in links_of({"a.vue": text} | OTHERS)} == {
        "ShopCart -> CartRow.vue:CartRow",
        "ShopCart -> ShopCart.pay",
        "ShopCart -> shop.ts:price",
        "ShopCart.total -> ShopCart.sum",
        "ShopCart.watch.total.handler -> ShopCart.sum",
        "ShopCart.pay -> ShopCart.total",
        "ShopCart.mounted -> ShopCart.pay",
    }


def test_two_scripts_and_a_component_that_nothing_imports():
    files = {
        "A.vue": """
            <script lang='tsx'>export const row = (a: number) => <b/></script>
            <script setup lang=tsx>row(1)</script>
            <template><CartRow/></template>
        """,
        "main.ts": "import { row } from './A.vue'; row(2)",
    }
    assert links_of(files | OTHERS) == {
        "A.vue:A -> A.vue:row",
        "A.vue:A ?> CartRow.vue:CartRow",
        "main.ts -> A.vue:row",
    }


@pytest.mark.parametrize(
    "text",
    ["", "<template><a :b='(((' {{", "<script lang='coffee'>a = -> 1</script>", "<script>"],
)
def test_a_file_with_nothing_to_read_is_still_a_component(text):
    assert [one.name for one in facts_of({"A.vue": text})["A.vue"].definitions] == ["A.vue", "A"]
