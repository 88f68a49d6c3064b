import pytest

from tests.code.steps import facts_of, links_of

SHOP = {
    "go.mod": "module example.com/shop\n",
    "cart/cart.go": """
        // Package cart adds up.
        package cart

        // Limit is the most items.
        const Limit = 10

        // Cart holds items.
        type Cart struct {
            Base
            Items []*Item
            byName map[string]Item
        }
        type (
            // Item is sold.
            Item struct{}
            Base struct{}
            Cents int
            Old = Item
        )
        type Priced interface {
            // Price is in cents.
            Price() Cents
        }

        func New() (*Cart, error) { return nil, nil }
        func (c *Cart) Total(tax int) Cents { return 0 }
    """,
    "cart/item.go": """
        package cart
        func (i Item) Price() Cents { return 0 }
        func (b *Base) Save() {}
        func (c Cents) Round() {}
        func Map[T any](x T) {}
    """,
    "go-other/other.go": """
        package another
        type Cart struct{}
        func (c Cart) Total(tax int) {}
        func New() {}
    """,
}
NEW, TOTAL = "-> cart/cart.go:New", "-> cart/cart.go:Cart.Total"
PRICE = "-> cart/item.go:Item.Price"


def test_symbols():
    found = facts_of(SHOP)["cart/cart.go"].definitions
    assert [(one.kind, one.qualified, one.signature, one.doc) for one in found] == [
        ("file", "cart.go", "", "Package cart adds up."),
        ("variable", "Limit", "const Limit = 10", "Limit is the most items."),
        ("class", "Cart", "type Cart struct", "Cart holds items."),
        ("class", "Item", "Item struct", "Item is sold."),
        ("class", "Base", "Base struct", ""),
        ("type", "Cents", "Cents int", ""),
        ("type", "Old", "Old = Item", ""),
        ("interface", "Priced", "type Priced interface", ""),
        ("method", "Priced.Price", "Price() Cents", "Price is in cents."),
        ("function", "New", "func New() (*Cart, error)", ""),
        ("method", "Cart.Total", "func (c *Cart) Total(tax int) Cents", ""),
    ]


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("cart, err := cart.New(); cart.Total(1)", {NEW, TOTAL}),
        ("if k, err := cart.New(); err == nil { k.Total(1) }", {NEW, TOTAL}),
        ("c.Total(1).Round()", {TOTAL, "-> cart/item.go:Cents.Round"}),
        ("c.Save(); c.Base.Save()", {"-> cart/item.go:Base.Save"}),
        ("for _, one := range c.Items { one.Price() }", {PRICE}),
        ('c.byName["a"].Price()', {PRICE}),
        ("var old cart.Old; old.Price()", {PRICE}),
        ("k := &cart.Cart{}; defer k.Total(1)", {"-> cart/cart.go:Cart", TOTAL}),
        ("new(cart.Item).Price()", {PRICE}),
        ("x.(cart.Priced).Price()", {"-> cart/cart.go:Priced.Price"}),
        ("switch v := x.(type) { case cart.Item: v.Price() }", {PRICE}),
        ("go func(c another.Cart) { c.Total(1) }(x)", {"-> go-other/other.go:Cart.Total"}),
        ("renamed.New()", {"-> go-other/other.go:New"}),
        ("cart.Map[int](1)", {"-> cart/item.go:Map"}),
        ('errors.New("a"); len(c.Items)', set()),
        ("var b strings.Builder; b.Total(1)", set()),
        ("run := func() {}; run()", set()),
        ("_, k := pair(); k.Save()", {"?> cart/item.go:Base.Save"}),
    ],
)
def test_calls(body, calls):
    main = f"""
        package main
        import (
            "errors"
            "strings"
            "example.com/shop/cart"
            "example.com/shop/go-other"
            renamed "example.com/shop/go-other"
        )
        func run(c *cart.Cart, x any) {{ {body} }}
    """
    assert links_of(SHOP | {"main.go": main}) == {f"main.go:run {one}" for one in calls}


def test_embedding_extends_and_an_interface_is_guessed():
    assert links_of(SHOP, "extends") == {"cart/cart.go:Cart -> cart/cart.go:Base"}
    assert links_of(SHOP, "overrides") == {"cart/item.go:Item.Price ?> cart/cart.go:Priced.Price"}


def test_a_package_is_its_folder_and_each_systems_file_is_a_guess():
    files = {
        "a/a.go": "package a\nfunc f() { g(); open() }",
        "a/g.go": "package a\nfunc g() {}",
        "a/open_linux.go": "package a\nfunc open() {}",
        "a/open_windows.go": "package a\nfunc open() {}",
        "b/g.go": "package a\nfunc g() {}",
    }
    assert links_of(files) == {
        "a/a.go:f -> a/g.go:g",
        "a/a.go:f ?> a/open_linux.go:open",
        "a/a.go:f ?> a/open_windows.go:open",
    }


def test_with_no_module_file_an_import_is_guessed():
    files = {
        "main.go": 'package main\nimport "example.com/shop/tax"\nfunc main() { tax.Rate() }',
        "tax/tax.go": "package tax\nfunc Rate() {}",
    }
    assert links_of(files) == {"main.go:main ?> tax/tax.go:Rate"}
