repo: example.com/orbitdb/handbook
time: 2026-02-25T16:00:00+00:00
messages:
  - user: |
      Here are the notes from this morning's docs meeting. Please do the action item at the bottom.

      Attendees: Mara, Joel, Tunde

      Agreed
      - The handbook uses American spelling from now on, to match the product UI.
      - We publish docs for the latest two major versions only; nobody has time to backport further.

      Discussed, no conclusion
      - Joel thinks we should drop the PDF export. Tunde wants download figures first.
      - Video tutorials? Possibly next year.

      Action
      - Fix the spelling in guides/backup.md. Leave the screenshots alone in this pass.
  - assistant: |
      I'll go through that page.
  - edit: guides/backup.md
  - command: make linkcheck
    ok: false
    output: 'guides/backup.md: anchor #initialise-a-store not found (referenced from 2 pages)'
  - assistant: |
      Respelling a heading changed its anchor. I can update the two links or keep the old anchor.
  - user: |
      Keep it. Published anchors must never change, because the CLI prints them in its error messages.
  - edit: guides/backup.md
  - command: make linkcheck
    ok: true
    output: 0 broken links
  - assistant: |
      Done; the heading is respelled and keeps its old anchor.
  - user: |
      Lovely, thank you.
memories:
  - type: decision
    text: The handbook uses American spelling, to match the product UI.
    quotes:
      - The handbook uses American spelling from now on
  - type: decision
    text: Docs are published only for the latest two major versions, as nobody has time to backport further.
    quotes:
      - We publish docs for the latest two major versions only
  - type: constraint
    text: Published anchors must never change, because the CLI prints them in error messages.
    quotes:
      - Published anchors must never change, because the CLI prints them in its error messages.
