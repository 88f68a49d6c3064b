repo: example.com/emberforge/skiff
time: 2026-09-14T19:45:00-03:00
messages:
  - user: |
      boats desync after like 2 min in multiplayer
  - assistant: |
      You're running lockstep over the built-in physics. I'll compare state hashes from the two recordings.
  - command: python tools/diff_replay.py win.rep mac.rep
    ok: true
    output: 'first divergence tick 7104: buoyancy 0.41230002 vs 0.41229999; inputs identical'
  - assistant: |
      The inputs are identical; the desync is floating-point physics diverging between Windows and macOS.
  - user: |
      yep confirmed, win vs win ran 30 min clean. ugh
  - assistant: |
      Two options: rewrite the physics in fixed point, or have the host simulate and send snapshots.
  - user: |
      fixed point is a no, thats months of work and theres two of us. host authoritative with snapshots it is
  - edit: net/session.gd
  - edit: net/snapshot.gd
  - command: godot --headless -s tests/run.gd
    ok: true
    output: 21 passed
  - assistant: |
      Snapshots are working. I could add prediction next.
  - user: |
      after. demo build is due to the publisher on oct 9 so menus first. my brother says we should add sharks btw
  - assistant: |
      Menus first. Which one?
  - user: |
      lobby, tomorrow tho
memories:
  - type: diagnosis
    text: Multiplayer desync came from floating-point physics diverging between Windows and macOS under lockstep.
    quotes:
      - the desync is floating-point physics diverging between Windows and macOS
  - type: rejected_approach
    text: Fixed-point physics was rejected as months of work for a team of two.
    quotes:
      - fixed point is a no, thats months of work and theres two of us
  - type: decision
    text: Multiplayer is host-authoritative with snapshots.
    quotes:
      - host authoritative with snapshots it is
  - type: event
    text: The demo build is due to the publisher on 9 October 2026.
    quotes:
      - demo build is due to the publisher on oct 9
