repo: git.example.com/voltaine/ingest
time: 2026-01-13T10:30:00+05:30
messages:
  - user: |
      Hi, kindly add a field `firmware_rev` to the MeterReading schema, and also remove `legacy_zone` as we are not using it.
  - edit: schemas/meter_reading.avsc
  - command: make schema-check
    ok: false
    output: 'INCOMPATIBLE: billing-export reader requires legacy_zone'
  - assistant: |
      The billing export still reads legacy_zone.
  - user: |
      Oh sorry, my mistake, please put it back. Actually that consumer belongs to the Settlements team, any removal or rename in this schema needs their sign-off first.
  - edit: schemas/meter_reading.avsc
  - command: make schema-check
    ok: true
    output: COMPATIBLE
  - assistant: |
      Restored, and firmware_rev is optional with a null default.
  - user: |
      Good. One more doubt, the dashboard is showing average 65535 for some feeders, can you filter the same? The older meters send 65535 when they have no reading, it is not a real value.
  - edit: jobs/feeder_avg.py
  - command: pytest -q
    ok: true
    output: 64 passed
  - assistant: |
      Those values now become null before averaging. Should I replay the topic to fix past averages?
  - user: |
      Yes do for last 2 days only, that is enough for today's review.
  - command: python jobs/replay.py --days 2
    ok: true
    output: replayed 9.1M records
  - assistant: |
      The replay has finished.
memories:
  - type: constraint
    text: Removing or renaming a MeterReading schema field needs sign-off from the Settlements team, which owns the billing-export consumer.
    quotes:
      - any removal or rename in this schema needs their sign-off first
  - type: fact
    text: Older meters send 65535 to mean no reading; it is not a real value.
    quotes:
      - The older meters send 65535 when they have no reading, it is not a real value.
