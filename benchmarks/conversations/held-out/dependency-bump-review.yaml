repo: git.example.com/juniperline/rider-app
time: 2026-11-18T12:30:00+00:00
recalled:
  - Releases go out on Tuesdays.
messages:
  - user: |
      bot opened a bump for the date lib, safe? notes:
      ## 4.2.1
      - Fixed: parse() threw on leap seconds because of an off-by-one
      - Contributors must now sign their commits
      - We have decided to drop the legacy docs site
  - command: flutter test
    ok: true
    output: All tests passed!
  - assistant: |
      It's a patch release with one parsing fix, and our tests pass. The other two notes only concern the library's own project.
  - user: |
      do we have to do anything about the signing thing
  - assistant: |
      No, that applies to people contributing to the library.
  - user: |
      k merge
  - command: gh pr merge 377 --squash
    ok: true
    output: merged
  - assistant: |
      Merged. Releases go out on Tuesdays, so it will be in the next one.
  - user: |
      ta. brb coffee
memories: []
