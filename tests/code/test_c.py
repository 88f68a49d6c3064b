import pytest

from tests.code.steps import facts_of, links_of

C = {
    "include/cart.h": """
        #ifndef CART_H
        #define CART_H
        #define LIMIT 10
        /* With tax. */
        #define GROSS(cart) (total(cart) * 2)
        typedef struct { int size; } Cart;
        enum state { OPEN };
        /** In cents. */
        int total(const Cart *cart);
        static inline int twice(int n) { return 2 * n; }
        #endif
    """,
    "cart.c": """
        #include "cart.h"
        #include <stdio.h>
        static int check(void);
        int total(const Cart *cart) { puts("a"); return check(); }
        static int check(void) { return 0; }
    """,
    "main.c": """
        #include <cart.h>
        static int check(void) { return 1; }
        static int (*hook)(void) = check;
        int main(void) { Cart cart; return check() + total(&cart) + GROSS(&cart) + twice(LIMIT); }
        static Cart current;
        int size(void) { return current.size; }
        void apply(int (*total)(void)) { total(); }
    """,
}
CPP = {
    "cart.h": """
        namespace shop {
        struct Item { void weigh() {} void reset() {} };
        class Base { public: virtual int price() const = 0; void save() {} };
        class SHOP_EXPORT Cart : public Base {
         public:
          explicit Cart(int size = 0);
          int price() const override;
          static Cart* load();
          void put(int a) {}
          void put(Item a) {}
          std::vector<Item> items;
          std::unique_ptr<Item> best;
        };
        namespace tax { int rate(); }
        }
    """,
    "cart.cc": """
        #include "cart.h"
        namespace shop {
        Cart::Cart(int size) {}
        int Cart::price() const { return 0; }
        namespace { void hidden() {} }
        }
        shop::Cart* shop::Cart::load() { return nullptr; }
        int shop::tax::rate() { return 0; }
        struct Parcel { void weigh() {} void post() {} };
    """,
}
WEIGH, PRICE = "-> cart.h:Item.weigh", "-> cart.cc:Cart.price"
MADE = {"-> cart.h:Cart", "-> cart.cc:Cart.Cart"}


def test_symbols():
    found = facts_of(C)["include/cart.h"].definitions[1:]
    assert [(one.kind, one.qualified, one.signature, one.doc) for one in found] == [
        ("variable", "LIMIT", "#define LIMIT 10", ""),
        ("function", "GROSS", "#define GROSS(cart)", "With tax."),
        ("class", "Cart", "typedef struct", ""),
        ("class", "state", "enum state", ""),
        ("variable", "OPEN", "OPEN", ""),
        ("function", "total", "int total(const Cart *cart)", "In cents."),
        ("function", "twice", "static inline int twice(int n)", ""),
    ]


def test_calls_reach_definitions_and_respect_static():
    assert links_of(C) == {
        "cart.c:total -> cart.c:check",
        "include/cart.h:GROSS -> cart.c:total",
        "main.c:main -> cart.c:total",
        "main.c:main -> include/cart.h:GROSS",
        "main.c:main -> include/cart.h:twice",
        "main.c:main -> main.c:check",
    }
    assert links_of(C, "imports") == {"cart.c -> include/cart.h", "main.c -> include/cart.h"}
    assert links_of(C, "uses") >= {
        "include/cart.h:total -> cart.c:total",
        "main.c:hook -> main.c:check",
        "main.c:size -> main.c:current",
        "main.c:main -> include/cart.h:LIMIT",
    }


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("price(); this->price(); Cart::price();", {PRICE}),
        ("save();", {"-> cart.h:Base.save"}),
        ("base.price();", {"-> cart.h:Base.price"}),
        ("best->weigh(); best.get()->weigh(); (*best).weigh();", {WEIGH}),
        ("best.reset();", set()),
        ("auto it = items.begin(); it->weigh();", {WEIGH}),
        ("for (const auto& one : items) one.weigh();", {WEIGH}),
        ("items.front().weigh();", {WEIGH}),
        ("Cart cart(1); cart.price();", {*MADE, PRICE}),
        ("auto cart = std::make_unique<Cart>(); cart->price();", {*MADE, PRICE}),
        ("new ::shop::Cart(1);", MADE),
        ("Cart::load()->price();", {"-> cart.cc:Cart.load", PRICE}),
        ("static_cast<Cart&>(base).price();", {PRICE}),
        ("tax::rate(); levy::rate();", {"-> cart.cc:tax.rate"}),
        ("put(1);", {"?> cart.h:Cart.put"}),
        ("hidden(); std::save(); items.clear(); std::string s; s.weigh();", set()),
        ("[](auto x) { x.post(); };", {"?> cart.cc:Parcel.post"}),
    ],
)
def test_calls_in_cpp(body, calls):
    main = f"""
        using namespace shop;
        namespace levy = shop::tax;
        class Main : Cart {{ void run(Base& base); }};
        void Main::run(Base& base) {{ {body} }}
    """
    assert links_of(CPP | {"main.cpp": main}) == {f"main.cpp:Main.run {one}" for one in calls}


def test_a_header_may_hold_cpp():
    assert facts_of(CPP)["cart.h"].language == "cpp"
    assert facts_of(C)["include/cart.h"].language == "c"
    assert links_of(CPP, "extends") == {"cart.h:Cart -> cart.h:Base"}
    assert "cart.cc:Cart.price -> cart.h:Base.price" in links_of(CPP, "overrides")


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.h", "BEGIN_DECLS\n\nAPI int f(int a) __THROW NONNULL((1));\nEND_DECLS\n", ["f"]),
        ("a.c", "int WINAPI f(void) { return 0; }\nAPI Cart *g(void) { return 0; }", ["f", "g"]),
        ("a.hpp", "class A {\n  Q_OBJECT\n public:\n  void f() REQUIRES(mu);\n};", ["A", "A.f"]),
        ("a.cc", "TEST(Cart, AddsUp) { f(); }", ["TEST(Cart, AddsUp)"]),
        (
            "a.c",
            "void f(int a) {\n#if A\n if (a) {\n#else\n if (!a) {\n#endif\n }\n}\nvoid g(void) {}",
            ["f", "g"],
        ),
    ],
)
def test_macros_do_not_hide_symbols(path, text, names):
    assert [one.qualified for one in facts_of({path: text})[path].definitions[1:]] == names
