repo: example.com/ferrous/kv
time: 2026-09-08T17:20:00+02:00
messages:
  - user: |
      compaction_race failed on ci once, any idea
  - command: cargo test compaction_race
    ok: true
    output: 1 passed
  - assistant: |
      It passes here. My guess is that the test sleeps 50 ms and a slow runner overshoots.
  - user: |
      or the tokio bump? could be that
  - command: for i in $(seq 100); do cargo test -q compaction_race || break; done
    ok: true
    output: 100 runs passed
  - assistant: |
      No failure in 100 runs, so I can't confirm either. We could adopt loom for concurrency tests.
  - user: |
      if it were a real race we'd probably have to lock the whole manifest right
  - assistant: |
      Possibly, but there's no evidence of one yet.
  - user: |
      rerun the job, i'll stare at it if it happens again
  - command: gh run rerun 7712 --failed
    ok: true
    output: requested
  - assistant: |
      Rerun requested.
memories: []
