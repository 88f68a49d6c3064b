import pytest

from tests.code.steps import facts_of, links_of

SHOP = {
    "Cart.java": """
        package shop.core;

        /** Holds items. */
        @Entity
        public class Cart extends Base implements Priced {
            /** The most. */
            public static final int LIMIT = 10;
            java.util.List<Item> items;
            Item item;

            public Cart() {}
            public Cart(int size) {}
            /** In cents. */
            public int price() { return 0; }
            Item item() { return item; }
            static Cart empty() { return null; }
            void put(int a) {}
            void put(String a) {}
            enum State { OPEN; void close() {} }
            record Line(Item item) {}
        }
    """,
    "Base.java": "package shop.core; class Base { Base(int id) {} void save() {} }",
    "Priced.java": "package shop.core; public interface Priced { int price(); }",
    "Item.java": "package shop.core; public class Item { void weigh() {} }",
    "Other.java": "package other; public class Item { static void pack() {} void weigh() {} }",
}
WEIGH, PRICE = "-> Item.java:Item.weigh", "-> Cart.java:Cart.price"


def test_symbols():
    found = facts_of(SHOP)["Cart.java"].definitions[1:]
    assert [(one.qualified, one.signature, one.doc) for one in found if one.doc] == [
        ("Cart", "@Entity public class Cart extends Base implements Priced", "Holds items."),
        ("Cart.LIMIT", "public static final int LIMIT = 10", "The most."),
        ("Cart.price", "public int price()", "In cents."),
    ]
    assert [(one.kind, one.qualified) for one in found[-5:]] == [
        ("class", "Cart.State"),
        ("variable", "Cart.State.OPEN"),
        ("method", "Cart.State.close"),
        ("class", "Cart.Line"),
        ("method", "Cart.Line.item"),
    ]


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("price(); this.price(); super.price();", {PRICE}),
        ("save();", {"-> Base.java:Base.save"}),
        ("item.weigh();", {WEIGH}),
        ("item().weigh();", {"-> Cart.java:Cart.item", WEIGH}),
        ("for (var one : items) one.weigh();", {WEIGH}),
        ("items.get(0).weigh();", {WEIGH}),
        ("var c = new Cart(1); c.price();", {"-> Cart.java:Cart", "-> Cart.java:Cart.Cart", PRICE}),
        ("Cart.empty().price();", {"-> Cart.java:Cart.empty", PRICE}),
        ("((Item) x).weigh();", {WEIGH}),
        ("if (x instanceof Item it) it.weigh();", {WEIGH}),
        ("t.price();", {"-> Priced.java:Priced.price"}),
        ("State.OPEN.close();", {"-> Cart.java:Cart.State.close"}),
        ("pack(); other.Item.pack();", {"-> Other.java:Item.pack"}),
        ("put(1);", {"?> Cart.java:Cart.put"}),
        ('String s = ""; s.weigh(); Math.price(); items.add(null);', set()),
        ("items.forEach(item -> item.save());", {"?> Base.java:Base.save"}),
    ],
)
def test_calls(body, calls):
    main = f"""
        package shop.web;
        import shop.core.Cart;
        import shop.core.*;
        import static other.Item.pack;
        class Main extends Cart {{ <T extends Priced> void run(Object x, T t) {{ {body} }} }}
    """
    assert links_of(SHOP | {"Main.java": main}) == {f"Main.java:Main.run {one}" for one in calls}


def test_own_generics_and_overloads_outside_the_project():
    files = {
        "Stream.java": "class Stream<T> extends Outside { void send(int a) {} }",
        "Use.java": """
            class Use {
                void one(Stream<Use> stream) { stream.send(1); }
                void two(Stream<Use> stream) { stream.send(1, 2); }
            }
        """,
    }
    assert links_of(files) == {
        "Use.java:Use.one -> Stream.java:Stream.send",
        "Use.java:Use.two ?> Stream.java:Stream.send",
    }


def test_long_annotations_leave_room_for_the_name():
    text = f'class A {{ @Described("{"long " * 80}") public void pay(int cents) {{}} }}'
    found = facts_of({"A.java": text})["A.java"].definitions[-1]
    assert found.signature == "public void pay(int cents)"


def test_inheritance_and_anonymous_classes():
    files = SHOP | {
        "Gift.java": """
            package shop.core;
            class Gift extends Base {
                Gift() { super(1); }
                Priced free() { return new Priced() { public int price() { save(); } }; }
            }
        """
    }
    assert links_of(files, "extends") == {
        "Cart.java:Cart -> Base.java:Base",
        "Cart.java:Cart -> Priced.java:Priced",
        "Gift.java:Gift -> Base.java:Base",
        "Gift.java:Gift.free.new Priced -> Priced.java:Priced",
    }
    assert links_of(files) >= {
        "Gift.java:Gift.Gift -> Base.java:Base.Base",
        "Gift.java:Gift.free.new Priced.price -> Base.java:Base.save",
    }
