repo: git.example.com/mothlight/cavern
time: 2026-06-06T22:31:00-07:00
messages:
  - user: |
      ok so the grappling hook. i spent the whole weekend on a chain of pinjoints and its a dead end, the thing explodes as soon as the player is heavier than the links, no amount of substeps helped. so thats in the bin. what else is there
  - assistant: |
      Two options: a Verlet rope we simulate ourselves, or a single distance constraint with a purely cosmetic rope. Verlet can wrap around corners; the constraint is simpler.
  - user: |
      wrapping is like the entire point of world 3 lol. verlet it is
  - edit: player/rope.gd
  - command: godot --headless -s tests/run.gd
    ok: true
    output: 44 passed
  - assistant: |
      The rope has 24 segments and steps in _process.
  - user: |
      move that to _physics_process, ghosts are just recorded inputs played back so anything tied to framerate desyncs them
  - edit: player/rope.gd
  - assistant: |
      Moved.
  - user: |
      make it bright pink for a sec so i can see it against the rocks
  - edit: player/rope.tscn
  - user: |
      oh thats so good. wonder if we should let you cut it. eh, maybe someday. ok colour back
  - edit: player/rope.tscn
  - assistant: |
      The original colour is back.
memories:
  - type: rejected_approach
    text: 'A chain of pin joints for the grappling rope was abandoned: it explodes when the player is heavier than the links, regardless of substeps.'
    quotes:
      - a chain of pinjoints and its a dead end, the thing explodes as soon as the player is heavier than the links
  - type: decision
    text: The grappling rope uses Verlet simulation because world 3 needs it to wrap around corners.
    quotes:
      - wrapping is like the entire point of world 3 lol. verlet it is
  - type: constraint
    text: Ghosts replay recorded inputs, so gameplay simulation must run in _physics_process, independent of frame rate.
    quotes:
      - ghosts are just recorded inputs played back so anything tied to framerate desyncs them
