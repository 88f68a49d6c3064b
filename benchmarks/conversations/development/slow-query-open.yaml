repo: example.com/tallybook/reports
time: 2026-09-03T16:45:00+02:00
messages:
  - user: |
      monthly report took 40s for someone this morning. usually 2
  - command: make explain REPORT=monthly
    ok: true
    output: 'Execution Time: 1840 ms'
  - assistant: |
      It's fast now. Stale statistics after an import might have caused a bad plan.
  - user: |
      could it be the backup? no idea when that runs
  - assistant: |
      It could. I can't tell without logs from that time.
  - user: |
      dmitri always says its the orm
  - assistant: |
      The query is hand-written, so probably not here. A materialised view would be one precaution.
  - user: |
      if it kept happening i guess we'd want a replica or something
  - assistant: |
      Perhaps, though one slow run isn't much to go on.
  - user: |
      yeah leave it. print the timing on my local for now
  - edit: reports/monthly.py
memories: []
