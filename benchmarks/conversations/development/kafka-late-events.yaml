repo: example.com/metrolink/ridership
time: 2026-02-10T14:00:00-05:00
messages:
  - user: |
      The hourly boardings for route 12 are lower than the farebox totals. I suspect the dedupe step, but I have not checked.
  - command: python scripts/audit.py --route 12
    ok: true
    output: deduped=3 dropped_late=1841
  - assistant: |
      Dedupe removes just three. The undercount comes from the ten-minute watermark discarding late taps.
  - user: |
      Ah, that would be it. The older buses have no modem and upload their taps only when they return to the depot at night.
  - assistant: |
      We could widen the watermark to 24 hours, or leave streaming alone and recompute overnight.
  - user: |
      A 24-hour watermark is out; we tried it in the autumn and the state outgrew the disks. Let us go with the second.
  - assistant: |
      So a nightly batch recompute produces the official counts, and the streaming figures are provisional.
  - user: |
      Exactly.
  - edit: dags/recompute_boardings.py
  - command: python scripts/audit.py --route 12 --source batch
    ok: true
    output: 'difference from farebox: 0'
  - assistant: |
      The recomputed counts match the farebox totals.
  - user: |
      Good. Leave the DAG paused until I have had lunch.
memories:
  - type: diagnosis
    text: Hourly boardings were undercounted because the ten-minute watermark discarded late taps.
    quotes:
      - The undercount comes from the ten-minute watermark discarding late taps.
  - type: fact
    text: Older buses have no modem and upload taps only at the depot at night.
    quotes:
      - The older buses have no modem and upload their taps only when they return to the depot at night.
  - type: rejected_approach
    text: A 24-hour watermark was tried and rejected because the state outgrew the disks.
    quotes:
      - A 24-hour watermark is out; we tried it in the autumn and the state outgrew the disks.
  - type: decision
    text: A nightly batch recompute produces the official boarding counts; streaming figures are provisional.
    quotes:
      - a nightly batch recompute produces the official counts, and the streaming figures are provisional
