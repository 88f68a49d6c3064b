repo: example.com/gridwise/billing-data
time: 2026-01-29T13:30:00+00:00
messages:
  - user: |
      I am reviewing the consumption model, and some households appear to use negative electricity. Would you investigate?
  - command: dbt show -s audit_negative
    ok: true
    output: 3112 rows, all with tariff_code starting EX
  - assistant: |
      All of them have tariff codes beginning EX. I'd guess these are meter resets, and would clamp them to zero.
  - user: |
      Please don't. I had forgotten: the EX tariffs are solar households, and a negative reading there means export to the grid.
  - assistant: |
      Then I can split the figure into separate import and export columns.
  - user: |
      Yes. We will model import and export as two non-negative columns, since they are priced differently.
  - edit: models/marts/consumption.sql
  - command: dbt build -s consumption
    ok: true
    output: PASS=9 ERROR=0
  - assistant: |
      Built. The raw table also has 40 duplicate rows; shall I delete them?
  - user: |
      Filter them downstream. The raw schema is append-only, as the regulator can ask to see exactly what we received.
  - edit: models/staging/stg_readings.sql
  - assistant: |
      They're filtered in staging.
memories:
  - type: fact
    text: EX tariffs are solar households, for which a negative reading means export to the grid.
    quotes:
      - the EX tariffs are solar households, and a negative reading there means export to the grid
  - type: decision
    text: Import and export are modelled as two non-negative columns, because they are priced differently.
    quotes:
      - We will model import and export as two non-negative columns
  - type: constraint
    text: The raw schema is append-only, because the regulator can ask to see exactly what was received.
    quotes:
      - The raw schema is append-only, as the regulator can ask to see exactly what we received.
