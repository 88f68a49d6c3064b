repo: example.com/aquavane/pumpctl
time: 2026-02-16T07:50:00+01:00
recalled:
  - The controller runs FreeRTOS on a Cortex-M4.
messages:
  - user: |
      I should like to add remote firmware updates. Before you begin, note that the installed units are on satellite plans capped at 5 MB a month.
  - assistant: |
      The controller runs FreeRTOS on a Cortex-M4 and the image is about 900 KB. Full images would be simplest; binary deltas are typically far smaller.
  - user: |
      Telemetry already uses most of the allowance, so we shall ship updates as deltas. Please start with the download task.
  - edit: ota/fetch.c
  - command: make test
    ok: true
    output: 31 tests, 0 failures
  - assistant: |
      The download resumes after an interruption. Erasing a sector takes up to two seconds, so I paused the watchdog around it.
  - user: |
      Please reverse that. Our safety certification depends on the watchdog running at all times, without exception.
  - edit: ota/flash.c
  - command: make test
    ok: true
    output: 32 tests, 0 failures
  - assistant: |
      The erase now runs in small pages, feeding the watchdog between them.
  - user: |
      Much better. I did wonder whether Rust would have spared us some of this.
  - assistant: |
      Not this part; it's a timing matter.
  - user: |
      Quite. That will do for today.
memories:
  - type: fact
    text: Installed pump units use satellite plans capped at 5 MB a month.
    quotes:
      - the installed units are on satellite plans capped at 5 MB a month
  - type: decision
    text: Firmware updates are shipped as deltas, because telemetry uses most of the data allowance.
    quotes:
      - we shall ship updates as deltas
  - type: constraint
    text: The watchdog must run at all times, as the safety certification depends on it.
    quotes:
      - Our safety certification depends on the watchdog running at all times, without exception.
