repo: example.com/boxhop/shipping
time: 2026-12-01T15:10:00-08:00
recalled:
  - Weights are stored in grams.
messages:
  - user: |
      add saturday delivery as an option
  - edit: lib/shipping/options.ex
  - assistant: |
      Added. Weights are stored in grams, so the surcharge bands use grams too.
  - command: mix test --include carrier
    ok: false
    output: '1 failure: expected 18.40, got 9.99'
  - assistant: |
      The carrier test gets 9.99. I may have the wrong service code.
  - user: |
      nah the carrier sandbox quotes 9.99 for literally everything, just assert the code
  - edit: test/carrier_test.exs
  - command: mix test --include carrier
    ok: true
    output: 58 tests, 0 failures
  - assistant: |
      Passing.
  - user: |
      label it "Saturday" not "Weekend"
  - edit: lib/shipping_web/labels.ex
  - assistant: |
      Done. Merge it?
  - user: |
      yes, squeaking in, holiday code freeze runs dec 4 to jan 5
  - command: gh pr merge --squash
    ok: true
    output: merged
  - assistant: |
      Merged.
memories:
  - type: fact
    text: The carrier's sandbox quotes 9.99 for every request.
    quotes:
      - the carrier sandbox quotes 9.99 for literally everything
  - type: event
    text: The holiday code freeze runs from 4 December 2026 to 5 January 2027.
    quotes:
      - holiday code freeze runs dec 4 to jan 5
