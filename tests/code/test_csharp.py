import pytest

from tests.code.steps import facts_of, links_of

SHOP = {
    "Cart.cs": """
        namespace Shop.Core;

        /// <summary>
        /// Holds each <see cref="Item"/> of an order.
        /// </summary>
        public partial class Cart : Base, IPriced
        {
            public const int Limit = 10;
            public List<Item> Items { get; }
            public Item Item { get; set; }
            public Cart(int size = 0) : base(size) {}
            public int Price() => 0;
            public async Task<Item> Load() { return null; }
        }
    """,
    "More.cs": """
        namespace Shop { namespace Core {
            public partial class Cart { public void Empty() { Price(); } }
            public class Base { public Base(int id) {} public void Save() {} }
            public interface IPriced { int Price(); }
            public class Item { public void Weigh() {} }
            public class AuditedAttribute {}
        } }
    """,
    "Tools.cs": """
        global using Shop.Tools;
        namespace Shop.Tools;
        public static class Tax { public static void Rate() {} }
        public static class Extras { public static void Wrap(this Core.Item item) {} }
        public class Box { public void Weigh() {} }
    """,
}
OWN = {"Cart.cs:Cart.Cart -> More.cs:Base.Base", "More.cs:Cart.Empty -> Cart.cs:Cart.Price"}
WEIGH, EMPTY = "-> More.cs:Item.Weigh", "-> More.cs:Cart.Empty"


def test_symbols():
    found = facts_of(SHOP)["Cart.cs"].definitions[1:]
    assert found[0].doc == "Holds each Item of an order."
    assert [(one.kind, one.qualified, one.signature) for one in found] == [
        ("class", "Cart", "public partial class Cart : Base, IPriced"),
        ("variable", "Cart.Limit", "public const int Limit = 10"),
        ("variable", "Cart.Items", "public List<Item> Items"),
        ("variable", "Cart.Item", "public Item Item"),
        ("method", "Cart.Cart", "public Cart(int size = 0) : base(size)"),
        ("method", "Cart.Price", "public int Price()"),
        ("method", "Cart.Load", "public async Task<Item> Load()"),
    ]


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("Empty(); this.Empty(); base.Empty();", {EMPTY}),
        ("Save();", {"-> More.cs:Base.Save"}),
        ("Item.Weigh();", {WEIGH}),
        ("cart?.Item?.Weigh();", {WEIGH}),
        ("cart?.Item.Weigh();", {WEIGH}),
        ("foreach (var one in cart.Items) one.Weigh();", {WEIGH}),
        ("Items.First().Weigh();", {WEIGH}),
        ("var one = await Load(); one.Weigh();", {"-> Cart.cs:Cart.Load", WEIGH}),
        ("Cart made = new();", {"-> Cart.cs:Cart", "-> Cart.cs:Cart.Cart"}),
        ("if (x is Cart c) c.Empty();", {EMPTY}),
        ("(x as Thing).Weigh();", {WEIGH}),
        ("new Box().Weigh();", {"-> Tools.cs:Box", "-> Tools.cs:Box.Weigh"}),
        ("Rate(); global::Shop.Tools.Tax.Rate();", {"-> Tools.cs:Tax.Rate"}),
        ("void Save() {} Save();", {"-> Main.cs:Main.Run.Save"}),
        ("Item.Wrap();", {"?> Tools.cs:Extras.Wrap"}),
        ('Console.Save(); "a".Weigh();', set()),
    ],
)
def test_calls(body, calls):
    main = f"""
        using Shop.Core;
        using static Shop.Tools.Tax;
        using Thing = Shop.Core.Item;
        namespace Web;
        class Main : Cart {{ async void Run(Cart? cart, object x) {{ {body} }} }}
    """
    assert links_of(SHOP | {"Main.cs": main}) == OWN | {f"Main.cs:Main.Run {one}" for one in calls}


def test_inheritance_and_attributes():
    files = SHOP | {"Gift.cs": "namespace Shop.Core.Gifts; [Audited] record Gift() : Base(1);"}
    assert links_of(files, "extends") == {
        "Cart.cs:Cart -> More.cs:Base",
        "Cart.cs:Cart -> More.cs:IPriced",
        "Gift.cs:Gift -> More.cs:Base",
    }
    assert "Gift.cs:Gift -> More.cs:AuditedAttribute" in links_of(files, "uses")
