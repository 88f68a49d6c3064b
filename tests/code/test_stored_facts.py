"""What was stored must open in every later release. Never rewrite a `facts_format_*.json`: each
holds what the readers of its day gave. A new format gets a new file."""

import json
from pathlib import Path

import pytest

from assets.kinds.code.facts import FILE, FORMAT, NOWHERE, Definition, Facts, Scope
from assets.kinds.code.languages import language_of
from assets.kinds.code.resolving.resolving import resolve

CALLS = {
    "main.py": {"shop/cart.py:Cart.total"},
    "web/main.ts": {"web/cart.ts:Cart.make", "web/cart.ts:Cart.total"},
    "web/App.vue": {"web/cart.ts:Cart.make"},
    "main.go": {"cart/cart.go:Cart.Total"},
    "src/main.rs": {"src/cart.rs:total"},
    "Cart.java": {"Cart.java:Cart.total"},
    "Cart.cs": {"Cart.cs:Cart.Total"},
    "cart.cpp": {"cart.cpp:total"},
    "cart.rb": {"cart.rb:Cart.total"},
    "cart.php": {"cart.php:total"},
}


def stored(number):
    rows = json.loads(Path(__file__).with_name(f"facts_format_{number}.json").read_text())
    return {path: Facts.of(one) for path, one in rows.items()}


def calls(files):
    found = {}
    for link in resolve(files):
        if link.kind == "calls" and not link.guess:
            path, at = link.target
            name = files[path].definitions[at].qualified
            found.setdefault(link.source.path, set()).add(f"{path}:{name}")
    return found


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_facts_of_every_format_still_resolve(number):
    assert calls(stored(number)) == CALLS


@pytest.mark.parametrize("path", stored(FORMAT))
def test_a_restored_file_that_cannot_be_parsed_leaves_the_rest_resolved(path):
    file = Definition(path, path, "file", FILE, FILE, 1, 1, 1, "", "")
    found = calls(stored(FORMAT) | {path: Facts(language_of(path), [file], [Scope(NOWHERE, FILE)])})
    assert path not in found
    assert len(found) >= len(CALLS) - 2
