"""The sample team's service, small enough to read."""

COMMIT = "91c07de4a8b35f6012cd7e9b04a6f3d8215c7b90"

FILES = {
    "ledger/money.py": '''\
from dataclasses import dataclass


@dataclass(frozen=True)
class Money:
    """An amount in minor units, such as cents."""

    minor: int
    currency: str

    def negated(self) -> "Money":
        return Money(-self.minor, self.currency)
''',
    "ledger/book.py": '''\
from ledger.money import Money


class Book:
    """Rows are added, and never updated."""

    def __init__(self) -> None:
        self.rows: list[tuple[str, Money]] = []

    def move(self, source: str, target: str, amount: Money) -> None:
        """Write the two rows that add up to zero."""
        self.rows += [(source, amount.negated()), (target, amount)]

    def balance(self, account: str) -> int:
        return sum(amount.minor for name, amount in self.rows if name == account)
''',
    "processor/client.py": '''\
import httpx

from ledger.money import Money


def post(action: str, payment_id: str, amount: Money) -> None:
    """Call the card processor. A repeat with the same payment id has no effect."""
    headers = {"Idempotency-Key": f"{action}-{payment_id}"}
    httpx.post(f"https://cards.example.com/{action}", json=vars(amount), headers=headers)
''',
    "payments/service.py": '''\
from ledger.book import Book
from ledger.money import Money
from processor import client


class Payments:
    def __init__(self, book: Book) -> None:
        self.book = book

    def charge(self, payment_id: str, amount: Money) -> None:
        """Take the money from the card, and book it."""
        client.post("charge", payment_id, amount)
        self.book.move("cards", payment_id, amount)

    def refund(self, payment_id: str, amount: Money) -> None:
        # 退款金额不得超过原始扣款金额
        if amount.minor > self.book.balance(payment_id):
            raise ValueError("more than was charged")
        client.post("refund", payment_id, amount)
        self.book.move(payment_id, "cards", amount)
''',
    "payments/api.py": """\
from fastapi import FastAPI

from ledger.book import Book
from ledger.money import Money
from payments.service import Payments

app = FastAPI()
payments = Payments(Book())


@app.post("/payments/{id}/charge")
def charge_card(id: str, amount: Money) -> None:
    payments.charge(id, amount)


@app.post("/payments/{id}/refund")
def refund_card(id: str, amount: Money) -> None:
    payments.refund(id, amount)
""",
    "tests/test_payments.py": """\
from ledger.book import Book
from ledger.money import Money
from payments.service import Payments


def test_charge_is_idempotent(cards):
    payments = Payments(Book())
    payments.charge("p1", Money(500, "EUR"))
    payments.charge("p1", Money(500, "EUR"))
    assert cards.taken == 500
""",
}
