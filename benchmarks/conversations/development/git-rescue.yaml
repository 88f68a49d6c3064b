time: 2026-03-03T23:10:00-08:00
messages:
  - user: |
      help
      ```
      You are in 'detached HEAD' state.
      hint: You must edit all merge conflicts and then
      hint: mark them as resolved using git add
      ```
  - assistant: |
      You're partway through a rebase. Do you want to finish it or back out?
  - user: |
      back out. do NOT lose my changes
  - command: git diff > ../rescue.patch && git rebase --abort
    ok: true
    output: done
  - assistant: |
      You're back on your branch, and the half-resolved state is saved in ../rescue.patch.
  - user: |
      some blog said you should never rebase, i see why
  - assistant: |
      It's fine on your own branches, just confusing when it stops midway.
  - user: |
      official policy: git is banned, we email zip files now
  - assistant: |
      final_v2_REAL.zip it is.
  - user: |
      lol night
memories: []
