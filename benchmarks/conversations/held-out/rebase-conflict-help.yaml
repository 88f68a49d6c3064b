repo: git.example.com/pinecrest/bookings
time: 2026-09-03T17:20:00+01:00
messages:
  - user: |
      help, im mid rebase and i think i broke everything
  - command: git status --short
    ok: true
    output: UU src/calendar.ts
  - assistant: |
      Nothing is lost. There is one conflict, in calendar.ts: main renamed a variable on the same line you changed.
  - user: |
      keep mine but with their name. DO NOT push, i want to read it first
  - edit: src/calendar.ts
  - command: git add src/calendar.ts && GIT_EDITOR=true git rebase --continue
    ok: true
    output: Successfully rebased
  - command: npm test
    ok: false
    output: 'ReferenceError: slotLen is not defined'
  - assistant: |
      That failed because I missed one use of the old name. Fixing it.
  - edit: src/calendar.ts
  - command: npm test
    ok: true
    output: 140 passed
  - user: |
      i always get ours and theirs backwards
  - assistant: |
      During a rebase, "ours" is the branch you're rebasing onto and "theirs" is your own commit, so the confusion is common.
  - user: |
      cursed. ok read it, go ahead and push
  - command: git commit -a --amend --no-edit && git push --force-with-lease
    ok: true
    output: forced update
  - assistant: |
      Pushed.
memories: []
