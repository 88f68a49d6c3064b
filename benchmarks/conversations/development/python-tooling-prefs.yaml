time: 2026-05-12T20:00:00+01:00
messages:
  - user: |
      quick script to rename my photos by exif date
  - assistant: |
      First run `pip install pillow`. Before the script, some background: EXIF stores three timestamps, which differ in subtle ways, and cameras disagree about time zones...
  - user: |
      i use uv for everything python, dont give me pip commands. and in general give me the code first and explain after
  - edit: rename.py
  - assistant: |
      `uv run rename.py ~/Pictures/trip`

      It reads DateTimeOriginal and adds a counter on collisions.
  - user: |
      dry run first, dont actually move anything
  - command: uv run rename.py ~/Pictures/trip --dry-run
    ok: true
    output: 212 would be renamed, 3 without a date
  - assistant: |
      212 would be renamed; three have no date.
  - user: |
      skip those 3, go
  - command: uv run rename.py ~/Pictures/trip
    ok: true
    output: 212 renamed
memories:
  - type: preference
    text: The user uses uv for all Python work and does not want pip commands.
    quotes:
      - i use uv for everything python, dont give me pip commands
  - type: preference
    text: The user wants code first and the explanation afterwards.
    quotes:
      - in general give me the code first and explain after
