repo: example.com/mossgate/hopper
time: 2026-05-15T18:00:00+01:00
messages:
  - user: |
      jump is higher on my new monitor?? same build
  - command: rg -n "velocity.y" src/player.lua
    ok: true
    output: '88: velocity.y = velocity.y + GRAVITY * dt; 93: if held then velocity.y = velocity.y - 4 end'
  - assistant: |
      Jump height depends on refresh rate because the hold boost is added per frame without dt. I can scale it or use a fixed step.
  - user: |
      fixed 120hz step for all the physics, speedrunners need it identical everywhere
  - edit: src/main.lua
  - edit: src/player.lua
  - command: busted spec/jump_spec.lua
    ok: true
    output: apex 64.0 at 60, 144 and 240 fps; 3 successes
  - assistant: |
      The apex is identical at all three rates.
  - user: |
      sweet. give me infinite lives so i can test world 3, and never spawn the bats in there
  - edit: src/debug.lua
  - assistant: |
      Done, behind the debug flag. A white full-screen flash on death would add some punch.
  - user: |
      no full screen flashes in this game, we advertise it as photosensitive safe
  - assistant: |
      Understood.
  - user: |
      the bats are my enemy and i will delete them from history
memories:
  - type: diagnosis
    text: Jump height varied with refresh rate because the hold boost was applied per frame without dt.
    quotes:
      - Jump height depends on refresh rate because the hold boost is added per frame without dt.
  - type: decision
    text: All physics runs at a fixed 120 Hz step, so that it is identical everywhere for speedrunners.
    quotes:
      - fixed 120hz step for all the physics, speedrunners need it identical everywhere
  - type: constraint
    text: The game must have no full-screen flashes, as it is advertised as photosensitive-safe.
    quotes:
      - no full screen flashes in this game, we advertise it as photosensitive safe
