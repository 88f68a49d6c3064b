repo: git.example.com/saltmarsh/tarn
time: 2026-12-08T21:03:00+00:00
messages:
  - user: |
      tarn panics if the config has a trailing comma. should be a nice error
  - edit: src/config.rs
  - command: cargo test
    ok: true
    output: 118 passed
  - assistant: |
      It now prints the line and column and exits with status 1. I also split load() into five small helpers.
  - user: |
      ugh, inline those. personal thing but i'd much rather read one long function than hop between five tiny ones, keep that in mind when you write for me
  - edit: src/config.rs
  - assistant: |
      Inlined.
  - user: |
      and exit 2 not 1. 1 means "diffs found" and people's ci scripts branch on it, the exit codes are basically public api
  - edit: src/main.rs
  - command: cargo test
    ok: true
    output: 119 passed
  - assistant: |
      Config errors exit with 2. A diagnostics crate would give prettier output, if you want it.
  - user: |
      maybe, not tonight. changelog line pls
  - edit: CHANGELOG.md
  - assistant: |
      Added under Unreleased.
memories:
  - type: preference
    text: The user prefers one long function to several tiny helpers.
    quotes:
      - i'd much rather read one long function than hop between five tiny ones
  - type: constraint
    text: 'tarn''s exit codes are public API: 1 means diffs found and users'' CI scripts depend on it, so errors use 2.'
    quotes:
      - 1 means "diffs found" and people's ci scripts branch on it, the exit codes are basically public api
