repo: git.example.com/copperpot/storefront
time: 2026-03-31T14:14:00-04:00
recalled:
  - End-to-end tests select elements by data-testid, never by CSS class.
  - Use pnpm, not npm.
messages:
  - user: |
      checkout.spec failed once on my PR, can you see if its real
  - command: pnpm playwright test checkout --repeat-each 20
    ok: true
    output: 20 passed
  - assistant: |
      It passed 20 times here. My guess is a race with the address autocomplete, but I have no evidence for that.
  - user: |
      could be the runner was just overloaded?
  - assistant: |
      That's possible too. The failed run saved no trace, so I can't tell which.
  - user: |
      meh. rerun it and skip the slow suite this once
  - command: gh workflow run e2e.yml -f slow=false
    ok: true
    output: queued
  - user: |
      while we wait add a test for the coupon box. testids not classes, like usual
  - edit: e2e/coupon.spec.ts
  - command: pnpm playwright test coupon
    ok: true
    output: 2 passed
  - assistant: |
      Added two tests. They select by data-testid, per the project rule, and I ran them with pnpm.
  - user: |
      cool, ci went green too
memories: []
