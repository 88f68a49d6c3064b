import pytest

from hub.text.identifiers import identifiers, look_alike


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("See PAY-12, CVE-2024-3094 and #77.", "pay-12 cve-2024-3094 #77"),
        ("issue #4821", "#4821 4821"),
        ("ECONNRESET, then SIGKILL, then TS2345", "econnreset sigkill ts2345"),
        ("call `getUser()` or __init__ or IOError", "getuser __init__ ioerror"),
        (
            r"src\ledger\post_all.py:12",
            "src/ledger/post_all.py ledger/post_all.py post_all.py post_all",
        ),
        ("jobs::run in v1.4.2 at 4be1f0a", "jobs::run v1.4.2 4be1f0a"),
        ("报错ＥＲＲ＿ＯＮＥ了", "err_one"),
        ("A well-known 4-year-old and/or 10000 users, e.g. in 2024. It's 3.5 ERROR", ""),
    ],
)
def test_what_counts_as_one(text, found):
    assert identifiers(text) == found.split()


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("pay-12", "pay-2100", True),
        ("err_settle_timeout", "err_settle_refused", True),
        ("pay-12", "ops-7", False),
        ("applyrefund", "apply_refund", False),
        ("ledger.py", "mailer.py", False),
    ],
)
def test_look_alikes(one, other, alike):
    assert look_alike(one, other) == alike
