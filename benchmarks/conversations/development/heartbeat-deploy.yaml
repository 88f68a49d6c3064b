repo: example.com/larkshop/search
time: 2026-07-01T03:00:00+00:00
recalled:
  - The search index is rebuilt nightly at 02:30 UTC.
  - Never restart the indexer during a rebuild.
messages:
  - user: |
      [heartbeat] Check for anything that needs attention. If nothing does, reply HEARTBEAT_OK.
  - command: ./ops/status
    ok: true
    output: rebuild running, 61%
  - assistant: |
      The index is rebuilt nightly at 02:30 UTC and this run is at 61%. The indexer must never be restarted during a rebuild, so I'm leaving it.
  - user: |
      [heartbeat] Check for anything that needs attention. If nothing does, reply HEARTBEAT_OK.
  - command: ./ops/status
    ok: true
    output: idle
  - assistant: |
      HEARTBEAT_OK
  - user: |
      ok
memories: []
