repo: example.com/larkshop/storefront
time: 2026-01-13T10:12:00+00:00
messages:
  - user: |
      two customers got charged twice yesterday, can u look
      ```
      14:02:11 POST /hooks/pay evt_81f 200 10412ms
      14:02:21 POST /hooks/pay evt_81f 200 388ms
      14:02:22 WARN order 5531 already has a capture
      ```
  - assistant: |
      It could be a double click on the pay button. I'll check whether it disables on submit.
  - command: rg -n disabled app/checkout/PayButton.tsx
    ok: true
    output: '31: disabled={pending}'
  - assistant: |
      It does, so that isn't it. The same event id arrives twice, ten seconds apart.
  - user: |
      oh right the psp resends any webhook we dont ack within 10s. bit us at launch too
  - assistant: |
      Then the double charge comes from the handler rendering the receipt PDF before it acks, so the resent event is captured again. I could dedupe with a Redis lock or a unique index.
  - user: |
      not redis, ours evicts keys under load so locks just vanish. dedupe with a unique index on event id
  - edit: db/migrations/0042_webhook_events.sql
  - edit: app/hooks/pay.ts
  - command: pnpm vitest run hooks
    ok: true
    output: 9 passed, including "slow receipt + redelivery captures once"
  - assistant: |
      The new test replays a redelivery during a slow receipt and sees one capture.
  - user: |
      nice. dont push yet i wanna read it
  - assistant: |
      It's uncommitted in your working tree.
memories:
  - type: fact
    text: The payment provider resends any webhook that is not acknowledged within 10 seconds.
    quotes:
      - the psp resends any webhook we dont ack within 10s
  - type: diagnosis
    text: Double charges came from the webhook handler rendering the receipt PDF before acknowledging, so the resent event was captured again.
    quotes:
      - the double charge comes from the handler rendering the receipt PDF before it acks, so the resent event is captured again
  - type: rejected_approach
    text: Redis locks were rejected for webhook deduplication because that Redis evicts keys under load.
    quotes:
      - not redis, ours evicts keys under load so locks just vanish
  - type: decision
    text: Payment webhooks are deduplicated with a unique index on the event id.
    quotes:
      - dedupe with a unique index on event id
