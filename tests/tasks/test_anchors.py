import pytest

from hub.text.anchors import Place, anchors_in, scoped_issue

SHOP, BLOG = Place("github.com/acme/shop"), Place("github.com/acme/blog")


def keys(text, place=SHOP):
    return {one.key for one in anchors_in(text, place)}


@pytest.mark.parametrize(
    "text",
    [
        "Use UTF-8, SHA-256, ISO-8601 and GPT-4.",
        "It must meet AC-1 and FR-2 in PHASE-3.",
        "error TS2353: Object literal may only specify known properties, and 'x' does not exist",
        "error[E0308]: mismatched types",
        "Error: failed",
        "Error: Command failed with exit code 1",
        "AssertionError: assert 1 == 2",
        "Update README.md, docs/README.md and web/package.json.",
        "Take option #12, and set color: #333, then try #283228.",
        "The id is 3f2a9c1d, and/or the regex [A-Z0-9].",
        "PAY-1 PAY-2 PAY-3 PAY-4 PAY-5 PAY-6",
    ],
)
def test_no_anchor(text):
    assert not keys(text)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Fix PAY-12.", "继续处理PAY-12的问题"),
        ("Fix #12", "See https://github.com/acme/shop/issues/12"),
        ("Revert 3f2a9c1", "It broke in commit 3f2a9c1d0b7e4a55"),
        ("I get KeyError: 'tenant_id' when I import.", "  File x\nKeyError: 'tenant_id'"),
        ("运行时报 KeyError: 'tenant_id'，帮我看看", "Why `KeyError: 'tenant_id'`?"),
        (
            "psycopg.OperationalError: pool exhausted for worker 17 after 30s",
            'We see "OperationalError: pool exhausted for worker 4" again.',
        ),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "ECONNREFUSED localhost:5432."),
        ("Change ./src/billing/tax.py.", "`src/billing/tax.py` is slow"),
    ],
)
def test_the_same_anchor(one, other):
    assert len(keys(one)) == 1 and keys(one) == keys(other)


def test_different_anchors():
    assert not keys("KeyError: 'tenant_id'") & keys("KeyError: 'user_id'")
    assert not keys("ECONNREFUSED 127.0.0.1:5432") & keys("ECONNREFUSED 127.0.0.1:6379")
    text = "Fix #12 in src/billing/tax.py"
    assert len(keys(text)) == 2 and not keys(text) & keys(text, BLOG)
    assert not keys(text, Place()) and not scoped_issue("#12", Place())
    assert keys("error TS2305: Module 'tui' has no exported member 'EditorTheme'.")


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ('UniqueViolation: key violates "refunds_key"',) * 2,
        ("ImportError: missing plugin `tax_rates`",) * 2,
        ('See "OSError: pool wholly exhausted"', "OSError: pool wholly exhausted"),
        ('OSError: bad option "run in background"', 'OSError: bad option "run…"'),
    ],
)
def test_an_errors_quotes_are_closed(text, label):
    assert [one.label for one in anchors_in(text, SHOP)] == [label]
