repo: git.example.com/brambleworks/monorepo
time: 2026-07-14T08:25:00+02:00
recalled:
  - CI runs on three self-hosted runners.
messages:
  - user: |
      ci red again
      ```
      error: failed to write target/debug/deps/libcore.rmeta
      Caused by: No space left on device (os error 28)
      ```
  - assistant: |
      It could be the cargo cache growing. Checking the runner report.
  - command: ./ci/runner-report.sh
    ok: true
    output: cargo cache 6G; docker volumes 171G (2214 dangling); free 0
  - command: rg -n 'compose down' ci/
    ok: true
    output: 'ci/integration.sh:40: docker compose down'
  - assistant: |
      Not cargo. The integration job tears down without -v, so every run left an anonymous Postgres volume behind until the runner disks filled. That accounts for 171G.
  - user: |
      fix + prune
  - edit: ci/integration.sh
  - command: ./ci/runner-prune.sh --dangling-volumes
    ok: true
    output: reclaimed 498G on 3 runners
  - assistant: |
      Fixed, and all three runners have space. I could also re-image them to start clean.
  - user: |
      not runner-3. signing dongle is plugged into that one, only box that can cut a windows release
  - assistant: |
      I'll leave them as they are.
  - user: |
      rerun main
  - command: gh run rerun 90412
    ok: true
    output: queued
memories:
  - type: diagnosis
    text: CI runner disks filled because the integration job ran compose down without -v, leaving a Postgres volume behind on every run.
    quotes:
      - The integration job tears down without -v, so every run left an anonymous Postgres volume behind until the runner disks filled.
  - type: fact
    text: runner-3 holds the signing dongle and is the only machine that can cut a Windows release.
    quotes:
      - signing dongle is plugged into that one, only box that can cut a windows release
