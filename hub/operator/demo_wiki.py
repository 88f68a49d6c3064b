"""The sample team's handbook, as an Obsidian vault would hold it."""

NAME = "Payments handbook"

PAGES = {
    "Start here.md": """\
---
aliases: [Home]
---
# Start here

The payments service charges cards, keeps the [[Ledger]] and pays merchants out.

- New to the team: read the [[Ledger]], then [[Refunds]].
- On call: [[Settlement runbook]] and [[Paging]].
- Shipping a change: [[Releases]].
""",
    "Systems/Ledger.md": """\
---
aliases: [The books]
tags: [ledger, architecture]
---
# Ledger

Each movement of money is two rows that add up to zero. Rows are never updated.

## Accounts

| Account | Holds |
|---|---|
| `merchant:pending` | Charges that the bank has not settled |
| `merchant:available` | What the next payout sends |
| `harbor:fees` | Our share |

## Corrections

A mistake is undone by a reversing pair, as [[Refunds]] are.

> [!warning] Never edit a row
> The [[Settlement runbook#Reconciling|nightly reconciliation]] compares running totals.
""",
    "Systems/Refunds.md": """\
# Refunds

A refund reverses all or part of a charge in the [[Ledger]]. #ledger

## Deadline

Card networks accept a refund for 180 days after the charge. Later ones go by bank transfer.

## Disputes

A disputed charge cannot be refunded until the dispute closes. See [[Chargebacks]].
""",
    "Operations/Settlement runbook.md": """\
---
tags: [runbook, ledger]
---
# Settlement runbook

The bank publishes one settlement file for each currency on every working day.

## A file is missing

1. Look for a bank holiday in that currency's country.
2. Ask the bank's operations desk to publish the file again.
3. After two working days, follow [[Paging#Escalating]].

## Reconciling

The file's total must equal that day's movement out of `merchant:pending` in [[The books]].
""",
    "Operations/Paging.md": """\
---
tags: [runbook]
---
# Paging

The rota changes on Tuesday at 10:00 UTC. Acknowledge a page within five minutes.

## Escalating

If merchants cannot charge cards, wake the second responder at once. Otherwise wait 30 minutes.
""",
    "Operations/Releases.md": """\
# Releases

A release goes to one canary instance for 20 minutes before it reaches the rest. #runbook

## Freezes

Nothing is released in the last week of November. An exception needs whoever is on [[Paging|call]].
""",
}
