repo: git.example.com/wrenfield/trail-journal
time: 2026-11-10T16:40:00-08:00
messages:
  - user: |
      So I've been going back and forth on this with the others all morning and I think we finally landed somewhere. When the same journal entry gets edited on two devices we're going to keep both copies and let the person choose, because last-write-wins ate somebody's entire trip report during the beta and I never want to write that apology email again. Can you do the model side? UI can wait.
  - edit: Sources/Sync/Conflict.swift
  - assistant: |
      I added a ConflictCopy record linked to the original entry. How long should unresolved copies live?
  - user: |
      Let's purge them after 30 days.
  - edit: Sources/Sync/Purge.swift
  - user: |
      Hmm, actually no, forget the 30 days, take that out. I need to ask the others, I don't know what we want there.
  - command: git restore Sources/Sync/Purge.swift
    ok: true
    output: restored
  - assistant: |
      Removed. I'm adding a debug log of both versions when a conflict happens.
  - user: |
      Only the ids, please! Entry text and coordinates can't ever go to logs or analytics, we promise that in the privacy policy.
  - edit: Sources/Sync/Conflict.swift
  - command: swift test
    ok: true
    output: Executed 73 tests, with 0 failures
  - assistant: |
      It logs ids only. I couldn't trigger a real conflict in the simulator, though.
  - user: |
      Yeah you won't, the sync entitlement is only on the device provisioning profile so simulator builds quietly use a local stub. I'll try with my two phones tonight.
memories:
  - type: decision
    text: Sync conflicts on a journal entry keep both copies for the user to choose, because last-write-wins lost data in the beta.
    quotes:
      - When the same journal entry gets edited on two devices we're going to keep both copies and let the person choose
  - type: constraint
    text: Entry text and coordinates must never go to logs or analytics, as the privacy policy promises.
    quotes:
      - Entry text and coordinates can't ever go to logs or analytics, we promise that in the privacy policy.
  - type: fact
    text: Simulator builds silently use a local sync stub; real sync works only on devices.
    quotes:
      - the sync entitlement is only on the device provisioning profile so simulator builds quietly use a local stub
