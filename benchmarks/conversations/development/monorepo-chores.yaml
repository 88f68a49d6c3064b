repo: example.com/quillpay/mono
time: 2026-11-17T14:00:00+00:00
recalled:
  - Amounts are stored as integer minor units.
messages:
  - user: |
      add a refund_reason col, nullable text
  - edit: services/ledger/migrations/0113.sql
  - assistant: |
      Added. Amounts are stored as integer minor units, so nothing changes there.
  - user: |
      expose it in the api too
  - edit: packages/client/src/types.ts
  - command: make check
    ok: false
    output: client types differ from schema
  - user: |
      yeah packages/client is generated from openapi.yaml, hand edits get overwritten. make gen
  - edit: openapi.yaml
  - command: make gen check
    ok: true
    output: ok
  - assistant: |
      Regenerated, and the check passes.
  - user: |
      also typo on the refunds page, "recieved"
  - edit: apps/web/Refunds.tsx
  - assistant: |
      Fixed. There's a similar one in the fraud rules' messages.
  - user: |
      leave it, ill tell them. services/fraud belongs to the risk team in Lisbon
  - assistant: |
      Left as is.
  - user: |
      skip e2e this once, im in a hurry
  - command: make unit
    ok: true
    output: 340 passed
  - assistant: |
      Unit tests pass.
  - user: |
      👍
memories:
  - type: fact
    text: packages/client is generated from openapi.yaml with make gen, and hand edits are overwritten.
    quotes:
      - packages/client is generated from openapi.yaml, hand edits get overwritten
  - type: fact
    text: services/fraud is owned by the risk team in Lisbon.
    quotes:
      - services/fraud belongs to the risk team in Lisbon
