repo: example.com/wrenfield/inventory
time: 2026-11-10T11:30:00+01:00
messages:
  - user: |
      move the helpers out of Utils.cs into their own files. no behaviour changes, dont rename anything
  - edit: src/Helpers/Dates.cs
  - edit: src/Helpers/Strings.cs
  - command: dotnet build
    ok: false
    output: 'CS0246: The type or namespace name ''CultureInfo'' could not be found'
  - assistant: |
      I missed a using line in the new file.
  - edit: src/Helpers/Dates.cs
  - command: dotnet test
    ok: true
    output: 'Passed: 204'
  - assistant: |
      Split, and all 204 tests pass.
  - user: |
      still there?
  - assistant: |
      Yes, it's finished. One old comment says "TODO: this must never be null"; I moved it unchanged.
  - user: |
      k. draft pr, no reviewers yet
  - command: gh pr create --draft --fill
    ok: true
    output: '#77'
  - user: |
      ok
memories: []
