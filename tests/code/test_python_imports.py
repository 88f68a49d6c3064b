import pytest

from tests.code.steps import links_of

PAY = "def pay(): ..."
SHOP = {"shop/__init__.py": "", "shop/cart.py": PAY, "other/__init__.py": "", "other/cart.py": PAY}


def called(files, path, text):
    """Where the calls in one more file lead."""
    links = links_of({**files, path: text})
    return {one.partition(" ")[2] for one in links if one.startswith(path)}


@pytest.mark.parametrize(
    "text",
    [
        "import shop.cart\nshop.cart.pay()",
        "import shop.cart as c\nc.pay()",
        "from shop import cart\ncart.pay()",
        "from shop import cart as c\nc.pay()",
        "from shop.cart import pay\npay()",
        "from shop.cart import (\n  pay as settle,  # why\n)\nsettle()",
        "from shop.cart import *\npay()",
        "from ..cart import pay\npay()",
        "from .. import cart\ncart.pay()",
        "def f():\n  from shop.cart import pay\n  pay()",
        "def load():\n  global pay\n  from shop.cart import pay\ndef f(): pay()",
        "try:\n  from shop.cart import pay\nexcept ImportError:\n  pay = None\npay()",
        "from other.cart import *\nfrom shop.cart import *\npay()",
        "from other.cart import *\nfrom shop.cart import pay\npay()",
        "from shop.cart import pay\npay()\nfrom other.cart import pay",
    ],
)
def test_a_call_follows_its_import(text):
    found = called({**SHOP, "shop/api/__init__.py": ""}, "shop/api/views.py", text)
    assert found == {"-> shop/cart.py:pay"}


@pytest.mark.parametrize(
    "text",
    [
        "from stripe import pay\npay()",
        "import stripe\nstripe.pay()",
        "import stripe\nstripe.Client().pay()",
        "from cart import pay\npay()",
        "def f():\n  from shop.cart import pay\ndef g(): pay()",
        "from shop.cart import pay as settle\npay()",
    ],
)
def test_the_same_name_from_elsewhere_gives_no_edge(text):
    assert called(SHOP, "main.py", text) == set()


@pytest.mark.parametrize(
    ("package", "name"),
    [
        ("from .cart import pay", "pay"),
        ("from shop.cart import pay as settle", "settle"),
        ("from .cart import *", "pay"),
        ("from .api import *", "pay"),
        ("from . import cart", "cart.pay"),
    ],
)
def test_a_package_passes_on_what_it_imports(package, name):
    files = {**SHOP, "shop/__init__.py": package, "shop/api.py": "from .cart import *"}
    assert called(files, "main.py", f"import shop\nshop.{name}()") == {"-> shop/cart.py:pay"}


def test_a_name_in_a_package_hides_its_module():
    files = {"shop/__init__.py": "from .pay import pay", "shop/pay.py": PAY}
    assert called(files, "main.py", "from shop import pay\npay()") == {"-> shop/pay.py:pay"}


@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        ("", "a b"),
        ("__all__ = ['a', '_c']", "a _c"),
        ("__all__ = ('a',)\n__all__ += ['_c']", "a _c"),
        ("__all__ = ['a']\n__all__.extend(more)", "a b"),
        ("__all__ = ['a'] + more", "a b"),
    ],
)
def test_a_star_brings_the_public_names(listing, expected):
    files = {"lib.py": f"{listing}\ndef a(): ...\ndef b(): ...\ndef _c(): ..."}
    found = called(files, "main.py", "from lib import *\na(), b(), _c()")
    assert found == {f"-> lib.py:{name}" for name in expected.split()}


@pytest.mark.parametrize(
    ("paths", "caller", "module"),
    [
        ("src/shop/cart.py src/shop/__init__.py", "tests/test_cart.py", "shop.cart"),
        ("src/shop/cart.py", "tests/test_cart.py", "shop.cart"),
        ("src/cart.py", "tests/test_cart.py", "cart"),
        ("libs/shop/shop/cart.py libs/shop/shop/__init__.py", "apps/web/main.py", "shop.cart"),
        ("shop/cart.py", "main.py", "shop.cart"),
        ("cart.py __init__.py", "api/views.py", "shop.cart"),
        ("shop/cart.py shop/__init__.py __init__.py", "main.py", "shop.cart"),
        ("scripts/cart.py cart.py", "scripts/run.py", "cart"),
        ("b/app/cart.py a/app/cart.py", "b/tests/test_cart.py", "app.cart"),
        ("cart.py cart.pyi", "main.py", "cart"),
        ("cart.pyi", "main.py", "cart"),
        ("cart/__init__.py cart.py", "main.py", "cart"),
    ],
)
def test_the_layout_says_where_an_import_leads(paths, caller, module):
    first, *others = paths.split()
    files = {path: PAY if "cart" in path else "" for path in [first, *others]}
    assert called(files, caller, f"from {module} import pay\npay()") == {f"-> {first}:pay"}


@pytest.mark.parametrize(
    ("paths", "caller", "module"),
    [
        ("shop/json.py shop/__init__.py", "shop/views.py", "json"),
        ("shop/stripe.py shop/__init__.py", "shop/views.py", "stripe"),
        ("scripts/stripe.py", "app/main.py", "stripe"),
    ],
)
def test_a_file_that_is_not_on_the_search_path_hides_no_library(paths, caller, module):
    files = dict.fromkeys(paths.split(), PAY)
    assert called(files, caller, f"from {module} import pay\npay()") == set()


def test_an_import_that_cannot_be_placed_is_guessed():
    files = {"a/app/cart.py": PAY, "b/app/cart.py": PAY}
    found = called(files, "main.py", "from app.cart import pay\npay()")
    assert found == {"?> a/app/cart.py:pay", "?> b/app/cart.py:pay"}
    assert called({"cart.py": PAY}, "main.py", "from ...x import pay\npay()") == {"?> cart.py:pay"}


def test_an_import_is_an_edge_to_the_symbol_or_else_the_file():
    text = "import os, other.cart\nfrom shop.cart import pay\ndef f():\n  from shop import cart"
    assert links_of({**SHOP, "main.py": text}, "imports") == {
        "main.py -> other/__init__.py",
        "main.py -> other/cart.py",
        "main.py -> shop/cart.py:pay",
        "main.py:f -> shop/cart.py",
    }
