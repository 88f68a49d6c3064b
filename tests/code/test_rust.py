import pytest

from tests.code.steps import facts_of, links_of

SHOP = {
    "Cargo.toml": '[package]\nname = "my-shop"\n',
    "src/lib.rs": """
        pub mod cart;
        mod web;
        pub use cart::{item::Item, Cart};
        pub fn tax() {}
        macro_rules! audit { ($e:expr) => {}; }
    """,
    "src/cart.rs": """
        //! Adds up.
        pub mod item;
        use item::Item;

        /// Holds items.
        #[derive(Debug)]
        pub struct Cart { items: Vec<Item>, best: Option<Box<Item>> }
        pub enum Line { Sold(Item), Free }
        pub trait Priced { fn price(&self) -> u32; }

        impl Cart {
            /// An empty one.
            pub fn new() -> Self { todo!() }
            pub fn load() -> Result<Cart, Error> { todo!() }
        }
        impl Priced for Cart { fn price(&self) -> u32 { 0 } }
    """,
    "src/cart/item.rs": """
        pub struct Item;
        impl Item { pub fn weigh(&self) {} }
        pub struct Parcel;
        impl Parcel { pub fn weigh(&self) {} pub fn post(&self) {} }
    """,
    "src/web/mod.rs": "mod page;\npub fn serve() {}",
}
WEIGH, PRICE = "-> src/cart/item.rs:Item.weigh", "-> src/cart.rs:Cart.price"
NEW, LOAD = "-> src/cart.rs:Cart.new", "-> src/cart.rs:Cart.load"


def test_symbols():
    found = facts_of(SHOP)["src/cart.rs"].definitions
    assert [(one.kind, one.qualified, one.signature, one.doc) for one in found[:8]] == [
        ("file", "cart.rs", "", "Adds up."),
        ("class", "Cart", "pub struct Cart", "Holds items."),
        ("class", "Line", "pub enum Line", ""),
        ("variable", "Line.Sold", "Sold(Item)", ""),
        ("variable", "Line.Free", "Free", ""),
        ("interface", "Priced", "pub trait Priced", ""),
        ("method", "Priced.price", "fn price(&self) -> u32", ""),
        ("method", "Cart.new", "pub fn new() -> Self", "An empty one."),
    ]


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("self.price(); Self::new();", {PRICE, NEW}),
        ("let c = Basket::new(); c.price();", {NEW, PRICE}),
        ("Basket::load()?.price();", {LOAD, PRICE}),
        ("cart::Cart::load().unwrap().price();", {LOAD, PRICE}),
        ("let c = Arc::new(Basket::new()); c.price();", {NEW, PRICE}),
        ("for one in self.items.iter() { one.weigh(); }", {WEIGH}),
        ("if let Some(one) = &self.best { one.weigh(); }", {WEIGH}),
        ("match line { Line::Sold(one) => one.weigh(), _ => {} }", {WEIGH}),
        ("let x = self; let x = &x.items[0]; x.weigh();", {WEIGH}),
        ("t.price();", {"-> src/cart.rs:Priced.price"}),
        ("crate::tax(); super::super::tax();", {"-> src/lib.rs:tax"}),
        ("let serve = serve(); super::serve();", {"-> src/web/mod.rs:serve"}),
        ('println!("{}", self.price());', {PRICE}),
        ("audit!(vec![Self::new(); 2]);", {"-> src/lib.rs:audit!", NEW}),
        ("String::new(); self.best.weigh(); self.items[1..].weigh(); std::fs::serve();", set()),
        ("self.items.iter().map(|x| x.post());", {"?> src/cart/item.rs:Parcel.post"}),
    ],
)
def test_calls(body, calls):
    page = f"""
        use crate::{{cart::{{self, Line, Priced}}, Cart as Basket}};
        use super::*;
        use std::sync::Arc;
        impl Basket {{ fn run<T>(&self, t: &T, line: Line) where T: Priced {{ {body} }} }}
    """
    found = links_of(SHOP | {"src/web/page.rs": page})
    assert found == {f"src/web/page.rs:Basket.run {one}" for one in calls}


def test_traits():
    assert links_of(SHOP, "extends") == {"src/cart.rs:Cart -> src/cart.rs:Priced"}
    assert links_of(SHOP, "overrides") == {"src/cart.rs:Cart.price -> src/cart.rs:Priced.price"}


def test_inline_modules_and_tests():
    files = SHOP | {
        "tests/it.rs": """
            use my_shop::Cart;
            mod rates { pub fn low() {} }
            fn helper() { rates::low(); }
            mod tests {
                use super::*;
                #[tokio::test]
                async fn adds_up() { assert_eq!(Cart::new(), super::helper()); }
            }
        """
    }
    assert links_of(files) == {
        "tests/it.rs:helper -> tests/it.rs:low",
        "tests/it.rs:adds_up -> tests/it.rs:helper",
        f"tests/it.rs:adds_up {NEW}",
    }
    assert facts_of(files)["tests/it.rs"].definitions[-1].signature == "#[test] async fn adds_up()"


def test_modules_with_a_path_or_inside_a_macro():
    files = {
        "main.rs": """
            #[path = "os/unix.rs"] mod os;
            online! { mod net; }
            fn main() { os::f(); net::f(); }
        """,
        "os/unix.rs": "pub fn f() {}",
        "net.rs": "pub fn f() {}",
    }
    assert links_of(files) == {"main.rs:main -> os/unix.rs:f", "main.rs:main -> net.rs:f"}
