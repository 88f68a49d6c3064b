import pytest

from tests.code.steps import facts_of, links_of

SHOP = {
    "Cart.php": r"""
        <?php
        namespace Shop\Core;

        /** Holds items. */
        class Cart extends Base implements Priced
        {
            use Saves;
            const LIMIT = 10;
            /** @var Item[] */
            protected array $items;
            protected $box;

            public function __construct(protected ?Item $item, \Other\Item $box) {
                $this->box = $box;
            }
            public static function make(): static {}
            /** @return Item|null */
            public function item() {}
        }
    """,
    "More.php": r"""
        <?php
        namespace Shop\Core;
        class Base { function save() {} }
        interface Priced {}
        trait Saves { function save() {} }
        class Item { function weigh() {} }
        function tax() {}

        namespace Other;
        class Item { function weigh() {} }
    """,
    "helpers.php": "<p>Text</p><?php function money() {} ?>",
}
WEIGH = "-> More.php:Item.weigh"


def test_symbols():
    found = facts_of(SHOP)["Cart.php"].definitions[1:]
    assert [(one.kind, one.qualified, one.doc) for one in found] == [
        ("class", "Cart", "Holds items."),
        ("variable", "Cart.LIMIT", ""),
        ("method", "Cart.__construct", ""),
        ("method", "Cart.make", ""),
        ("method", "Cart.item", "@return Item|null"),
    ]
    assert found[3].signature == "public static function make(): static"


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("$this->save(); parent::save(); static::save();", {"-> More.php:Saves.save"}),
        ("$this->item?->weigh();", {WEIGH}),
        ("$this->box->weigh();", {WEIGH}),
        ("$this->item()->weigh();", {"-> Cart.php:Cart.item", WEIGH}),
        ("foreach ($this->items as $key => $one) { $one->weigh(); }", {WEIGH}),
        ("$c = Basket::make(); $c->save();", {"-> Cart.php:Cart.make", "-> More.php:Saves.save"}),
        (r"new \Shop\Core\Cart;", {"-> Cart.php:Cart", "-> Cart.php:Cart.__construct"}),
        (r"(new Core\Base())->save();", {"-> More.php:Base", "-> More.php:Base.save"}),
        ("tax(); money();", {"-> More.php:tax", "-> helpers.php:money"}),
        ("$f = fn (Item $x) => $x->weigh();", {WEIGH}),
        ("$x->weigh();", {"?> More.php:Item.weigh"}),
        (r"strlen('a'); (new \DateTime())->save(); $tax(); $this->$save(); save();", set()),
    ],
)
def test_calls(body, calls):
    main = rf"""
        <?php
        namespace Web;
        use Shop\Core;
        use Shop\Core\{{Cart as Basket, Item}};
        use function Shop\Core\tax;
        class Main extends Basket {{ function run($x) {{ {body} }} }}
    """
    assert links_of(SHOP | {"Main.php": main}) == {f"Main.php:Main.run {one}" for one in calls}


def test_parent_passes_over_traits():
    gift = r"""<?php namespace Shop\Core;
        class Gift extends Base { use Saves; function wrap() { parent::save(); } }"""
    assert links_of(SHOP | {"Gift.php": gift}) == {"Gift.php:Gift.wrap -> More.php:Base.save"}


def test_inheritance_and_includes():
    assert links_of(SHOP, "extends") == {
        f"Cart.php:Cart -> More.php:{base}" for base in ("Base", "Priced", "Saves")
    }
    files = SHOP | {"web/index.php": "<?php require_once __DIR__ . '/../helpers.php';"}
    assert links_of(files, "imports") == {"web/index.php -> helpers.php"}
