repo: example.com/copperline/ci
time: 2026-05-27T08:15:00-04:00
recalled:
  - CI runs on self-hosted runners.
messages:
  - user: |
      builds failing AGAIN. no space left on device. i cleaned it monday!!
  - command: ./ops/runner df
    ok: true
    output: /var/lib/docker 38% used, inodes 100%
  - assistant: |
      CI runs on self-hosted runners, so this is our disk. There's space but no inodes.
  - command: ./ops/runner count-files
    ok: true
    output: 9.1M files in 2204 dangling node_modules volumes
  - assistant: |
      The runners run out of inodes because every job leaves an anonymous node_modules volume behind.
  - edit: ci/teardown.sh
  - command: ./ops/runner prune-dangling && ./ci/smoke
    ok: true
    output: inodes 6%; build passed; 0 volumes left behind
  - user: |
      ok good. and before you suggest hosted runners, we trialled those in march and they cant reach the licence server, so no
  - assistant: |
      Noted. Should I roll this to all four?
  - user: |
      three. runner-04 was decommissioned last friday
  - command: ./ops/rollout 01 02 03
    ok: true
    output: 3 updated
  - assistant: |
      All three are updated.
memories:
  - type: diagnosis
    text: CI runners ran out of inodes because each job left an anonymous node_modules volume behind.
    quotes:
      - The runners run out of inodes because every job leaves an anonymous node_modules volume behind.
  - type: rejected_approach
    text: Hosted runners were trialled in March and rejected because they cannot reach the licence server.
    quotes:
      - we trialled those in march and they cant reach the licence server, so no
  - type: event
    text: runner-04 was decommissioned on Friday 22 May 2026.
    quotes:
      - runner-04 was decommissioned last friday
