import pytest

from hub.text.rewording import additions, outline


def covers(shorter, longer):
    return additions(outline(shorter), outline(longer)) is not None


@pytest.mark.parametrize(
    ("shorter", "longer"),
    [
        ("Secrets live in Vault.", "Our secrets are stored in Vault"),
        ("Use pnpm for installing the web packages.", "Use pnpm for installing web packages here."),
        ("退款金额不得超过扣款金额。", "退款的金额不得超过原始扣款金额"),
    ],
)
def test_the_same_claim(shorter, longer):
    assert covers(shorter, longer)


@pytest.mark.parametrize(
    "pair",
    [
        "Workers {} write to the billing ledger table|can|cannot",
        "Workers {} write to the billing ledger table|do|don't",
        "Workers may {} write to the billing ledger table||not",
        "Turn debug logging {} in the payments worker|on|off",
        "Sync records {}|from Salesforce to Postgres|to Salesforce from Postgres",
        "Alert when the queue is {} 10 deep|<|>",
        "The parser is written in {}|C++|C#",
        "The parser is written in {} for speed|C|C++",
        "Releases need Ada {} Ben|and|or",
        "Customer data stays in the {} cluster|EU|US",
        "Run the long reports {} the replica|on|except on",
        "The offset of the clock is {} seconds|5|-5",
        "Database failover goes to zone {}.|A|B",
        "Failover goes to zone {} at night|A|B",
        "Release builds {} be signed by QA|must|may",
        "The billing service {} hosted on Heroku|is|was",
        "Refund all orders where status {} paid|!=|=",
        "{}|Migrate, deploy, snapshot|Snapshot, migrate, deploy",
        "生产环境{}允许直接修改数据库||不",
    ],
)
def test_different_claims(pair):
    text, one, other = pair.split("|")
    assert not covers(text.format(one), text.format(other))
    assert not covers(text.format(other), text.format(one))
