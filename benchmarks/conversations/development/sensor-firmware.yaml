repo: example.com/fieldnode/firmware
time: 2026-01-27T08:05:00+01:00
recalled:
  - The firmware is built with Zephyr and west.
messages:
  - user: |
      Good morning. I would like to add buffering of readings for when the radio link is down. Please propose something before you write it.
  - assistant: |
      As I recall, this builds with Zephyr and west. The simplest option is a linked list that grows with k_malloc and drains on reconnect.
  - user: |
      I am afraid that will not pass review; we allow no heap allocation after boot anywhere in this firmware. What about the flash?
  - assistant: |
      LittleFS would give wear levelling, or I can write a raw ring of fixed records.
  - user: |
      We had LittleFS on the prototype and took it out, as mounting took four seconds and ate the battery budget. So the offline buffer will be a raw ring in flash. Bear in mind that the rev B boards, which are most of the fleet, have only 512 KB of external flash.
  - edit: src/store/ring.c
  - command: west twister -T tests/ring
    ok: false
    output: 'ring.c:58: error: ''hdr'' undeclared'
  - edit: src/store/ring.c
  - command: west twister -T tests/ring
    ok: true
    output: 6 of 6 test cases passed
  - assistant: |
      The ring is in and its six tests pass, including wraparound.
  - user: |
      Thank you. Could we compress the records one day, do you think?
  - assistant: |
      Delta encoding might halve them, but I haven't measured it.
  - user: |
      Another time, then.
memories:
  - type: constraint
    text: The firmware allows no heap allocation after boot.
    quotes:
      - we allow no heap allocation after boot anywhere in this firmware
  - type: rejected_approach
    text: LittleFS was removed after the prototype because mounting took four seconds and used up the battery budget.
    quotes:
      - We had LittleFS on the prototype and took it out, as mounting took four seconds and ate the battery budget.
  - type: decision
    text: Readings are buffered offline in a raw ring in flash.
    quotes:
      - the offline buffer will be a raw ring in flash
  - type: fact
    text: Rev B boards, most of the fleet, have only 512 KB of external flash.
    quotes:
      - the rev B boards, which are most of the fleet, have only 512 KB of external flash
