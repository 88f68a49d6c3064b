repo: git.example.com/emberkeep/farmstead
time: 2026-09-22T18:18:00+01:00
messages:
  - user: |
      players saying there turnips turned into fence posts after the patch 💀
  - command: git diff v1.3 v1.4 -- src/Items/ItemId.cs
    ok: true
    output: + Beetroot, (inserted after Barley)
  - command: dotnet run --project tools/SaveDump -- reports/player1.sav
    ok: true
    output: 'slot 3: id 41 (v1.3 Turnip, v1.4 FencePost)'
  - assistant: |
      Confirmed with a player's save. Saves store items by enum ordinal, and 1.4 inserted Beetroot in the middle of ItemId, shifting every later item by one.
  - user: |
      oh nooo thats me, i was alphabetising. ok new law, ItemId is append only, nobody reorders or deletes, dead items just get marked obsolete
  - edit: src/Items/ItemId.cs
  - edit: src/Save/Migrate14.cs
  - edit: tests/ItemIdStabilityTests.cs
  - command: dotnet test
    ok: true
    output: Passed 305
  - assistant: |
      Beetroot is now last, saves written by 1.4 are migrated, and a test pins the values.
  - user: |
      legend. call it 1.4.1, push to the beta branch first
  - command: ./ship.sh 1.4.1 --branch beta
    ok: true
    output: uploaded pc build
  - assistant: |
      The PC build is on beta. Console too?
  - user: |
      cant, console builds go thru the porting studio, we just send them a tag and it takes about 2 weeks. they never got 1.4 anyway thank god
  - assistant: |
      Then PC is all that's needed.
memories:
  - type: diagnosis
    text: Items changed type after patch 1.4 because saves store ItemId ordinals and Beetroot was inserted mid-enum.
    quotes:
      - Saves store items by enum ordinal, and 1.4 inserted Beetroot in the middle of ItemId, shifting every later item by one.
  - type: constraint
    text: 'ItemId is append-only: never reorder or delete entries; mark dead items obsolete.'
    quotes:
      - ItemId is append only, nobody reorders or deletes, dead items just get marked obsolete
  - type: fact
    text: Console builds are made by the porting studio from a tag the team sends, and take about two weeks.
    quotes:
      - console builds go thru the porting studio, we just send them a tag and it takes about 2 weeks
