"""The sample team's knowledge. The company, its people and its systems are made up."""

from typing import Any

REPO = "git@git.example.com:harbor/payments.git"

PEOPLE = {"maya": "admin", "tomas": "reviewer", "wei": "member", "noor": "member"}

AGENTS = {
    "Builder": ("wei", "Implements features and fixes in the payments service."),
    "Code Reviewer": ("tomas", "Reviews pull requests against the team's decisions."),
    "On-call": ("noor", "Diagnoses alerts and drafts incident notes."),
}

# Agent, type, text, scope, evidence.
APPROVED = [
    (
        "Builder",
        "decision",
        "Money is stored as integer minor units with an ISO 4217 currency code, never as a float.",
        {"repo": REPO},
        ("commit", "4be1f0a"),
    ),
    (
        "Builder",
        "constraint",
        "Every call to the card processor must carry an idempotency key made of the payment id.",
        {"repo": REPO, "path": "processor/"},
        ("test", "test_charge_is_idempotent"),
    ),
    (
        "Code Reviewer",
        "rejected_approach",
        "Redis Streams was rejected for the ledger outbox: a failover lost acknowledged events. "
        "The outbox is a Postgres table.",
        {"repo": REPO},
        ("issue", "PAY-412"),
    ),
    (
        "On-call",
        "diagnosis",
        "ERR_SETTLE_TIMEOUT around 02:00 UTC means that the bank's SFTP window has closed. "
        "The job recovers on its next run, so do not requeue it by hand.",
        {"environment": "production"},
        ("issue", "INC-88"),
    ),
    ("Builder", "fact", "Webhook deliveries are retried 5 times before they are parked.", {}, None),
    ("On-call", "fact", "Deploy manifests live in deploy/live/.", {"repo": REPO}, None),
    ("Builder", "constraint", "退款金额不得超过原始扣款金额，部分退款必须逐笔记账。", {}, None),
]

WAITING = [
    (
        "Builder",
        "fact",
        "Deploy manifests live in deploy/prod/.",
        {"repo": REPO},
        ("commit", "91c07de"),
    ),
    (
        "On-call",
        "diagnosis",
        "A spike of 409s from the ledger follows a replica lagging by more than 30 seconds. "
        "Check replication before restarting anything.",
        {"environment": "production"},
        ("url", "https://status.example.com/incidents/97"),
    ),
    (
        "Code Reviewer",
        "constraint",
        "A migration that adds an index to the payments table must build it concurrently.",
        {"repo": REPO, "path": "**/migrations/*.py"},
        ("issue", "PAY-530"),
    ),
    (
        "Builder",
        "constraint",
        "Migrations that add an index to the payments table must build the index concurrently.",
        {"repo": REPO, "path": "**/migrations/*.py"},
        ("commit", "c52a9e1"),
    ),
]

# Name, agent, query, scope, and how the memories start that must come.
QUERIES = [
    (
        "Where manifests live",
        "Builder",
        "Where do the deploy manifests live?",
        {"repo": REPO},
        ["Deploy manifests live in deploy/live/"],
    ),
    (
        "Settlement timeout",
        "On-call",
        "Should I requeue the job after ERR_SETTLE_TIMEOUT?",
        {"environment": "production"},
        ["ERR_SETTLE_TIMEOUT"],
    ),
    (
        "Ledger conflicts",
        "On-call",
        "There is a spike of 409s from the ledger",
        {"environment": "production"},
        ["A spike of 409s"],  # fails until its proposal is approved
    ),
    ("Off topic", "Builder", "Suggest a name for my cat", {}, []),
]

CONVERSATION = [
    ("user", "The nightly reconciliation took 50 minutes again. Can you see why?"),
    ("assistant", "It loads every payment of the day through the ORM, one query a merchant."),
    (
        "user",
        "We tried caching merchant balances in memory but the numbers drifted after refunds. "
        "We decided to run reconciliation as one SQL statement per currency because the "
        "database can do the sums itself.",
    ),
    ("assistant", "I rewrote it that way. It now takes 4 minutes on yesterday's data."),
    ("user", "Good. We must never log full card numbers, even at debug level."),
]

# The admin's own past, by title: how many days ago, and what was said, run and edited.
HISTORY: dict[str, tuple[int, list[tuple[Any, ...]]]] = {
    "Refunds time out": (
        9,
        [
            ("user", "Fix PAY-611: partial refunds time out for our largest merchants."),
            ("command", "pytest tests/refunds", False, "LockNotAvailable: could not obtain lock"),
            ("assistant", "They wait for a lock. Shall I raise the lock timeout?"),
            (
                "user",
                "We tried raising the lock timeout but the queue got too long. "
                "We decided to lock only the payment in `apply_refund` because refunds of "
                "different payments never touch the same rows.",
            ),
            ("assistant", "Refunds time out because `apply_refund` locks the merchant's row."),
            ("edit", "refunds/apply.py", True, ""),
            ("command", "pytest tests/refunds", True, "31 passed"),
            ("assistant", "Refunds now lock one payment. The tests pass."),
            ("user", "We must always lock payments in order of id. I prefer small commits."),
        ],
    ),
    "Release the refund fix": (
        8,
        [
            ("user", "Release version 3.8.1 to staging, with the fix for PAY-611."),
            ("command", "docker build -t harbor/payments:3.8.1 .", True, ""),
            ("command", "docker push harbor/payments:3.8.1", True, ""),
            ("command", "helm upgrade payments deploy/live --set tag=3.8.1", True, "deployed"),
            ("command", "kubectl rollout status deploy/payments", True, "successfully rolled out"),
            ("assistant", "3.8.1 is on staging. To go back, run `helm rollback payments`."),
            ("user", "Thanks. We must never release during the settlement window."),
        ],
    ),
}

SKILLS = {
    "release-checklist": """---
name: release-checklist
description: Steps to release the payments service. Use before deploying to production.
---
# Releasing the payments service

1. Check that `make test` passes on the release commit.
2. Run pending migrations on staging, and wait for the replicas to catch up.
3. Deploy to one canary and watch the **charge success rate** for ten minutes.
4. Roll out to the rest, then post the version in the release channel.

| Signal | Roll back when |
|---|---|
| Charge success rate | below 98% for five minutes |
| p95 latency | above 800 ms |
""",
    "incident-notes": """---
name: incident-notes
description: How to write up an incident. Use after an outage or a page has been resolved.
---
# Writing incident notes

Start with what customers saw, and for how long. Then give the timeline in UTC, the cause, and
one owner for each follow-up. Name systems, not people.
""",
}

WAITING_SKILL = {
    "chargeback-triage": """---
name: chargeback-triage
description: Gather the evidence for a card dispute. Use when a chargeback notice arrives.
---
# Chargeback triage

1. Find the payment by the processor's reference.
2. Collect the receipt, the delivery confirmation and any refund.
3. Answer within seven days; after that the dispute is lost by default.
""",
}
